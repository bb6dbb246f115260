#include "guided_network.h"

#define GROUP_FEATURES (PH_GUIDED_GROUP_BANDS * PH_GUIDED_FEATURES)

static int gru_is(const ph_layer *pair, int32_t inputs, int32_t units)
{
    return ph_layer_is(pair, inputs, 3 * units) && ph_layer_is(pair + 1, units, 3 * units);
}

int ph_guided_model_fits(const ph_model *model)
{
    if (!ph_model_is(model, "guided", PH_GUIDED_LAYERS, PH_GUIDED_BANDS + 1))
        return 0;
    const ph_layer *layers = model->layers;
    const int32_t *edges = model->constants;
    int fits = edges[0] == 0 && edges[PH_GUIDED_BANDS] == PH_GUIDED_BINS;
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++)
        fits =
            fits && edges[band + 1] > edges[band] && edges[band + 1] <= edges[band] + PH_GUIDED_WIDEST_BAND;
    for (int32_t group = 0; group < PH_GUIDED_GROUPS; group++)
        fits =
            fits && ph_layer_is(layers + group, GROUP_FEATURES, PH_GUIDED_SUMMARY) &&
            ph_layer_is(layers + PH_GUIDED_CONTEXT_LAYER + group, PH_GUIDED_WHOLE_UNITS + PH_GUIDED_SUMMARY,
                        PH_GUIDED_GROUP_BANDS * PH_GUIDED_CONTEXT);
    return fits &&
           gru_is(layers + PH_GUIDED_WHOLE_LAYER, PH_GUIDED_GROUPS * PH_GUIDED_SUMMARY,
                  PH_GUIDED_WHOLE_UNITS) &&
           gru_is(layers + PH_GUIDED_BAND_LAYER, PH_GUIDED_BAND_INPUTS, PH_GUIDED_BAND_UNITS) &&
           ph_layer_is(layers + PH_GUIDED_HEAD_LAYER, PH_GUIDED_BAND_UNITS, PH_GUIDED_DECISIONS);
}

/* Returns the end of what it wrote. */
PH_INLINE int8_t *append(int8_t *restrict out, const int8_t *restrict values, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        out[i] = values[i];
    return out + count;
}

void ph_guided_decide(ph_isa isa, ph_guided_network *network, const ph_layer *layers,
                      const ph_guided_features *features, int32_t group)
{
    const int32_t first = group * PH_GUIDED_GROUP_BANDS;
    const int8_t *values = features->values + (1 + first) * PH_GUIDED_FEATURES;
    int8_t *summary = network->summaries + group * PH_GUIDED_SUMMARY;
    ph_dense8(isa, layers + group, values, 0, 1, summary, 0);
    append(network->whole + PH_GUIDED_WHOLE_UNITS, summary, PH_GUIDED_SUMMARY);
    ph_dense8(isa, layers + PH_GUIDED_CONTEXT_LAYER + group, network->whole, 0, 1, network->context, 0);

    int8_t *input = network->band_inputs;
    for (int32_t row = 0; row < PH_GUIDED_GROUP_BANDS; row++, values += PH_GUIDED_FEATURES) {
        input = append(input, values, PH_GUIDED_FEATURES);
        input = append(input, values - PH_GUIDED_FEATURES + 1, PH_GUIDED_SHARED);
        input = append(input, values + PH_GUIDED_FEATURES + 1, PH_GUIDED_SHARED);
        input = append(input, network->context + row * PH_GUIDED_CONTEXT, PH_GUIDED_CONTEXT);
    }
    int8_t *hidden = network->band_hidden + first * PH_GUIDED_BAND_UNITS;
    ph_gru(isa, layers + PH_GUIDED_BAND_LAYER, network->band_inputs, PH_GUIDED_BAND_INPUTS,
           PH_GUIDED_GROUP_BANDS, network->band_state + first * PH_GUIDED_BAND_UNITS, hidden,
           PH_GUIDED_BAND_UNITS, network->scratch);
    ph_dense16(isa, layers + PH_GUIDED_HEAD_LAYER, hidden, PH_GUIDED_BAND_UNITS, PH_GUIDED_GROUP_BANDS,
               network->decisions + first * PH_GUIDED_DECISIONS, PH_GUIDED_DECISIONS);
}

void ph_guided_network_forget(ph_guided_network *network)
{
    for (int32_t i = 0; i < PH_GUIDED_WHOLE_UNITS; i++)
        network->whole_state[i] = network->whole[i] = 0;
    for (int32_t i = 0; i < PH_GUIDED_BANDS * PH_GUIDED_BAND_UNITS; i++)
        network->band_state[i] = network->band_hidden[i] = 0;
}

void ph_guided_network_advance(ph_isa isa, ph_guided_network *network, const ph_layer *layers)
{
    ph_gru(isa, layers + PH_GUIDED_WHOLE_LAYER, network->summaries, 0, 1, network->whole_state,
           network->whole, 0, network->scratch);
}
