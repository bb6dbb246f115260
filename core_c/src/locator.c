#include "locator.h"

#include "arith.h"
#include "claim.h"
#include "intensity.h"
#include "layers.h"
#include "mixture.h"
#include "tone.h"

enum { BANDS = PH_INTENSITY_BANDS };

struct ph_locator {
    int64_t map[PH_DIRECTION_MAP_WORDS];
    const ph_model *model;
    ph_isa isa;
    ph_sensor sensor;
    ph_intensity intensity;
    ph_tone tone;
    union {
        struct {
            int8_t even[BANDS * PH_LOCATOR_HIDDEN], odd[BANDS * PH_LOCATOR_HIDDEN];
            int16_t outputs[BANDS * PH_LOCATOR_OUTPUTS];
        } network;
        ph_mixture_scratch mixture;
    } scratch;
};
PH_STATIC_ASSERT(locator_fits, sizeof(struct ph_locator) <= PH_LOCATOR_BYTES);
PH_STATIC_ASSERT(a_factor_for_each_vector, PH_LOCATOR_LIFT == PH_INTENSITY_VECTORS);

static const int32_t widths[PH_LOCATOR_LAYERS + 1] = {
    PH_INTENSITY_FEATURES, PH_LOCATOR_HIDDEN, PH_LOCATOR_HIDDEN, PH_LOCATOR_LAST_HIDDEN, PH_LOCATOR_OUTPUTS};

size_t ph_locator_size(const ph_locator_config *config)
{
    (void)config;
    return PH_LOCATOR_BYTES;
}

ph_status ph_locator_init(void *memory, size_t bytes, const ph_locator_config *config, ph_locator **out)
{
    if (out)
        *out = NULL;
    if (!config || !config->layout || !config->model || !out)
        return PH_ERROR_NULL;
    ph_status status = ph_claim(memory, bytes, PH_LOCATOR_BYTES);
    if (status != PH_OK)
        return status;
    if (!ph_model_is(config->model, "locator", PH_LOCATOR_LAYERS, 0))
        return PH_ERROR_MODEL;
    for (int32_t i = 0; i < PH_LOCATOR_LAYERS; i++)
        if (!ph_layer_is(&config->model->layers[i], widths[i], widths[i + 1]))
            return PH_ERROR_MODEL;

    ph_locator *locator = memory;
    locator->model = config->model;
    locator->isa = ph_isa_detect();
    status = ph_sensor_init(&locator->sensor, locator->isa, config->layout, PH_WINDOW_HANN);
    if (status == PH_OK)
        *out = locator;
    return status;
}

/* Returns the vote's evidence. A factor times a vector is within 2^29, so the sum of thirteen, quartered,
 * fits 32 bits. A weight is below 2^16 * 2^25 / 2^12. */
PH_INLINE int32_t vote(int64_t *map, const ph_intensity_band *band, const int16_t *outputs)
{
    const int16_t(*v)[3] = band->vectors;
    /* A dead pressure channel leaves nothing but the network's biases. */
    if (!(v[PH_INTENSITY_WHOLE][0] | v[PH_INTENSITY_WHOLE][1] | v[PH_INTENSITY_WHOLE][2]))
        return 0;
    int64_t x = 0, y = 0, z = outputs[PH_LOCATOR_LIFT] * (1 << (PH_INTENSITY_VECTOR_BITS - 2));
    for (int32_t i = 0; i < PH_INTENSITY_CANDIDATES; i++) {
        x += ph_wide(outputs[i], v[i][0]);
        y += ph_wide(outputs[i], v[i][1]);
        z += ph_wide(outputs[i], v[i][2]);
    }
    const int32_t direction[3] = {ph_take(x, 2), ph_take(y, 2), ph_take(z, 2)};
    const int32_t evidence_q16 = (outputs[PH_LOCATOR_WEIGHT] * outputs[PH_LOCATOR_WEIGHT] >> 14) + 1;
    const int32_t loudness = ph_exp2(band->level * PH_LOCATOR_LOUDNESS_Q8 - PH_LOCATOR_LOUDNESS_OFFSET_Q16);
    ph_direction_map_vote(map, direction, ph_mul(evidence_q16, loudness, 12) + 1);

    map[PH_DIRECTION_MAP_GAIN_WEIGHT] += outputs[PH_LOCATOR_GAIN_WEIGHT];
    for (int32_t axis = 0; axis < 3; axis++)
        map[PH_DIRECTION_MAP_GAINS + axis] += outputs[PH_INTENSITY_POWER] * v[PH_INTENSITY_POWER][axis] +
                                              outputs[PH_INTENSITY_FLOW] * v[PH_INTENSITY_FLOW][axis];
    return evidence_q16;
}

static void take_hop(ph_locator *locator)
{
    ph_sensor *sensor = &locator->sensor;
    int8_t *even = locator->scratch.network.even, *odd = locator->scratch.network.odd;
    int16_t *outputs = locator->scratch.network.outputs;
    if (!ph_sensor_analyse(sensor) ||
        !ph_intensity_analyse(&locator->intensity, sensor->spectra, sensor->exponent, even))
        return;
    const ph_layer *layers = locator->model->layers;
    const ph_isa isa = locator->isa;
    ph_dense8(isa, &layers[0], even, widths[0], BANDS, odd, widths[1]);
    ph_dense8(isa, &layers[1], odd, widths[1], BANDS, even, widths[2]);
    ph_dense8(isa, &layers[2], even, widths[2], BANDS, odd, widths[3]);
    ph_dense16(isa, &layers[3], odd, widths[3], BANDS, outputs, widths[4]);
    ph_tone_listen(&locator->tone, locator->intensity.bands);
    int32_t evidence_q16 = 0;
    for (int32_t i = 0; i < BANDS; i++, outputs += PH_LOCATOR_OUTPUTS) {
        ph_sigmoid(PH_ISA_PLAIN, outputs + PH_LOCATOR_WEIGHT, 2);
        if (ph_tone_covers(&locator->tone, locator->intensity.bands, i))
            outputs[PH_LOCATOR_WEIGHT] = (int16_t)ph_min(outputs[PH_LOCATOR_WEIGHT], PH_TONE_MAX_WEIGHT_Q15);
        evidence_q16 += vote(locator->map, &locator->intensity.bands[i], outputs);
    }
    const int32_t counted_q16 = ph_direction_map_end_frame(locator->map, evidence_q16);
    const int32_t void_q16 = ph_tone_void_evidence(&locator->tone, counted_q16);
    int64_t *total_q16 = &locator->map[PH_DIRECTION_MAP_EVIDENCE];
    *total_q16 = *total_q16 > void_q16 ? *total_q16 - void_q16 : 0;
}

void ph_locator_process_s16(ph_locator *locator, const int16_t *samples, size_t frames)
{
    for (size_t done = 0; done < frames; take_hop(locator))
        done += ph_sensor_fill_s16(&locator->sensor, samples + done * PH_LOCATOR_CHANNELS, frames - done);
}

void ph_locator_process_s32(ph_locator *locator, const int32_t *samples, size_t frames)
{
    for (size_t done = 0; done < frames; take_hop(locator))
        done += ph_sensor_fill_s32(&locator->sensor, samples + done * PH_LOCATOR_CHANNELS, frames - done);
}

int32_t ph_locator_talkers(ph_locator *locator, int32_t wanted, ph_talker *talkers)
{
    if (wanted < 0 || wanted > PH_LOCATOR_MAX_TALKERS)
        return PH_ERROR_SETTING;
    return ph_mixture_fit(locator->map, wanted, &locator->scratch.mixture, talkers);
}

void ph_locator_forget(ph_locator *locator, int32_t halvings)
{
    ph_direction_map_forget(locator->map, ph_clamp(halvings, 0, PH_LOCATOR_FORGET_ALL));
}

int32_t ph_locator_delay(const ph_locator *locator)
{
    (void)locator;
    return PH_LOCATOR_HOP - 1;
}

int64_t *ph_locator_map(ph_locator *locator) { return locator->map; }
