#include "layers_plain.h"

/* round(2^15 / (1 + exp(8 - i / 4))) */
const int16_t ph_sigmoid_table[PH_SIGMOID_SEGMENTS + 1] = {
    11, 14, 18, 23, 30, 38, 49, 63, 81, 104, 133, 171, 219, 281, 360, 461, 589, 753, 961, 1223, 1554,
    1969, 2486, 3124, 3906, 4851, 5978, 7297, 8813, 10513, 12371, 14347, 16384, 18421, 20397, 22255,
    23955, 25471, 26790, 27917, 28862, 29644, 30282, 30799, 31214, 31545, 31807, 32015, 32179, 32307,
    32408, 32487, 32549, 32597, 32635, 32664, 32687, 32705, 32719, 32730, 32738, 32745, 32750, 32754,
    32757,
};

int ph_model_is(const ph_model *model, const char *kind, int32_t layer_count, int32_t constant_count)
{
    if (!model || !model->kind || model->layer_count != layer_count || model->constant_count != constant_count)
        return 0;
    const char *own = model->kind;
    for (; *kind && *own == *kind; kind++)
        own++;
    return *own == *kind && (model->layers || !layer_count) && (model->constants || !constant_count);
}

int ph_layer_is(const ph_layer *layer, int32_t inputs, int32_t outputs)
{
    return layer && layer->weights && layer->scales && layer->inputs == inputs && layer->outputs == outputs;
}

ph_layer ph_layer_part(const ph_layer *layer, int32_t first, int32_t outputs)
{
    PH_CHECK(first >= 0 && first % PH_TILE_OUTPUTS == 0 && first + outputs <= layer->outputs);
    const ph_layer part = {layer->inputs, outputs, layer->relu, layer->weights + first * PH_PADDED(layer->inputs),
                           layer->scales + first / PH_TILE_OUTPUTS};
    return part;
}

static void dense(ph_isa isa, const dense_job *job)
{
    (void)isa;
    dense_plain(job);
}

void ph_dense8(ph_isa isa, const ph_layer *layer, const int8_t *input, int32_t input_stride, int32_t rows,
               int8_t *output, int32_t output_stride)
{
    const dense_job job = {layer, input, output, input_stride, output_stride, rows, 0};
    dense(isa, &job);
}

void ph_dense16(ph_isa isa, const ph_layer *layer, const int8_t *input, int32_t input_stride, int32_t rows,
                int16_t *output, int32_t output_stride)
{
    const dense_job job = {layer, input, output, input_stride, output_stride, rows, 1};
    dense(isa, &job);
}

void ph_gru(ph_isa isa, const ph_layer *pair, const int8_t *input, int32_t input_stride, int32_t rows,
            int16_t *state, int8_t *hidden, int32_t hidden_stride, int16_t *scratch)
{
    const int32_t gates = pair[0].outputs;
    int16_t *from_hidden = scratch + rows * gates;
    ph_dense16(isa, &pair[0], input, input_stride, rows, scratch, gates);
    ph_dense16(isa, &pair[1], hidden, hidden_stride, rows, from_hidden, gates);
    ph_gru_gates(isa, pair[1].inputs, rows, scratch, from_hidden, state, hidden, hidden_stride);
}

void ph_gru_gates(ph_isa isa, int32_t units, int32_t rows, const int16_t *from_input,
                  const int16_t *from_hidden, int16_t *state, int8_t *hidden, int32_t hidden_stride)
{
    (void)isa;
    PH_CHECK(units % PH_GRU_GROUP == 0);
    for (int32_t row = 0; row < rows; row++)
        gates_plain(units, from_input + 3 * row * units, from_hidden + 3 * row * units, state + row * units,
                    hidden + row * hidden_stride);
}

void ph_sigmoid(ph_isa isa, int16_t *x, int32_t count)
{
    (void)isa;
    for (int32_t i = 0; i < count; i++)
        x[i] = (int16_t)sigmoid_plain(x[i]);
}

void ph_tanh(ph_isa isa, int16_t *x, int32_t count)
{
    (void)isa;
    for (int32_t i = 0; i < count; i++)
        x[i] = (int16_t)tanh_plain(x[i]);
}
