#include "tlsb.h"

#include "arith.h"

enum { BINS = PH_SENSOR_BINS, CHANNELS = PH_LOCATOR_CHANNELS, HIDDEN = PH_TLSB_HIDDEN };

/* Levels are Q8 and within 2^15, so their sum over a frame is within 2^25. */
void ph_tlsb_push(ph_tlsb *tlsb, const int32_t *spectra, int32_t exponent)
{
    int16_t levels[BINS][CHANNELS];
    int32_t sum = 0;
    for (int32_t channel = 0; channel < CHANNELS; channel++)
        for (int32_t bin = 0; bin < BINS; bin++, spectra += 2) {
            const int64_t power = ph_wide(spectra[0], spectra[0]) + ph_wide(spectra[1], spectra[1]);
            levels[bin][channel] = (int16_t)((ph_log2_q16(power) >> 8) + exponent * 512);
            sum += levels[bin][channel];
        }
    const int is_silent = exponent == PH_SENSOR_SILENT_EXPONENT;
    if (!is_silent) {
        tlsb->frames = ph_min(tlsb->frames + 1, PH_TLSB_MEAN_FRAMES);
        tlsb->mean_q16 += (sum / (BINS * CHANNELS) * 256 - tlsb->mean_q16) / tlsb->frames;
    }

    int8_t *features = tlsb->features + PH_TLSB_REACH * PH_TLSB_STRIDE;
    for (int32_t i = 0; i < BINS * PH_TLSB_STRIDE; i++)
        features[i] = features[i + CHANNELS];
    const int32_t mean = tlsb->mean_q16 >> 8;
    for (int32_t bin = 0; bin < BINS; bin++)
        for (int32_t channel = 0; channel < CHANNELS; channel++)
            features[(bin + 1) * PH_TLSB_STRIDE - CHANNELS + channel] =
                is_silent ? 0 : ph_sat8((levels[bin][channel] - mean + 16) >> 5);
}

ph_status ph_tlsb_mask(ph_isa isa, const ph_tlsb *tlsb, const ph_model *model, int32_t head,
                       ph_tlsb_scratch *scratch, int16_t *mask_q15)
{
    if (head != PH_TLSB_SOFTMAX && head != PH_TLSB_SVM)
        return PH_ERROR_SETTING;
    if (!ph_model_is(model, "tlsb", PH_TLSB_LAYERS, PH_TLSB_CONSTANTS))
        return PH_ERROR_MODEL;
    const ph_layer *layers = model->layers;
    const int32_t scores = head == PH_TLSB_SOFTMAX ? 2 : 1;
    if (!ph_layer_is(&layers[0], PH_TLSB_INPUTS, HIDDEN) || !ph_layer_is(&layers[1], HIDDEN, HIDDEN) ||
        !ph_layer_is(&layers[2], HIDDEN, HIDDEN) || !ph_layer_is(&layers[head], HIDDEN, scores))
        return PH_ERROR_MODEL;

    ph_dense8(isa, &layers[0], tlsb->features, PH_TLSB_STRIDE, BINS, scratch->hidden[0], HIDDEN);
    ph_dense8(isa, &layers[1], scratch->hidden[0], HIDDEN, BINS, scratch->hidden[1], HIDDEN);
    ph_dense8(isa, &layers[2], scratch->hidden[1], HIDDEN, BINS, scratch->hidden[0], HIDDEN);
    ph_dense16(isa, &layers[head], scratch->hidden[0], HIDDEN, BINS, scratch->scores, scores);
    /* A softmax of two is the sigmoid of their difference. */
    const int16_t *score = scratch->scores;
    for (int32_t bin = 0; bin < BINS; bin++, score += scores)
        mask_q15[bin] = scores == 2 ? ph_sat16(score[1] - score[0]) : score[0];
    ph_sigmoid(isa, mask_q15, BINS);
    return PH_OK;
}
