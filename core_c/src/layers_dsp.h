/* The layers with the DSP extension. It multiplies pairs of int16, so bytes are widened first: the even ones
 * of a word into one pair, the odd ones into another. */
#ifndef PH_LAYERS_DSP_H
#define PH_LAYERS_DSP_H

#include <arm_acle.h>

#include "layers_plain.h"

#define DSP_ROWS 4
#define WORDS_A_TILE (PH_TILE_INPUTS / 4)
/* These two bound the stack: 512 bytes of widened inputs, and as much of unfinished sums. */
#define DSP_INPUT_WORDS 64
#define DSP_SUMS 128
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

/* At any address. Under -mno-unaligned-access a memcpy would become a call, and newlib's own traps. */
typedef struct __attribute__((packed, may_alias)) {
    int32_t value;
} loose_word;

PH_INLINE int32_t load_word(const void *from) { return ((const loose_word *)from)->value; }

PH_INLINE widened widen(const int8_t *four_bytes)
{
    const int32_t word = load_word(four_bytes);
    widened pairs = {__sxtb16(word), 0};
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(pairs.odd) : "r"(word)); /* GCC does not fold the rotation in. */
    return pairs;
}

/* `rows` rows, word by word, in the order that the sums read them. */
PH_INLINE void widen_rows(widened *to, const int8_t *input, ptrdiff_t stride, int32_t words,
                          const int32_t rows)
{
    for (const int8_t *end = input + 4 * words; input != end; input += 4)
        UNROLLED for (int32_t r = 0; r < rows; r++)
            *to++ = widen(input + r * stride);
}

/* One call of the two functions below: add `words` words of widened input to `sums` [outputs][rows]. Words
 * come in twos (fours for one row) and outputs in fours, which the tiles' padding covers. Their assembly is
 * there to load several registers at once. */
typedef struct {
    int32_t *sums;
    const int8_t *weights;
    const widened *inputs;
    int32_t outputs, words, group_bytes;
    int32_t is_first; /* The sums start from zero. */
} chunk;

static const int32_t no_sums[4];

/* ---- One row: four outputs share each input ---- */

#define ADD_WORD(sum, offset, x_even, x_odd)                                                                 \
    "ldr %[odd], [%[w], #" #offset "]\n\t"                                                                   \
    "sxtb16 %[even], %[odd]\n\t"                                                                             \
    "sxtb16 %[odd], %[odd], ror #8\n\t"                                                                      \
    "smlad " sum ", %[even], " #x_even ", " sum "\n\t"                                                       \
    "smlad " sum ", %[odd], " #x_odd ", " sum "\n\t"
#define ADD_TWO_WORDS(k) ADD_WORD("%" #k, 16 * k, r2, r3) ADD_WORD("%" #k, 16 * k + 4, r4, r5)

/* 32 products in 41 instructions. */
PH_INLINE void add_half_tile(int32_t *sums, const int8_t *w, const widened **x)
{
    int32_t even, odd;
    __asm__ volatile("ldmia %[x]!, {r2, r3, r4, r5}\n\t" ADD_TWO_WORDS(0) ADD_TWO_WORDS(1) ADD_TWO_WORDS(2)
                         ADD_TWO_WORDS(3)
                     : "+&r"(sums[0]), "+&r"(sums[1]), "+&r"(sums[2]),
                       "+&r"(sums[3]), [x] "+&r"(*x), [even] "=&r"(even), [odd] "=&r"(odd)
                     : [w] "r"(w)
                     : "r2", "r3", "r4", "r5", "memory");
}

NOT_INLINED static void add_to_one_row(const chunk *job)
{
    const int8_t *weights = job->weights;
    const widened *end = job->inputs + job->words;
    for (int32_t *sums = job->sums; sums < job->sums + job->outputs; sums += PH_TILE_OUTPUTS) {
        const int32_t *before = job->is_first ? no_sums : sums;
        int32_t held[PH_TILE_OUTPUTS] = {before[0], before[1], before[2], before[3]};
        const widened *x = job->inputs;
        for (const int8_t *w = weights; x != end; w += TILE_BYTES) {
            add_half_tile(held, w, &x);
            add_half_tile(held, w + PH_TILE_INPUTS / 2, &x);
        }
        UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++)
            sums[k] = held[k];
        weights += job->group_bytes;
    }
}

/* ---- Four rows share each weight ---- */

/* Sixteen products in 13 instructions. */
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

NOT_INLINED static void add_to_four_rows(const chunk *shared)
{
    const chunk job = *shared;
    const int8_t *w = job.weights;
    for (int32_t *sums = job.sums; sums < job.sums + job.outputs * DSP_ROWS;
         w += job.group_bytes - TILE_BYTES)
        ROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++, sums += DSP_ROWS, w += PH_TILE_INPUTS) {
            const int32_t *before = job.is_first ? no_sums : sums;
            int32_t held[DSP_ROWS] = {before[0], before[1], before[2], before[3]};
            const widened *x = job.inputs;
            UNROLLED for (int32_t i = 0; i < DSP_INPUT_WORDS / DSP_ROWS; i += 2) {
                const int8_t *pair = w + i / WORDS_A_TILE * TILE_BYTES + i % WORDS_A_TILE * 4;
                add_word(held, pair, &x);
                add_word(held, pair + 4, &x);
                if (job.words <= i + 2)
                    break;
            }
            UNROLLED for (int32_t r = 0; r < DSP_ROWS; r++)
                sums[r] = held[r];
        }
}

/* ---- A whole layer. `rows`, `wide` and `relu` are constants ---- */

PH_INLINE void scale_as(const dense_job *job, const chunk *done, int32_t row, int32_t column,
                        const int32_t rows, const int wide, const int relu)
{
    const ph_scales *scales = job->layer->scales + column / PH_TILE_OUTPUTS;
    const ptrdiff_t row_bytes = job->output_stride * (1 + wide);
    char *output = output_at(job, row, column);
    for (const int32_t *sums = done->sums, *end = sums + done->outputs * rows;; scales++)
        UNROLLED for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++, output += 1 + wide) {
            const int32_t multiplier = scales->multiplier[k], bias = scales->bias[k],
                          shift = scales->shift[k];
            UNROLLED for (int32_t r = 0; r < rows; r++) {
                const int32_t y = (*sums++ * multiplier + bias) >> shift;
                void *at = output + r * row_bytes;
                if (wide)
                    *(int16_t *)at = (int16_t)(relu ? SATURATE(usat, y, 15) : SATURATE(ssat, y, 16));
                else
                    *(int8_t *)at = (int8_t)(relu ? SATURATE(usat, y, 7) : SATURATE(ssat, y, 8));
            }
            if (sums == end)
                return;
        }
}

PH_INLINE void scale_rows(const dense_job *job, const chunk *done, int32_t row, int32_t column,
                          const int32_t rows)
{
    if (job->wide && job->layer->relu)
        scale_as(job, done, row, column, rows, 1, 1);
    else if (job->wide)
        scale_as(job, done, row, column, rows, 1, 0);
    else if (job->layer->relu)
        scale_as(job, done, row, column, rows, 0, 1);
    else
        scale_as(job, done, row, column, rows, 0, 0);
}

NOT_INLINED static void scale_one_row(const dense_job *job, const chunk *done, int32_t row, int32_t column)
{
    scale_rows(job, done, row, column, 1);
}

NOT_INLINED static void scale_four_rows(const dense_job *job, const chunk *done, int32_t row, int32_t column)
{
    scale_rows(job, done, row, column, DSP_ROWS);
}

PH_INLINE void dense_rows_dsp(const dense_job *job, int32_t row, const int32_t rows, widened *inputs,
                              int32_t *sums)
{
    const ph_layer *layer = job->layer;
    const int8_t *input = job->input + row * job->input_stride;
    const int32_t tiles = tiles_across(layer), most_words = DSP_INPUT_WORDS / rows,
                  most_outputs = DSP_SUMS / rows;
    const int32_t words = rows == 1 ? tiles * WORDS_A_TILE : (layer->inputs + 7) / 8 * 2;
    for (int32_t column = 0; column < layer->outputs; column += most_outputs) {
        chunk part = {sums,   layer->weights + column * tiles * PH_TILE_INPUTS,
                      inputs, ph_min(layer->outputs - column, most_outputs),
                      0,      tiles * TILE_BYTES,
                      1};
        for (int32_t word = 0; word < words; word += most_words) {
            part.words = ph_min(words - word, most_words);
            if (column == 0 || words > most_words)
                widen_rows(inputs, input + 4 * word, job->input_stride, part.words, rows);
            (rows == 1 ? add_to_one_row : add_to_four_rows)(&part);
            part.weights += part.words / WORDS_A_TILE * TILE_BYTES;
            part.is_first = 0;
        }
        (rows == 1 ? scale_one_row : scale_four_rows)(job, &part, row, column);
    }
}

static void dense_vector(const dense_job *job)
{
    widened inputs[DSP_INPUT_WORDS];
    int32_t sums[DSP_SUMS], row = 0;
    for (; row + DSP_ROWS <= job->rows; row += DSP_ROWS)
        dense_rows_dsp(job, row, DSP_ROWS, inputs, sums);
    for (; row < job->rows; row++)
        dense_rows_dsp(job, row, 1, inputs, sums);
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
static void activate_vector(int16_t *x, int32_t count) { activate_with(x, count, sigmoid_dsp); }

#endif
