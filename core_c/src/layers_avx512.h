/* The layers in AVX-512 with VNNI. A register holds one tile of weights, or 32 gates. */
#ifndef PH_LAYERS_AVX512_H
#define PH_LAYERS_AVX512_H

#include "layers_avx2.h"

#define AVX512_TARGET __attribute__((target("avx2,bmi2,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
#define AVX512_INLINE AVX512_TARGET PH_INLINE
#define AVX512_GROUPS 4
#define AVX512_OUTPUTS (AVX512_GROUPS * PH_TILE_OUTPUTS)
#define AVX512_MOST_ROWS 4
#define AVX512_PANEL_ROWS 32
#define AVX512_LANES 32

/* As dot_vnni. With the intrinsic, GCC 12 spills the sums and takes half as long again. */
AVX512_INLINE __m512i dot_avx512(__m512i sum, __m512i unsigned_bytes, __m512i x)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(unsigned_bytes), "v"(x));
    return sum;
}

AVX512_INLINE __m512i load_quarters(const void *a, const void *b, const void *c, const void *d)
{
    return _mm512_inserti64x4(_mm512_castsi256_si512(load_halves(a, b)), load_halves(c, d), 1);
}

AVX512_INLINE __mmask32 first_lanes(ptrdiff_t count)
{
    return _bzhi_u32(UINT32_MAX, (uint32_t)(count < AVX512_LANES ? count : AVX512_LANES));
}

/* Each output's sum lies in four neighbouring lanes of one register. Returns the 16 totals in order. */
AVX512_INLINE __m512i totals_avx512(const __m512i *s)
{
    const __m512i ab = _mm512_add_epi32(_mm512_unpacklo_epi32(s[0], s[1]), _mm512_unpackhi_epi32(s[0], s[1]));
    const __m512i cd = _mm512_add_epi32(_mm512_unpacklo_epi32(s[2], s[3]), _mm512_unpackhi_epi32(s[2], s[3]));
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    return _mm512_permutexvar_epi32(
        order, _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd)));
}

/* What sixteen outputs need. */
typedef struct {
    const int8_t *weights[AVX512_GROUPS];
    __m512i multiplier, bias, shift, lowest;
    __mmask16 wanted;
} columns_avx512;

AVX512_INLINE columns_avx512 columns_at(const dense_job *job, int32_t column)
{
    const ph_layer *layer = job->layer;
    const ph_scales *s[AVX512_GROUPS];
    columns_avx512 columns;
    UNROLLED for (int32_t k = 0; k < AVX512_GROUPS; k++) {
        const ptrdiff_t group = group_at(layer, column + k * PH_TILE_OUTPUTS);
        columns.weights[k] = layer->weights + group * tiles_across(layer) * TILE_BYTES;
        s[k] = layer->scales + group;
    }
    columns.multiplier =
        load_quarters(s[0]->multiplier, s[1]->multiplier, s[2]->multiplier, s[3]->multiplier);
    columns.bias = load_quarters(s[0]->bias, s[1]->bias, s[2]->bias, s[3]->bias);
    columns.shift = load_quarters(s[0]->shift, s[1]->shift, s[2]->shift, s[3]->shift);
    columns.lowest = _mm512_set1_epi32(lowest_output(job));
    columns.wanted = (__mmask16)first_lanes(layer->outputs - column);
    return columns;
}

AVX512_INLINE void dense_rows_avx512(const dense_job *job, const columns_avx512 *columns, int32_t column,
                                     const __m128i *start, int32_t first_row, const int32_t rows)
{
    const ptrdiff_t across = tiles_across(job->layer) * PH_TILE_INPUTS, stride = job->input_stride;
    const int8_t *input = job->input + first_row * stride;
    __m512i sums[AVX512_MOST_ROWS][AVX512_GROUPS], w[AVX512_GROUPS];
    UNROLLED for (int32_t r = 0; r < rows; r++)
        sums[r][0] = sums[r][1] = sums[r][2] = sums[r][3] = _mm512_broadcast_i32x4(start[r]);
    ptrdiff_t i = 0;
    do {
        UNROLLED for (int32_t k = 0; k < AVX512_GROUPS; k++)
            w[k] = _mm512_xor_si512(_mm512_loadu_si512(columns->weights[k] + i * PH_TILE_OUTPUTS),
                                    _mm512_set1_epi8(INT8_MIN));
        UNROLLED for (int32_t r = 0; r < rows; r++) {
            const __m512i x = _mm512_broadcast_i32x4(load_128(input + r * stride + i));
            UNROLLED for (int32_t k = 0; k < AVX512_GROUPS; k++)
                sums[r][k] = dot_avx512(sums[r][k], w[k], x);
        }
    } while ((i += PH_TILE_INPUTS) < across);

    UNROLLED for (int32_t r = 0; r < rows; r++) {
        __m512i y =
            _mm512_add_epi32(_mm512_mullo_epi32(totals_avx512(sums[r]), columns->multiplier), columns->bias);
        y = _mm512_max_epi32(_mm512_srav_epi32(y, columns->shift), columns->lowest);
        void *output = output_at(job, first_row + r, column);
        if (job->wide)
            _mm256_mask_storeu_epi16(output, columns->wanted, _mm512_cvtsepi32_epi16(y));
        else
            _mm_mask_storeu_epi8(output, columns->wanted, _mm512_cvtsepi32_epi8(y));
    }
}

/* A panel of rows and sixteen outputs' weights stay in the first cache together. */
AVX512_TARGET static void dense_avx512(const dense_job *shared)
{
    /* Copies, which the compiler need not load again after each store. */
    const ph_layer layer = *shared->layer;
    dense_job job = *shared;
    job.layer = &layer;
    for (int32_t first = 0; first < job.rows; first += AVX512_PANEL_ROWS) {
        const int32_t rows = ph_min(job.rows - first, AVX512_PANEL_ROWS);
        __m128i start[AVX512_PANEL_ROWS];
        for (int32_t r = 0; r < rows; r++) {
            const int8_t *input = job.input + (first + r) * job.input_stride;
            __m128i sum = _mm_setzero_si128();
            for (int32_t i = 0; i < layer.inputs; i += PH_TILE_INPUTS)
                sum = _mm_dpbusd_epi32(sum, _mm_set1_epi8(INT8_MIN), load_128(input + i));
            start[r] = _mm_sub_epi32(_mm_setzero_si128(), sum);
        }
        for (int32_t column = 0; column < layer.outputs; column += AVX512_OUTPUTS) {
            const columns_avx512 columns = columns_at(&job, column);
            int32_t r = 0;
            for (; r + AVX512_MOST_ROWS <= rows; r += AVX512_MOST_ROWS)
                dense_rows_avx512(&job, &columns, column, start + r, first + r, AVX512_MOST_ROWS);
            for (; r < rows; r++)
                dense_rows_avx512(&job, &columns, column, start + r, first + r, 1);
        }
    }
}

AVX512_INLINE __m512i look_up_avx512(const int16_t *table, __m512i index)
{
    return _mm512_permutex2var_epi16(_mm512_loadu_si512(table), index,
                                     _mm512_loadu_si512(table + AVX512_LANES));
}

AVX512_INLINE __m512i sigmoid_avx512(__m512i x)
{
    const __m512i offset = _mm512_adds_epi16(x, _mm512_set1_epi16(PH_SIGMOID_REACH));
    x = _mm512_min_epi16(_mm512_max_epi16(offset, _mm512_setzero_si512()),
                         _mm512_set1_epi16(2 * PH_SIGMOID_REACH - 1));
    const __m512i segment = _mm512_srli_epi16(x, PH_SIGMOID_STEP_BITS);
    const __m512i within_q15 = _mm512_srli_epi16(_mm512_slli_epi16(x, 16 - PH_SIGMOID_STEP_BITS), 1);
    const __m512i low = look_up_avx512(ph_sigmoid_table, segment),
                  high = look_up_avx512(ph_sigmoid_table + 1, segment);
    return _mm512_add_epi16(low, _mm512_mulhrs_epi16(_mm512_sub_epi16(high, low), within_q15));
}

AVX512_INLINE __m512i tanh_avx512(__m512i x)
{
    return _mm512_sub_epi16(sigmoid_avx512(_mm512_adds_epi16(x, x)), _mm512_set1_epi16(1 << PH_TANH_BITS));
}

AVX512_TARGET static void gates_avx512(gates_job job)
{
    for (; job.rows > 0; next_gates_row(&job))
        for (ptrdiff_t i = 0; i < job.units; i += AVX512_LANES) {
            const __mmask32 wanted = first_lanes(job.units - i);
            __m512i a[3], b[3];
            UNROLLED for (ptrdiff_t gate = 0; gate < 3; gate++) {
                a[gate] = _mm512_maskz_loadu_epi16(wanted, job.from_input + gate * job.units + i);
                b[gate] = _mm512_maskz_loadu_epi16(wanted, job.from_hidden + gate * job.units + i);
            }
            const __m512i reset = sigmoid_avx512(_mm512_adds_epi16(a[0], b[0]));
            const __m512i update = sigmoid_avx512(_mm512_adds_epi16(a[1], b[1]));
            const __m512i candidate = tanh_avx512(_mm512_adds_epi16(a[2], _mm512_mulhrs_epi16(b[2], reset)));
            const __m512i change =
                _mm512_sub_epi16(_mm512_maskz_loadu_epi16(wanted, job.state + i), candidate);
            const __m512i next = _mm512_add_epi16(candidate, _mm512_mulhrs_epi16(change, update));
            const __m512i rounded = _mm512_mulhrs_epi16(next, _mm512_set1_epi16(1 << (15 - HIDDEN_SHIFT)));
            _mm512_mask_storeu_epi16(job.state + i, wanted, next);
            _mm256_mask_storeu_epi8(job.hidden + i, wanted, _mm512_cvtsepi16_epi8(rounded));
        }
}

AVX512_TARGET static void activate_avx512(int16_t *x, int32_t count)
{
    for (ptrdiff_t i = 0; i < count; i += AVX512_LANES) {
        const __mmask32 wanted = first_lanes(count - i);
        const __m512i argument = _mm512_maskz_loadu_epi16(wanted, x + i);
        _mm512_mask_storeu_epi16(x + i, wanted, sigmoid_avx512(argument));
    }
}

#endif
