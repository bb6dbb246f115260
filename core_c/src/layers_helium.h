/* The layers in Helium. One instruction multiplies 16 inputs by one output's weights and sums them. */
#ifndef PH_LAYERS_HELIUM_H
#define PH_LAYERS_HELIUM_H

#include <arm_mve.h>

#include "layers_plain.h"

/* The four outputs' sums for one row. */
PH_INLINE int32x4_t totals_helium(const int8_t *w, const int8_t *input, int32_t tiles)
{
    int32_t sums[PH_TILE_OUTPUTS];
    int8x16_t x = vldrbq_s8(input);
    UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++)
        sums[k] = vmladavq_s8(vldrbq_s8(w + k * PH_TILE_INPUTS), x);
    while (--tiles) {
        w += TILE_BYTES;
        x = vldrbq_s8(input += PH_TILE_INPUTS);
        UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++)
            sums[k] = vmladavaq_s8(sums[k], vldrbq_s8(w + k * PH_TILE_INPUTS), x);
    }
    const int32x4_t totals = {sums[0], sums[1], sums[2], sums[3]};
    return totals;
}

/* Narrowing leaves each result in the low bits of its lane, which are those that the store takes. */
PH_INLINE void store_helium(void *output, int32x4_t y, mve_pred16_t wanted, const int wide, const int simple)
{
    const int16x8_t words = vqmovnbq_s32(vreinterpretq_s16_s32(y), y);
    if (wide && simple)
        vstrhq_s32(output, vreinterpretq_s32_s16(words));
    else if (wide)
        vstrhq_p_s32(output, vreinterpretq_s32_s16(words), wanted);
    else
        vstrbq_p_s32(output, vreinterpretq_s32_s8(vqmovnbq_s16(vreinterpretq_s8_s16(words), words)), wanted);
}

/* Four outputs at a time, so that their scales stay in registers over the rows. A `simple` layer, as every
 * GRU's is, has no ReLU and no incomplete group of outputs. */
PH_INLINE void dense_helium(const dense_job *job, const int32_t tiles, const int wide, const int simple)
{
    const ptrdiff_t input_stride = job->input_stride, output_bytes = job->output_stride * (1 + wide);
    const int8_t *weights = job->layer->weights;
    const ph_scales *scales = job->layer->scales;
    const int32x4_t lowest = vdupq_n_s32(lowest_output(job));
    char *first_output = job->output;
    for (int32_t left = job->layer->outputs; left > 0; left -= PH_TILE_OUTPUTS) {
        const int32x4_t multiplier = vldrwq_s32(scales->multiplier), bias = vldrwq_s32(scales->bias);
        const int32x4_t left_shift = vnegq_s32(vldrwq_s32(scales->shift));
        const mve_pred16_t wanted = vctp32q((uint32_t)left);
        const int8_t *input = job->input;
        char *output = first_output;
        ROLLED for (int32_t rows = job->rows; rows; rows--, input += input_stride, output += output_bytes) {
            int32x4_t y = vaddq_s32(vmulq_s32(totals_helium(weights, input, tiles), multiplier), bias);
            y = vshlq_s32(y, left_shift);
            store_helium(output, simple ? y : vmaxq_s32(y, lowest), wanted, wide, simple);
        }
        weights += tiles * TILE_BYTES;
        scales++;
        first_output += PH_TILE_OUTPUTS * (1 + wide);
    }
}

/* Narrow layers get unrolled loops of their own. */
PH_INLINE void dense_by_width(const dense_job *job, const int wide, const int simple)
{
    const int32_t tiles = tiles_across(job->layer);
    if (tiles == 1)
        dense_helium(job, 1, wide, simple);
    else if (tiles == 2)
        dense_helium(job, 2, wide, simple);
    else
        dense_helium(job, tiles, wide, simple);
}

static void dense_vector(const dense_job *job)
{
    const ph_layer *layer = job->layer;
    if (job->wide && !layer->relu && layer->outputs % PH_TILE_OUTPUTS == 0)
        dense_by_width(job, 1, 1);
    else if (job->wide)
        dense_by_width(job, 1, 0);
    else
        dense_by_width(job, 0, 0);
}

/* ---- Eight int16 lanes, for layers_lanes.h ---- */

typedef int16x8_t lanes;
#define LANES_TARGET

PH_INLINE lanes lanes_load(const int16_t *from) { return vldrhq_s16(from); }
PH_INLINE void lanes_store(int16_t *to, lanes x) { vstrhq_s16(to, x); }
PH_INLINE lanes lanes_of(int16_t value) { return vdupq_n_s16(value); }
PH_INLINE lanes lanes_add_sat(lanes a, lanes b) { return vqaddq_s16(a, b); }
PH_INLINE lanes lanes_sub(lanes a, lanes b) { return vsubq_s16(a, b); }
PH_INLINE lanes lanes_times_q15(lanes a, lanes b) { return vqrdmulhq_s16(a, b); }

PH_INLINE void lanes_store_hidden(int8_t *to, lanes state)
{
    vstrbq_s16(to, vreinterpretq_s16_s8(vqrshrnbq_n_s16(vreinterpretq_s8_s16(state), state, HIDDEN_SHIFT)));
}

PH_INLINE lanes lanes_sigmoid(lanes x)
{
    x = vshrq_n_s16(vqshlq_n_s16(x, 15 - REACH_BITS), 15 - REACH_BITS); /* A clamp with no constants. */
    const lanes segment = vaddq_n_s16(vshrq_n_s16(x, PH_SIGMOID_STEP_BITS), PH_SIGMOID_SEGMENTS / 2);
    const lanes low = vldrhq_gather_shifted_offset_s16(ph_sigmoid_table, vreinterpretq_u16_s16(segment));
    const lanes high = vldrhq_gather_shifted_offset_s16(ph_sigmoid_table + 1, vreinterpretq_u16_s16(segment));
    const uint16x8_t within_q15 = vshllbq_n_u8(vreinterpretq_u8_s16(x), 15 - PH_SIGMOID_STEP_BITS);
    return vaddq_s16(low, lanes_times_q15(vsubq_s16(high, low), vreinterpretq_s16_u16(within_q15)));
}

#include "layers_lanes.h"

#endif
