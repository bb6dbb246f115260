/* Gates and activations on eight int16 lanes. AVX2, Helium and NEON each define `lanes`, then include this.
 * Sums saturate well beyond the sigmoid's reach, so they give the plain path's bits. */
#ifndef PH_LAYERS_LANES_H
#define PH_LAYERS_LANES_H

#define LANE_COUNT 8
PH_STATIC_ASSERT(units_fill_the_lanes, PH_GRU_GROUP % LANE_COUNT == 0);

LANES_TARGET PH_INLINE lanes lanes_tanh(lanes x)
{
    return lanes_sub(lanes_sigmoid(lanes_add_sat(x, x)), lanes_of(1 << PH_TANH_BITS));
}

LANES_TARGET static void gates_vector(gates_job job)
{
    const ptrdiff_t units = job.units;
    for (; job.rows > 0; next_gates_row(&job))
        for (ptrdiff_t i = 0; i < units; i += LANE_COUNT) {
            const int16_t *a = job.from_input + i, *b = job.from_hidden + i;
            const lanes reset = lanes_sigmoid(lanes_add_sat(lanes_load(a), lanes_load(b)));
            const lanes gated = lanes_times_q15(lanes_load(b + 2 * units), reset);
            const lanes candidate = lanes_tanh(lanes_add_sat(lanes_load(a + 2 * units), gated));
            const lanes update = lanes_sigmoid(lanes_add_sat(lanes_load(a + units), lanes_load(b + units)));
            const lanes kept = lanes_times_q15(lanes_sub(lanes_load(job.state + i), candidate), update);
            const lanes next = lanes_add_sat(candidate, kept);
            lanes_store(job.state + i, next);
            lanes_store_hidden(job.hidden + i, next);
        }
}

LANES_TARGET static void activate_vector(int16_t *x, int32_t count)
{
    for (; count >= LANE_COUNT; count -= LANE_COUNT, x += LANE_COUNT)
        lanes_store(x, lanes_sigmoid(lanes_load(x)));
    activate_plain(x, count);
}

#endif
