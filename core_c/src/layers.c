#include "layers_plain.h"
#include "tuned.h"

/* Each of these defines dense_vector, gates_vector and activate_vector. */
#if PH_X86
#include "layers_avx512.h"
#elif PH_TUNED_DSP
#include "layers_dsp.h"
#elif PH_TUNED_HELIUM
#include "layers_helium.h"
#elif PH_TUNED_NEON
#include "layers_neon.h"
#else
#define dense_vector dense_plain
#define gates_vector gates_plain
#define activate_vector activate_plain
#endif

/* Only x86 chooses at run time, so an ARM build carries one path. */
#if PH_X86
#define ON_BEST_PATH(name, arguments)                                                                        \
    (isa >= PH_ISA_AVX512 ? name##_avx512 : isa >= PH_ISA_VECTOR ? name##_vector : name##_plain) arguments
#else
#define ON_BEST_PATH(name, arguments) ((void)isa, name##_vector arguments)
#endif

/* round(2^15 / (1 + exp(8 - i / 4))) */
const int16_t ph_sigmoid_table[PH_SIGMOID_SEGMENTS + 1] = {
    11,    14,    18,    23,    30,    38,    49,    63,    81,    104,   133,   171,   219,
    281,   360,   461,   589,   753,   961,   1223,  1554,  1969,  2486,  3124,  3906,  4851,
    5978,  7297,  8813,  10513, 12371, 14347, 16384, 18421, 20397, 22255, 23955, 25471, 26790,
    27917, 28862, 29644, 30282, 30799, 31214, 31545, 31807, 32015, 32179, 32307, 32408, 32487,
    32549, 32597, 32635, 32664, 32687, 32705, 32719, 32730, 32738, 32745, 32750, 32754, 32757,
};

int ph_model_is(const ph_model *model, const char *kind, int32_t layer_count, int32_t constant_count)
{
    if (!model || !model->kind || model->layer_count != layer_count ||
        model->constant_count != constant_count)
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

static void dense(ph_isa isa, const dense_job *job)
{
    if (job->rows <= 0)
        return;
#if PH_X86
    if (isa == PH_ISA_VNNI) {
        dense_vnni(job);
        return;
    }
#endif
    ON_BEST_PATH(dense, (job));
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
    const gates_job job = {from_input, from_hidden, state, hidden, units, hidden_stride, rows};
    PH_CHECK(units % PH_GRU_GROUP == 0);
    ON_BEST_PATH(gates, (job));
}

void ph_sigmoid(ph_isa isa, int16_t *x, int32_t count) { ON_BEST_PATH(activate, (x, count)); }
