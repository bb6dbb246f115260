/* The layers in AArch64 NEON, with the dot-product instructions if the build has them. */
#ifndef PH_LAYERS_NEON_H
#define PH_LAYERS_NEON_H

#include <arm_neon.h>

#include "layers_plain.h"

#define NEON_MOST_ROWS 4

PH_INLINE int32x4_t dot_neon(int32x4_t sum, int8x16_t w, int8x16_t x)
{
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sum, w, x);
#else
    /* Two products are at most 2 * 128 * 127, which fits int16. */
    return vpadalq_s16(sum, vmlal_high_s8(vmull_s8(vget_low_s8(w), vget_low_s8(x)), w, x));
#endif
}

PH_INLINE void store_neon(const dense_job *job, int32_t row, int32_t column, int32x4_t values)
{
    const int16x4_t words = vqmovn_s32(vmaxq_s32(values, vdupq_n_s32(lowest_output(job))));
    if (job->wide) {
        vst1_s16(output_at(job, row, column), words);
    } else {
        const int8x8_t bytes = vqmovn_s16(vcombine_s16(words, words));
        __builtin_memcpy(output_at(job, row, column), &bytes, PH_TILE_OUTPUTS);
    }
}

PH_INLINE void dense_rows_neon(const dense_job *job, int32_t first_row, const int32_t rows)
{
    const ph_layer *layer = job->layer;
    const ptrdiff_t stride = job->input_stride, across = tiles_across(layer) * PH_TILE_INPUTS;
    const int8_t *input = job->input + first_row * stride, *weights = layer->weights;
    const ph_scales *scales = layer->scales;
    for (int32_t column = 0; column < layer->outputs; column += PH_TILE_OUTPUTS, scales++) {
        int32x4_t sums[NEON_MOST_ROWS][PH_TILE_OUTPUTS];
        UNROLLED for (int32_t r = 0; r < rows; r++)
            sums[r][0] = sums[r][1] = sums[r][2] = sums[r][3] = vdupq_n_s32(0);
        for (ptrdiff_t i = 0; i < across; i += PH_TILE_INPUTS, weights += TILE_BYTES)
            UNROLLED for (int32_t r = 0; r < rows; r++) {
                const int8x16_t x = vld1q_s8(input + r * stride + i);
                UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++)
                    sums[r][k] = dot_neon(sums[r][k], vld1q_s8(weights + k * PH_TILE_INPUTS), x);
            }

        const int32x4_t multiplier = vld1q_s32(scales->multiplier), bias = vld1q_s32(scales->bias);
        const int32x4_t left_shift = vnegq_s32(vld1q_s32(scales->shift));
        UNROLLED for (int32_t r = 0; r < rows; r++) {
            const int32x4_t *s = sums[r];
            const int32x4_t totals = vpaddq_s32(vpaddq_s32(s[0], s[1]), vpaddq_s32(s[2], s[3]));
            if (column + PH_TILE_OUTPUTS <= layer->outputs) {
                store_neon(job, first_row + r, column,
                           vshlq_s32(vmlaq_s32(bias, totals, multiplier), left_shift));
            } else {
                int32_t last[PH_TILE_OUTPUTS];
                vst1q_s32(last, totals);
                for (int32_t k = 0; k < layer->outputs % PH_TILE_OUTPUTS; k++)
                    store_output(job, first_row + r, column + k, last[k]);
            }
        }
    }
}

static void dense_vector(const dense_job *shared)
{
    const dense_job job = *shared;
    int32_t row = 0;
    for (; row + NEON_MOST_ROWS <= job.rows; row += NEON_MOST_ROWS)
        dense_rows_neon(&job, row, NEON_MOST_ROWS);
    for (; row < job.rows; row++)
        dense_rows_neon(&job, row, 1);
}

/* ---- Eight int16 lanes, for layers_lanes.h ---- */

typedef int16x8_t lanes;
#define LANES_TARGET

PH_INLINE lanes lanes_load(const int16_t *from) { return vld1q_s16(from); }
PH_INLINE void lanes_store(int16_t *to, lanes x) { vst1q_s16(to, x); }
PH_INLINE lanes lanes_of(int16_t value) { return vdupq_n_s16(value); }
PH_INLINE lanes lanes_add_sat(lanes a, lanes b) { return vqaddq_s16(a, b); }
PH_INLINE lanes lanes_sub(lanes a, lanes b) { return vsubq_s16(a, b); }
PH_INLINE lanes lanes_times_q15(lanes a, lanes b) { return vqrdmulhq_s16(a, b); }
PH_INLINE void lanes_store_hidden(int8_t *to, lanes state)
{
    vst1_s8(to, vqrshrn_n_s16(state, HIDDEN_SHIFT));
}

/* A look-up spans 64 bytes and gives zero outside them, so it takes two to span the table. */
PH_INLINE lanes look_up_neon(const int16_t *table, uint8x16_t bytes)
{
    const uint8_t *from = (const uint8_t *)table;
    const uint8x16_t first = vqtbl4q_u8(vld1q_u8_x4(from), bytes);
    const uint8x16_t second = vqtbl4q_u8(vld1q_u8_x4(from + 64), vsubq_u8(bytes, vdupq_n_u8(64)));
    return vreinterpretq_s16_u8(vorrq_u8(first, second));
}

PH_INLINE lanes lanes_sigmoid(lanes x)
{
    x = vminq_s16(vmaxq_s16(x, lanes_of(-PH_SIGMOID_REACH)), lanes_of(PH_SIGMOID_REACH - 1));
    const uint16x8_t offset = vreinterpretq_u16_s16(vaddq_s16(x, lanes_of(PH_SIGMOID_REACH)));
    const uint16x8_t segment = vshrq_n_u16(offset, PH_SIGMOID_STEP_BITS);
    const uint8x16_t bytes = vreinterpretq_u8_u16(vmlaq_n_u16(vdupq_n_u16(0x0100), segment, 0x0202));
    const lanes within_q15 =
        vreinterpretq_s16_u16(vshrq_n_u16(vshlq_n_u16(offset, 16 - PH_SIGMOID_STEP_BITS), 1));
    const lanes low = look_up_neon(ph_sigmoid_table, bytes), high = look_up_neon(ph_sigmoid_table + 1, bytes);
    return vaddq_s16(low, lanes_times_q15(vsubq_s16(high, low), within_q15));
}

#include "layers_lanes.h"

#endif
