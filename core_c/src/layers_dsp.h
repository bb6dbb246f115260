/* The layers with the DSP extension. It multiplies pairs of int16, so bytes are widened first: the even ones
 * of a word into one pair, the odd ones into another. */
#ifndef PH_LAYERS_DSP_H
#define PH_LAYERS_DSP_H

#include <arm_acle.h>

#include "layers_plain.h"

#define DSP_ROWS 4
#define WORDS_A_TILE (PH_TILE_INPUTS / 4)
/* These two bound the stack: 512 bytes of widened inputs, and as much of unfinished sums. */
#define DSP_CHUNK_WORDS 16
#define DSP_CHUNK_OUTPUTS 32
#define NOT_INLINED __attribute__((noinline))

/* GCC's own __ssat and __usat draw conversion warnings. */
#define SATURATE(instruction, x, bits)                                                                       \
    __extension__({                                                                                          \
        int32_t saturated;                                                                                   \
        __asm__(#instruction " %0, %2, %1" : "=r"(saturated) : "r"(x), "n"(bits));                           \
        saturated;                                                                                           \
    })

typedef struct {
    int32_t even, odd;
} widened;

PH_INLINE int32_t load_word(const void *from)
{
    int32_t word;
    __builtin_memcpy(&word, from, sizeof word);
    return word;
}

PH_INLINE widened widen(const int8_t *four_bytes)
{
    const int32_t word = load_word(four_bytes);
    widened pairs = {__sxtb16(word), 0};
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(pairs.odd) : "r"(word)); /* GCC does not fold the rotation in. */
    return pairs;
}

PH_INLINE int32_t dot_dsp(int32_t sum, widened w, widened x)
{
    return __smlad(w.odd, x.odd, __smlad(w.even, x.even, sum));
}

/* Keeps loads beside their uses: moved ahead, they would not fit the registers. */
PH_INLINE void keep_order(void) { __asm__ volatile("" ::: "memory"); }

PH_INLINE void store_dsp(char *output, int32_t scaled, const int wide, const int relu)
{
    if (wide)
        *(int16_t *)(void *)output =
            (int16_t)(relu ? SATURATE(usat, scaled, 15) : SATURATE(ssat, scaled, 16));
    else
        *(int8_t *)output = (int8_t)(relu ? SATURATE(usat, scaled, 7) : SATURATE(ssat, scaled, 8));
}

/* ---- One row: each input is widened once for four outputs ---- */

NOT_INLINED static void dense_row_dsp(const dense_job *job, int32_t row)
{
    const int8_t *input = job->input + row * job->input_stride, *w = job->layer->weights;
    const int8_t *end = input + tiles_across(job->layer) * PH_TILE_INPUTS;
    for (int32_t column = 0; column < job->layer->outputs; column += PH_TILE_OUTPUTS) {
        int32_t sums[PH_TILE_OUTPUTS] = {0};
        for (const int8_t *at = input; at != end; at += PH_TILE_INPUTS, w += TILE_BYTES)
            UNROLLED for (int32_t i = 0; i < PH_TILE_INPUTS; i += 4) {
                const widened x = widen(at + i);
                UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++) {
                    sums[k] = dot_dsp(sums[k], widen(w + k * PH_TILE_INPUTS + i), x);
                    keep_order();
                }
            }
        UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++)
            if (column + k < job->layer->outputs)
                store_output(job, row, column + k, sums[k]);
    }
}

/* ---- Four rows: each weight is widened once for all four, and the inputs beforehand ---- */

typedef struct {
    int32_t row[DSP_ROWS];
} four_sums;

/* Sixteen products in 13 instructions. Assembly, for the loads of four registers at once. */
PH_INLINE void add_word(int32_t *sums, const int8_t *w, const widened **x)
{
    const widened pairs = widen(w);
    __asm__ volatile("ldmia %[x]!, {r2, r3, r4, r5}\n\t"
                     "smlad %0, %[even], r2, %0\n\t"
                     "smlad %0, %[odd], r3, %0\n\t"
                     "smlad %1, %[even], r4, %1\n\t"
                     "smlad %1, %[odd], r5, %1\n\t"
                     "ldmia %[x]!, {r2, r3, r4, r5}\n\t"
                     "smlad %2, %[even], r2, %2\n\t"
                     "smlad %2, %[odd], r3, %2\n\t"
                     "smlad %3, %[even], r4, %3\n\t"
                     "smlad %3, %[odd], r5, %3"
                     : "+&r"(sums[0]), "+&r"(sums[1]), "+&r"(sums[2]), "+&r"(sums[3]), [x] "+&r"(*x)
                     : [even] "r"(pairs.even), [odd] "r"(pairs.odd)
                     : "r2", "r3", "r4", "r5", "memory");
}

/* Adds `words` words of input to the sums of whole groups of outputs. */
NOT_INLINED static void add_chunk(four_sums *sums, int32_t outputs, const int8_t *w, int32_t group_bytes,
                                  const widened *inputs, int32_t words, int is_first)
{
    static const four_sums none;
    for (const four_sums *end = sums + outputs; sums < end; w += group_bytes - TILE_BYTES)
        ROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++, sums++, w += PH_TILE_INPUTS) {
            const int32_t *before = is_first ? none.row : sums->row;
            int32_t held[DSP_ROWS] = {before[0], before[1], before[2], before[3]};
            const widened *x = inputs;
            /* Sizes round up to two words, which the tiles' padding covers. */
            UNROLLED for (int32_t i = 0; i < DSP_CHUNK_WORDS; i += 2) {
                const int8_t *pair = w + i / WORDS_A_TILE * TILE_BYTES + i % WORDS_A_TILE * 4;
                add_word(held, pair, &x);
                add_word(held, pair + 4, &x);
                if (words <= i + 2)
                    break;
            }
            UNROLLED for (int32_t r = 0; r < DSP_ROWS; r++)
                sums->row[r] = held[r];
        }
}

NOT_INLINED static void widen_rows(widened *to, const int8_t *input, ptrdiff_t stride, int32_t words)
{
    for (const int8_t *end = input + 4 * words; input != end; input += 4)
        UNROLLED for (int32_t r = 0; r < DSP_ROWS; r++)
            *to++ = widen(input + r * stride);
}

PH_INLINE void scale_as(const four_sums *sums, int32_t outputs, const ph_scales *scales, char *output,
                        ptrdiff_t row_bytes, const int wide, const int relu)
{
    for (const four_sums *end = sums + outputs;; scales++)
        UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++, output += 1 + wide) {
            const int32_t multiplier = scales->multiplier[k], bias = scales->bias[k],
                          shift = scales->shift[k];
            UNROLLED for (int32_t r = 0; r < DSP_ROWS; r++)
                store_dsp(output + r * row_bytes, (sums->row[r] * multiplier + bias) >> shift, wide, relu);
            if (++sums == end)
                return;
        }
}

NOT_INLINED static void scale_rows(const dense_job *job, int32_t row, int32_t column, const four_sums *sums,
                                   int32_t outputs)
{
    const ph_scales *scales = job->layer->scales + column / PH_TILE_OUTPUTS;
    char *output = output_at(job, row, column);
    if (job->wide && job->layer->relu)
        scale_as(sums, outputs, scales, output, 2 * job->output_stride, 1, 1);
    else if (job->wide)
        scale_as(sums, outputs, scales, output, 2 * job->output_stride, 1, 0);
    else if (job->layer->relu)
        scale_as(sums, outputs, scales, output, job->output_stride, 0, 1);
    else
        scale_as(sums, outputs, scales, output, job->output_stride, 0, 0);
}

NOT_INLINED static void dense_rows_dsp(const dense_job *job, int32_t row)
{
    const ph_layer *layer = job->layer;
    const int8_t *input = job->input + row * job->input_stride;
    const int32_t all_words = (layer->inputs + 7) / 8 * 2, tiles = tiles_across(layer);
    widened inputs[DSP_CHUNK_WORDS * DSP_ROWS];
    four_sums sums[DSP_CHUNK_OUTPUTS];
    for (int32_t column = 0; column < layer->outputs; column += DSP_CHUNK_OUTPUTS) {
        const int32_t outputs = ph_min(layer->outputs - column, DSP_CHUNK_OUTPUTS);
        const int8_t *weights = layer->weights + column * tiles * PH_TILE_INPUTS;
        for (int32_t word = 0; word < all_words; word += DSP_CHUNK_WORDS) {
            const int32_t words = ph_min(all_words - word, DSP_CHUNK_WORDS);
            if (column == 0 || all_words > DSP_CHUNK_WORDS)
                widen_rows(inputs, input + 4 * word, job->input_stride, words);
            add_chunk(sums, outputs, weights + word / WORDS_A_TILE * TILE_BYTES, tiles * TILE_BYTES, inputs,
                      words, word == 0);
        }
        scale_rows(job, row, column, sums, outputs);
    }
}

static void dense_vector(const dense_job *job)
{
    int32_t row = 0;
    for (; row + DSP_ROWS <= job->rows; row += DSP_ROWS)
        dense_rows_dsp(job, row);
    for (; row < job->rows; row++)
        dense_row_dsp(job, row);
}

/* ---- Gates: as in plain C, but with one load for both ends of a segment ---- */

static inline int32_t sigmoid_dsp(int32_t x)
{
    const int32_t within = SATURATE(ssat, x, REACH_BITS + 1);
    const int16_t *middle = ph_sigmoid_table + PH_SIGMOID_SEGMENTS / 2;
    __asm__("" : "+r"(middle)); /* Or GCC adds the offset to each index. */
    const int32_t ends = load_word(middle + (within >> PH_SIGMOID_STEP_BITS));
    const int32_t shares = (within & (SIGMOID_STEP - 1)) * 0xFFFF + SIGMOID_STEP;
    return __smlad(ends, shares, SIGMOID_STEP / 2) >> PH_SIGMOID_STEP_BITS;
}

static void gates_vector(gates_job job) { gates_with(job, sigmoid_dsp); }
static void activate_vector(int16_t *x, int32_t count, int is_tanh)
{
    activate_with(x, count, is_tanh, sigmoid_dsp);
}

#endif
