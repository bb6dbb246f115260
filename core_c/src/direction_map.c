#include "direction_map.h"

#include "arith.h"

enum { SIDE = PH_DIRECTION_MAP_SIDE, EDGE = 1 << PH_DIRECTION_MAP_FACE_BITS };

PH_INLINE int32_t on_face(int32_t coordinate) { return ph_clamp(coordinate, -EDGE, EDGE - 1); }

void ph_direction_map_vote(int64_t *map, const int32_t *direction, int32_t weight)
{
    const int32_t x = ph_abs(direction[0]), y = ph_abs(direction[1]), z = ph_abs(direction[2]);
    const int32_t axis = x >= y && x >= z ? 0 : y >= z ? 1 : 2, size = ph_max(x, ph_max(y, z));
    if (!size)
        return;
    const int32_t shift = ph_max(ph_bit_length((uint32_t)size) - 18, 0);
    const int32_t u = on_face((direction[axis == 2 ? 0 : axis + 1] >> shift) * EDGE / (size >> shift));
    const int32_t v = on_face((direction[axis == 0 ? 2 : axis - 1] >> shift) * EDGE / (size >> shift));
    const int32_t face = 2 * axis + (direction[axis] < 0);
    const int32_t row = (u + EDGE) * SIDE >> (PH_DIRECTION_MAP_FACE_BITS + 1);
    const int32_t column = (v + EDGE) * SIDE >> (PH_DIRECTION_MAP_FACE_BITS + 1);
    int64_t *cell = map + 3 * ((face * SIDE + row) * SIDE + column);
    cell[0] += weight;
    cell[1] += ph_wide(weight, u);
    cell[2] += ph_wide(weight, v);
    map[PH_DIRECTION_MAP_WEIGHT] += weight;
}

int32_t ph_direction_map_quotient(int64_t numerator, int64_t denominator)
{
    const int32_t shift = ph_max(ph_bit_length64(denominator) - 15, 0);
    return ph_sat32(numerator >> shift) / ph_narrow(denominator >> shift);
}

void ph_direction_map_unit(const int32_t *vector, int16_t *direction)
{
    const int32_t size = ph_abs(vector[0]) | ph_abs(vector[1]) | ph_abs(vector[2]);
    if (!size)
        return;
    const int32_t shift = 16 - ph_bit_length((uint32_t)size);
    int64_t square = 0;
    int32_t scaled[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        scaled[axis] = ph_scale64(vector[axis], shift);
        square += ph_wide(scaled[axis], scaled[axis]);
    }
    const int32_t length = ph_sqrt(square);
    for (int32_t axis = 0; axis < 3; axis++)
        direction[axis] = (int16_t)(scaled[axis] * (1 << 14) / length);
}

void ph_direction_map_centroid(const int64_t *map, int32_t cell, int16_t *direction)
{
    const int64_t *sums = map + 3 * cell;
    const int32_t face = cell / (SIDE * SIDE), axis = face >> 1;
    int32_t vector[3];
    vector[axis] = face & 1 ? -EDGE : EDGE;
    vector[(axis + 1) % 3] = on_face(ph_direction_map_quotient(sums[1], sums[0]));
    vector[(axis + 2) % 3] = on_face(ph_direction_map_quotient(sums[2], sums[0]));
    ph_direction_map_unit(vector, direction);
}

int32_t ph_direction_map_end_frame(int64_t *map, int32_t evidence_q16)
{
    const int32_t counted_q16 = ph_max(evidence_q16 - PH_DIRECTION_MAP_NOISE_EVIDENCE_Q16, 0);
    map[PH_DIRECTION_MAP_EVIDENCE] += counted_q16;
    map[PH_DIRECTION_MAP_FRAMES]++;
    if (map[PH_DIRECTION_MAP_WEIGHT] >> PH_DIRECTION_MAP_WEIGHT_BITS ||
        map[PH_DIRECTION_MAP_FRAMES] >> PH_DIRECTION_MAP_FRAME_BITS)
        ph_direction_map_forget(map, 1);
    return counted_q16;
}

void ph_direction_map_forget(int64_t *map, int32_t halvings)
{
    /* Towards zero, so that a map can empty. */
    for (int32_t i = 0; i < PH_DIRECTION_MAP_WORDS; i++)
        map[i] = map[i] < 0 ? -(-map[i] >> halvings) : map[i] >> halvings;
}
