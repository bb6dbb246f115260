#include "mixture.h"

#include "arith.h"

#define INDEX_BITS 10
#define INDEX_MASK ((1 << INDEX_BITS) - 1)
PH_STATIC_ASSERT(an_index_fits, PH_DIRECTION_MAP_CELLS <= INDEX_MASK);

typedef struct {
    int16_t centre[3]; /* Q14 */
    int32_t share_q15;
} lobe;

/* The shares of the points, and those of the lobes, sum to 1 within 2^-14. So a density, in Q16 over the
 * uniform one, is below 2^23, and any sum of a point's share times a fraction fits Q30. */
typedef struct {
    ph_mixture_point *points;
    int32_t point_count, count;
    lobe lobes[PH_MIXTURE_MAX_LOBES];
} mixture;

/* What the lobes make of one point. Only those within reach are listed. */
typedef struct {
    int32_t count, density_q16;
    struct {
        int32_t lobe, closeness_q15, density_q16;
    } near[PH_MIXTURE_MAX_LOBES];
} reading;

PH_INLINE int32_t closeness_q15(const int16_t *a, const int16_t *b)
{
    const int32_t gap_q15 = (1 << 15) - ((a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) >> 13);
    if (gap_q15 >= PH_MIXTURE_REACH_Q15)
        return 0;
    return (PH_MIXTURE_WIDTH_Q15 << 15) / (PH_MIXTURE_WIDTH_Q15 + ph_max(gap_q15, 0));
}

PH_INLINE int32_t cube_q15(int32_t x_q15) { return (x_q15 * x_q15 >> 15) * x_q15 >> 15; }

static int32_t floor_q15(const mixture *fit)
{
    int32_t rest = 1 << 15;
    for (int32_t i = 0; i < fit->count; i++)
        rest -= fit->lobes[i].share_q15;
    return ph_max(rest, PH_MIXTURE_MIN_FLOOR_Q15);
}

PH_INLINE void read_point(const mixture *fit, int32_t floor, const ph_mixture_point *point, reading *seen)
{
    int32_t count = 0, density_q16 = 2 * floor;
    for (int32_t i = 0; i < fit->count; i++) {
        const int32_t closeness = closeness_q15(fit->lobes[i].centre, point->direction);
        if (closeness) {
            const int32_t height_q22 = fit->lobes[i].share_q15 * cube_q15(closeness) >> 8;
            const int32_t part = height_q22 * PH_MIXTURE_HEIGHT >> 6;
            seen->near[count].lobe = i;
            seen->near[count].closeness_q15 = closeness;
            seen->near[count++].density_q16 = part;
            density_q16 += part;
        }
    }
    seen->count = count;
    seen->density_q16 = density_q16;
}

/* The point's share times part / whole, in Q30. */
PH_INLINE int32_t claim_q30(const ph_mixture_point *point, int32_t part, int32_t whole)
{
    return point->share_q15 * (part * ((1 << 30) / whole) >> 15);
}

static void step(mixture *fit)
{
    int32_t sums[PH_MIXTURE_MAX_LOBES][4];
    for (int32_t i = 0; i < fit->count; i++)
        sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0;
    const int32_t floor = floor_q15(fit);
    for (const ph_mixture_point *point = fit->points; point < fit->points + fit->point_count; point++) {
        reading seen;
        read_point(fit, floor, point, &seen);
        for (int32_t i = 0; i < seen.count; i++) {
            int32_t *sum = sums[seen.near[i].lobe];
            const int32_t claim = claim_q30(point, seen.near[i].density_q16, seen.density_q16);
            /* Student's distribution trusts far points less. */
            const int32_t pull = ph_mul(claim, seen.near[i].closeness_q15, 15);
            for (int32_t axis = 0; axis < 3; axis++)
                sum[axis] += ph_mul(pull, point->direction[axis], 14);
            sum[3] += claim;
        }
    }
    for (int32_t i = 0; i < fit->count; i++) {
        ph_direction_map_unit(sums[i], fit->lobes[i].centre);
        fit->lobes[i].share_q15 = sums[i][3] >> 15;
    }
}

static void settle(mixture *fit)
{
    for (int32_t i = 0; i < PH_MIXTURE_STEPS; i++)
        step(fit);
}

/* Returns the mean log2 likelihood in Q16, and sets each point's `stray`. */
static int32_t assess(const mixture *fit)
{
    int64_t sum = 0;
    const int32_t floor = floor_q15(fit);
    for (int32_t index = 0; index < fit->point_count; index++) {
        ph_mixture_point *point = &fit->points[index];
        reading seen;
        read_point(fit, floor, point, &seen);
        sum += ph_wide(point->share_q15, ph_log2_q16(seen.density_q16));
        point->stray = (claim_q30(point, 2 * floor, seen.density_q16) & ~INDEX_MASK) | index;
    }
    return ph_take(sum, 15);
}

/* Of the points with the most stray weight, the one with the most around it starts a new lobe. */
static void grow(mixture *fit)
{
    const ph_mixture_point *points = fit->points, *best = points;
    int32_t ceiling = INT32_MAX, best_score = -1;
    for (int32_t trial = 0; trial < ph_min(PH_MIXTURE_SEEDS, fit->point_count); trial++) {
        int32_t next = 0, score = 0;
        for (int32_t i = 0; i < fit->point_count; i++)
            next = ph_max(next, points[i].stray < ceiling ? points[i].stray : 0);
        ceiling = next;
        const ph_mixture_point *seed = &points[next & INDEX_MASK];
        for (int32_t i = 0; i < fit->point_count; i++) {
            const int32_t closeness = closeness_q15(seed->direction, points[i].direction);
            if (closeness)
                score += ph_mul(points[i].stray >> INDEX_BITS, cube_q15(closeness), 5);
        }
        if (score > best_score) {
            best_score = score;
            best = seed;
        }
    }
    const lobe added = {{best->direction[0], best->direction[1], best->direction[2]}, floor_q15(fit) >> 2};
    fit->lobes[fit->count++] = added;
    settle(fit);
}

/* Drops the lobe whose loss costs the least likelihood. */
static void prune(mixture *fit)
{
    int32_t losses[PH_MIXTURE_MAX_LOBES];
    for (int32_t i = 0; i < fit->count; i++)
        losses[i] = 0;
    const int32_t floor = floor_q15(fit);
    for (const ph_mixture_point *point = fit->points; point < fit->points + fit->point_count; point++) {
        reading seen;
        read_point(fit, floor, point, &seen);
        for (int32_t i = 0; i < seen.count; i++) {
            const int32_t rest_q16 = seen.density_q16 - seen.near[i].density_q16;
            const int32_t loss_q16 = ph_log2_q16(seen.density_q16) - ph_log2_q16(rest_q16);
            losses[seen.near[i].lobe] += ph_mul(point->share_q15, loss_q16, 8);
        }
    }
    int32_t least = 0;
    for (int32_t i = 1; i < fit->count; i++)
        least = losses[i] < losses[least] ? i : least;
    fit->lobes[least] = fit->lobes[--fit->count];
    settle(fit);
}

static void grow_while_it_pays(mixture *fit, int64_t evidence_q16)
{
    const int32_t evidence_q8 = ph_max(ph_sat32(evidence_q16 >> 8), 1);
    const int32_t needed_q16 = ph_max(PH_MIXTURE_MIN_GAIN_Q16, (PH_MIXTURE_MIN_BITS << 24) / evidence_q8);
    int32_t likelihood = assess(fit);
    while (fit->count < PH_LOCATOR_MAX_TALKERS) {
        mixture trial = *fit;
        grow(&trial);
        const int32_t better = assess(&trial);
        if (better - likelihood < needed_q16)
            return;
        *fit = trial;
        likelihood = better;
    }
}

static void gather(mixture *fit, const int64_t *map)
{
    for (int32_t cell = 0; cell < PH_DIRECTION_MAP_CELLS; cell++) {
        const int32_t share = ph_direction_map_quotient(map[3 * cell] << 15, map[PH_DIRECTION_MAP_WEIGHT]);
        if (share) {
            ph_mixture_point *point = &fit->points[fit->point_count++];
            point->share_q15 = (uint16_t)share;
            ph_direction_map_centroid(map, cell, point->direction);
        }
    }
}

/* The inverse of each dipole's gain, in Q15. Only their ratios bend a direction. */
static void corrections_q15(const int64_t *map, int32_t *corrections)
{
    const int64_t weight = map[PH_DIRECTION_MAP_GAIN_WEIGHT] + (PH_MIXTURE_GAIN_PRIOR << 15);
    int32_t logs_q12[3];
    for (int32_t axis = 0; axis < 3; axis++)
        logs_q12[axis] = ph_direction_map_quotient(map[PH_DIRECTION_MAP_GAINS + axis], weight >> 3);
    const int32_t mean = (logs_q12[0] + logs_q12[1] + logs_q12[2]) / 3, limit = PH_MIXTURE_MAX_LOG_GAIN_Q12;
    for (int32_t axis = 0; axis < 3; axis++)
        corrections[axis] =
            ph_exp2((15 << 16) - ph_clamp(logs_q12[axis] - mean, -limit, limit) * PH_MIXTURE_LOG2_E_Q4);
}

/* atan2 by bisection. */
static int32_t angle_cdeg(int32_t y, int32_t x)
{
    const int32_t above = ph_abs(y);
    uint32_t phase = 0;
    for (uint32_t bit = 1u << 30; bit >= 1u << 12; bit >>= 1)
        if (ph_wide(above, ph_cos_q30(phase + bit)) > ph_wide(x, ph_sin_q30(phase + bit)))
            phase += bit;
    const int32_t size = ph_mul_round((int32_t)phase, 36000, 32);
    return y < 0 ? -size : size;
}

static void report(const mixture *fit, const int64_t *map, ph_talker *talkers)
{
    int32_t corrections[3], total = 0;
    corrections_q15(map, corrections);
    for (int32_t i = 0; i < fit->count; i++)
        total += fit->lobes[i].share_q15 + 1;
    for (int32_t i = 0; i < fit->count; i++) {
        const lobe *one = &fit->lobes[i];
        const int32_t x = one->centre[0] * corrections[0], y = one->centre[1] * corrections[1];
        const int32_t z = one->centre[2] * corrections[2], level = ph_sqrt(ph_wide(x, x) + ph_wide(y, y));
        const int32_t weight_q15 = ((one->share_q15 + 1) << 15) / total;
        const ph_talker talker = {angle_cdeg(y, x), angle_cdeg(z, level), weight_q15};
        int32_t place = i;
        for (; place && talkers[place - 1].weight_q15 < talker.weight_q15; place--)
            talkers[place] = talkers[place - 1];
        talkers[place] = talker;
    }
}

int32_t ph_mixture_fit(const int64_t *map, int32_t wanted, ph_mixture_scratch *scratch, ph_talker *talkers)
{
    mixture fit = {.points = scratch->points};
    if (map[PH_DIRECTION_MAP_WEIGHT])
        gather(&fit, map);
    if (!fit.point_count)
        return 0;
    if (wanted == PH_LOCATOR_COUNT) {
        grow_while_it_pays(&fit, map[PH_DIRECTION_MAP_EVIDENCE]);
    } else {
        while (fit.count < wanted + PH_MIXTURE_SPARE_LOBES) {
            assess(&fit);
            grow(&fit);
        }
        while (fit.count > wanted)
            prune(&fit);
    }
    report(&fit, map, talkers);
    return fit.count;
}
