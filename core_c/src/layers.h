/* The layers that every network is built from, over a batch of vectors ("rows").
 *
 * Inputs are int8. Strides count elements. Each input row must be readable for PH_PADDED(inputs) bytes; what
 * the padding holds does not matter. Outputs must not overlap inputs.
 *
 * Nothing overflows, because a model is refused unless 128 * sum |weight| * multiplier + |bias| fits int32
 * for every output. Results saturate to their type. */
#ifndef PH_LAYERS_H
#define PH_LAYERS_H

#include "isa.h"
#include "pyhearing.h"

#define PH_PADDED(inputs) (((inputs) + PH_TILE_INPUTS - 1) / PH_TILE_INPUTS * PH_TILE_INPUTS)

/* Fractional bits. */
#define PH_LOGIT_BITS 10   /* int16 argument of sigmoid, tanh and a GRU's gates */
#define PH_SIGMOID_BITS 15 /* int16 result of sigmoid */
#define PH_TANH_BITS 14    /* int16 result of tanh, and a GRU's state */
#define PH_HIDDEN_BITS 7   /* int8 copy of a GRU's state */

/* The sigmoid joins 65 exact points from -8 to 8 by straight lines, within 0.0008. */
#define PH_SIGMOID_SEGMENTS 64
#define PH_SIGMOID_STEP_BITS (PH_LOGIT_BITS - 2)
#define PH_SIGMOID_REACH (PH_SIGMOID_SEGMENTS / 2 << PH_SIGMOID_STEP_BITS)
extern const int16_t ph_sigmoid_table[PH_SIGMOID_SEGMENTS + 1];

/* A GRU's units are a multiple of this. */
#define PH_GRU_GROUP 8
#define PH_GRU_SCRATCH(units, rows) (6 * (units) * (rows))

/* For a stage's init. Both give 0 for a null pointer. */
int ph_model_is(const ph_model *model, const char *kind, int32_t layer_count, int32_t constant_count);
int ph_layer_is(const ph_layer *layer, int32_t inputs, int32_t outputs);

void ph_dense8(ph_isa isa, const ph_layer *layer, const int8_t *input, int32_t input_stride, int32_t rows,
               int8_t *output, int32_t output_stride);
void ph_dense16(ph_isa isa, const ph_layer *layer, const int8_t *input, int32_t input_stride, int32_t rows,
                int16_t *output, int32_t output_stride);

/* One time step of torch.nn.GRU for each row. `pair` is the input layer, then the recurrent one. Both
 * `state` [rows][units] and its copy `hidden` are read and written, and start as zeros. */
void ph_gru(ph_isa isa, const ph_layer *pair, const int8_t *input, int32_t input_stride, int32_t rows,
            int16_t *state, int8_t *hidden, int32_t hidden_stride, int16_t *scratch);

/* The end of that step, from the two layers' outputs: [rows][reset, update, candidate][units] each. */
void ph_gru_gates(ph_isa isa, int32_t units, int32_t rows, const int16_t *from_input,
                  const int16_t *from_hidden, int16_t *state, int8_t *hidden, int32_t hidden_stride);

/* In place. */
void ph_sigmoid(ph_isa isa, int16_t *x, int32_t count);

#endif
