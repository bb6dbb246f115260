/* The layers in plain C, which defines their results, and what the tuned paths share with it. */
#ifndef PH_LAYERS_PLAIN_H
#define PH_LAYERS_PLAIN_H

#include "arith.h"
#include "layers.h"

#define TILE_BYTES (PH_TILE_OUTPUTS * PH_TILE_INPUTS)
#define SIGMOID_STEP (1 << PH_SIGMOID_STEP_BITS)
#define HIDDEN_SHIFT (PH_TANH_BITS - PH_HIDDEN_BITS)
#define REACH_BITS 13
PH_STATIC_ASSERT(reach_bits, 1 << REACH_BITS == PH_SIGMOID_REACH);

/* For the tuned paths, whose arrays of sums must become registers at any level of optimisation. */
#define UNROLLED _Pragma("GCC unroll 8")
#define ROLLED _Pragma("GCC unroll 1")

/* One call of a dense layer. */
typedef struct {
    const ph_layer *layer;
    const int8_t *input;
    void *output;
    ptrdiff_t input_stride, output_stride;
    int32_t rows;
    int32_t wide; /* 1 for int16 outputs, 0 for int8 */
} dense_job;

/* One call of a GRU's gates. */
typedef struct {
    const int16_t *from_input, *from_hidden;
    int16_t *state;
    int8_t *hidden;
    ptrdiff_t units, hidden_stride;
    int32_t rows;
} gates_job;

PH_INLINE void next_gates_row(gates_job *job)
{
    job->from_input += 3 * job->units;
    job->from_hidden += 3 * job->units;
    job->state += job->units;
    job->hidden += job->hidden_stride;
    job->rows--;
}

/* Tiles in one pass over the inputs. */
PH_INLINE int32_t tiles_across(const ph_layer *layer)
{
    return (int32_t)(((uint32_t)layer->inputs + PH_TILE_INPUTS - 1) / PH_TILE_INPUTS);
}

/* Which row of tiles holds an output. Columns past the end repeat the last, and are not stored. */
PH_INLINE ptrdiff_t group_at(const ph_layer *layer, int32_t column)
{
    return (ptrdiff_t)((uint32_t)ph_min(column, layer->outputs - 1) / PH_TILE_OUTPUTS);
}

PH_INLINE int32_t lowest_output(const dense_job *job)
{
    return job->layer->relu ? 0 : job->wide ? INT16_MIN : INT8_MIN;
}

PH_INLINE void *output_at(const dense_job *job, int32_t row, int32_t column)
{
    return (char *)job->output + (row * job->output_stride + column) * (1 + job->wide);
}

PH_INLINE void store_output(const dense_job *job, int32_t row, int32_t column, int32_t sum)
{
    const ph_scales *scales = &job->layer->scales[column / PH_TILE_OUTPUTS];
    const int32_t lane = column % PH_TILE_OUTPUTS;
    const int32_t scaled = (sum * scales->multiplier[lane] + scales->bias[lane]) >> scales->shift[lane];
    const int32_t value = ph_max(scaled, lowest_output(job));
    if (job->wide)
        *(int16_t *)output_at(job, row, column) = ph_sat16(value);
    else
        *(int8_t *)output_at(job, row, column) = ph_sat8(value);
}

static inline void dense_plain(const dense_job *job)
{
    const ph_layer *layer = job->layer;
    const int32_t tiles = tiles_across(layer);
    for (int32_t row = 0; row < job->rows; row++)
        for (int32_t column = 0; column < layer->outputs; column++) {
            const int8_t *x = job->input + row * job->input_stride;
            const int8_t *w = layer->weights + column / PH_TILE_OUTPUTS * tiles * TILE_BYTES +
                              column % PH_TILE_OUTPUTS * PH_TILE_INPUTS;
            int32_t sum = 0;
            for (int32_t tile = 0; tile < tiles; tile++)
                for (int32_t i = 0; i < PH_TILE_INPUTS; i++)
                    sum += w[tile * TILE_BYTES + i] * x[tile * PH_TILE_INPUTS + i];
            store_output(job, row, column, sum);
        }
}

/* A product with a Q15 factor, rounded as every vector unit rounds it. */
PH_INLINE int32_t times_q15(int32_t x, int32_t factor) { return (x * factor + (1 << 14)) >> 15; }

static inline int32_t sigmoid_plain(int32_t x)
{
    const int32_t within = ph_clamp(x, -PH_SIGMOID_REACH, PH_SIGMOID_REACH - 1);
    const int16_t *point = ph_sigmoid_table + PH_SIGMOID_SEGMENTS / 2 + (within >> PH_SIGMOID_STEP_BITS);
    const int32_t rise = (point[1] - point[0]) * (within & (SIGMOID_STEP - 1));
    return point[0] + ((rise + SIGMOID_STEP / 2) >> PH_SIGMOID_STEP_BITS);
}

typedef int32_t sigmoid_function(int32_t x);

/* tanh(x) = 2 sigmoid(2x) - 1, and one bit fewer does the doubling. */
PH_INLINE int32_t tanh_with(int32_t x, sigmoid_function *sigmoid)
{
    return sigmoid(2 * x) - (1 << PH_TANH_BITS);
}

PH_INLINE void activate_with(int16_t *x, int32_t count, sigmoid_function *sigmoid)
{
    for (int32_t i = 0; i < count; i++)
        x[i] = (int16_t)sigmoid(x[i]);
}

/* The new state lies between the old one and a tanh, so it stays below 1 and their difference fits int16. */
PH_INLINE void gates_with(gates_job job, sigmoid_function *sigmoid)
{
    const ptrdiff_t units = job.units;
    for (; job.rows > 0; next_gates_row(&job))
        for (ptrdiff_t i = 0; i < units; i++) {
            const int16_t *a = job.from_input + i, *b = job.from_hidden + i;
            const int32_t reset = sigmoid(a[0] + b[0]), update = sigmoid(a[units] + b[units]);
            const int32_t candidate = tanh_with(a[2 * units] + times_q15(b[2 * units], reset), sigmoid);
            const int32_t next = candidate + times_q15(job.state[i] - candidate, update);
            job.state[i] = (int16_t)next;
            job.hidden[i] = (int8_t)ph_min((next + (1 << (HIDDEN_SHIFT - 1))) >> HIDDEN_SHIFT, INT8_MAX);
        }
}

static inline void gates_plain(gates_job job) { gates_with(job, sigmoid_plain); }

static inline void activate_plain(int16_t *x, int32_t count) { activate_with(x, count, sigmoid_plain); }

#endif
