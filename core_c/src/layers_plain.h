/* The layers in plain C, which defines their results, and what the tuned paths share with it. */
#ifndef PH_LAYERS_PLAIN_H
#define PH_LAYERS_PLAIN_H

#include "arith.h"
#include "layers.h"

#define TILE_BYTES (PH_TILE_OUTPUTS * PH_TILE_INPUTS)

/* One call of a dense layer. */
typedef struct {
    const ph_layer *layer;
    const int8_t *input;
    void *output;
    ptrdiff_t input_stride, output_stride;
    int32_t rows;
    int32_t wide; /* 1 for int16 outputs, 0 for int8 */
} dense_job;

/* Tiles in one pass over the inputs. */
PH_INLINE int32_t tiles_across(const ph_layer *layer)
{
    return (int32_t)(((uint32_t)layer->inputs + PH_TILE_INPUTS - 1) / PH_TILE_INPUTS);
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

PH_INLINE void dense_plain(const dense_job *job)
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

PH_INLINE int32_t sigmoid_plain(int32_t x)
{
    const int32_t within = ph_clamp(x, -PH_SIGMOID_REACH, PH_SIGMOID_REACH - 1);
    const int16_t *point = ph_sigmoid_table + PH_SIGMOID_SEGMENTS / 2 + (within >> PH_SIGMOID_STEP_BITS);
    const int32_t step = 1 << PH_SIGMOID_STEP_BITS;
    return point[0] + (((point[1] - point[0]) * (within & (step - 1)) + step / 2) >> PH_SIGMOID_STEP_BITS);
}

/* tanh(x) = 2 sigmoid(2x) - 1, and one bit fewer does the doubling. */
PH_INLINE int32_t tanh_plain(int32_t x) { return sigmoid_plain(2 * x) - (1 << PH_TANH_BITS); }

/* The new state lies between the old one and a tanh, so it stays below 1 and their difference fits int16. */
PH_INLINE void gates_plain(int32_t units, const int16_t *a, const int16_t *b, int16_t *state, int8_t *hidden)
{
    const int32_t drop = PH_TANH_BITS - PH_HIDDEN_BITS;
    for (int32_t i = 0; i < units; i++) {
        const int32_t reset = sigmoid_plain(a[i] + b[i]);
        const int32_t update = sigmoid_plain(a[units + i] + b[units + i]);
        const int32_t candidate = tanh_plain(a[2 * units + i] + times_q15(b[2 * units + i], reset));
        const int32_t next = candidate + times_q15(state[i] - candidate, update);
        state[i] = (int16_t)next;
        hidden[i] = ph_sat8((next + (1 << (drop - 1))) >> drop);
    }
}

#endif
