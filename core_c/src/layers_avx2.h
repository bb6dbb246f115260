/* The layers in AVX2, with AVX-VNNI where there is that. A register holds two outputs' share of a tile. */
#ifndef PH_LAYERS_AVX2_H
#define PH_LAYERS_AVX2_H

#include <immintrin.h>

#include "layers_plain.h"

#define AVX2_INLINE PH_TARGET_AVX2 PH_INLINE
#define AVX2_OUTPUTS (2 * PH_TILE_OUTPUTS)
#define AVX2_MOST_ROWS 3

AVX2_INLINE __m128i load_128(const void *from) { return _mm_loadu_si128((const __m128i *)from); }

AVX2_INLINE __m256i load_halves(const void *low, const void *high)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_128(low)), load_128(high), 1);
}

/* VNNI multiplies unsigned bytes by signed ones. So 128 is added to each weight, and each sum starts at -128
 * times the sum of its inputs. Assembly, so that one AVX2 function serves both instruction sets. */
AVX2_INLINE __m256i dot_vnni(__m256i sum, __m256i unsigned_bytes, __m256i x)
{
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(unsigned_bytes), "x"(x));
    return sum;
}

/* Without VNNI, the input's sign moves to the weight. Two products, 2 * 128 * 127 at most, fit int16. */
AVX2_INLINE __m256i dot_avx2(__m256i sum, __m256i w, __m256i x)
{
    const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(x), _mm256_sign_epi8(w, x));
    return _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

AVX2_INLINE void store_avx2(const dense_job *job, int32_t row, int32_t column, __m256i values)
{
    const __m256i floored = _mm256_max_epi32(values, _mm256_set1_epi32(lowest_output(job)));
    const __m128i words =
        _mm_packs_epi32(_mm256_castsi256_si128(floored), _mm256_extracti128_si256(floored, 1));
    const __m128i packed = job->wide ? words : _mm_packs_epi16(words, words);
    const int32_t count = job->layer->outputs - column;
    char *output = output_at(job, row, column);
    if (count < AVX2_OUTPUTS) {
        char bytes[sizeof packed];
        _mm_storeu_si128((void *)bytes, packed);
        for (int32_t i = 0; i < count << job->wide && i < (int32_t)sizeof bytes; i++)
            output[i] = bytes[i];
    } else if (job->wide) {
        _mm_storeu_si128((void *)output, packed);
    } else {
        _mm_storel_epi64((void *)output, packed);
    }
}

/* `rows` and `vnni` are constants, so that the loops over them unroll into registers. */
AVX2_INLINE void dense_rows_avx2(const dense_job *job, int32_t first_row, const int32_t rows, const int vnni)
{
    const ph_layer *layer = job->layer;
    const ptrdiff_t tiles = tiles_across(layer), stride = job->input_stride;
    const int8_t *input = job->input + first_row * stride;
    const __m256i zero = _mm256_setzero_si256(), offset = _mm256_set1_epi8(INT8_MIN);
    __m256i start[AVX2_MOST_ROWS];
    UNROLLED for (int32_t r = 0; r < rows; r++) {
        __m256i sum = zero;
        for (ptrdiff_t tile = 0; vnni && tile < tiles; tile++)
            sum = dot_vnni(sum, offset,
                           _mm256_broadcastsi128_si256(load_128(input + r * stride + tile * PH_TILE_INPUTS)));
        start[r] = _mm256_sub_epi32(zero, sum);
    }

    for (int32_t column = 0; column < layer->outputs; column += AVX2_OUTPUTS) {
        const ptrdiff_t groups[2] = {group_at(layer, column), group_at(layer, column + PH_TILE_OUTPUTS)};
        __m256i sums[AVX2_MOST_ROWS][4], x[AVX2_MOST_ROWS];
        UNROLLED for (int32_t r = 0; r < rows; r++)
            sums[r][0] = sums[r][1] = sums[r][2] = sums[r][3] = start[r];
        for (ptrdiff_t tile = 0; tile < tiles; tile++) {
            UNROLLED for (int32_t r = 0; r < rows; r++)
                x[r] = _mm256_broadcastsi128_si256(load_128(input + r * stride + tile * PH_TILE_INPUTS));
            UNROLLED for (int32_t k = 0; k < 4; k++) {
                const int8_t *half =
                    layer->weights + (groups[k / 2] * tiles + tile) * TILE_BYTES + k % 2 * 32;
                const __m256i w = _mm256_loadu_si256((const void *)half);
                UNROLLED for (int32_t r = 0; r < rows; r++)
                    sums[r][k] = vnni ? dot_vnni(sums[r][k], _mm256_xor_si256(w, offset), x[r])
                                      : dot_avx2(sums[r][k], w, x[r]);
            }
        }

        const ph_scales *low = &layer->scales[groups[0]], *high = &layer->scales[groups[1]];
        UNROLLED for (int32_t r = 0; r < rows; r++) {
            const __m256i *s = sums[r];
            __m256i y = _mm256_hadd_epi32(_mm256_hadd_epi32(s[0], s[1]), _mm256_hadd_epi32(s[2], s[3]));
            y = _mm256_permutevar8x32_epi32(y, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            y = _mm256_mullo_epi32(y, load_halves(low->multiplier, high->multiplier));
            y = _mm256_add_epi32(y, load_halves(low->bias, high->bias));
            store_avx2(job, first_row + r, column,
                       _mm256_srav_epi32(y, load_halves(low->shift, high->shift)));
        }
    }
}

AVX2_INLINE void dense_blocks_avx2(dense_job job, const int32_t block_rows, const int vnni)
{
    /* Copies, which the compiler need not load again after each store. */
    const ph_layer layer = *job.layer;
    job.layer = &layer;
    int32_t row = 0;
    for (; row + block_rows <= job.rows; row += block_rows)
        dense_rows_avx2(&job, row, block_rows, vnni);
    for (; row < job.rows; row++)
        dense_rows_avx2(&job, row, 1, vnni);
}

PH_TARGET_AVX2 static void dense_vector(const dense_job *job) { dense_blocks_avx2(*job, 2, 0); }
PH_TARGET_AVX2 static void dense_vnni(const dense_job *job) { dense_blocks_avx2(*job, AVX2_MOST_ROWS, 1); }

/* ---- Eight int16 lanes, for layers_lanes.h ---- */

typedef __m128i lanes;
#define LANES_TARGET PH_TARGET_AVX2

AVX2_INLINE lanes lanes_load(const int16_t *from) { return load_128(from); }
AVX2_INLINE void lanes_store(int16_t *to, lanes x) { _mm_storeu_si128((void *)to, x); }
AVX2_INLINE lanes lanes_of(int16_t value) { return _mm_set1_epi16(value); }
AVX2_INLINE lanes lanes_add_sat(lanes a, lanes b) { return _mm_adds_epi16(a, b); }
AVX2_INLINE lanes lanes_sub(lanes a, lanes b) { return _mm_sub_epi16(a, b); }
AVX2_INLINE lanes lanes_times_q15(lanes a, lanes b) { return _mm_mulhrs_epi16(a, b); }

AVX2_INLINE void lanes_store_hidden(int8_t *to, lanes state)
{
    const lanes rounded = lanes_times_q15(state, lanes_of(1 << (15 - HIDDEN_SHIFT)));
    _mm_storel_epi64((void *)to, _mm_packs_epi16(rounded, rounded));
}

/* One 32-bit gather brings both ends of a segment, and one multiply-add weighs them. */
AVX2_INLINE lanes lanes_sigmoid(lanes x)
{
    x = _mm_min_epi16(_mm_max_epi16(x, lanes_of(-PH_SIGMOID_REACH)), lanes_of(PH_SIGMOID_REACH - 1));
    const __m256i wide = _mm256_cvtepi16_epi32(x);
    const __m256i ends = _mm256_i32gather_epi32((const void *)(ph_sigmoid_table + PH_SIGMOID_SEGMENTS / 2),
                                                _mm256_srai_epi32(wide, PH_SIGMOID_STEP_BITS), 2);
    const __m256i within = _mm256_and_si256(wide, _mm256_set1_epi32(SIGMOID_STEP - 1));
    const __m256i rest = _mm256_sub_epi32(_mm256_set1_epi32(SIGMOID_STEP), within);
    __m256i y = _mm256_madd_epi16(ends, _mm256_or_si256(rest, _mm256_slli_epi32(within, 16)));
    y = _mm256_srai_epi32(_mm256_add_epi32(y, _mm256_set1_epi32(SIGMOID_STEP / 2)), PH_SIGMOID_STEP_BITS);
    return _mm_packs_epi32(_mm256_castsi256_si128(y), _mm256_extracti128_si256(y, 1));
}

#include "layers_lanes.h"

#endif
