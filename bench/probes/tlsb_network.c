#include "probe.h"
#include "tlsb.h"

/* As in tlsb_features.c. Blocks are full from the eleventh hop on. */
const probe_shape probe = {.hop = 2 * PH_LOCATOR_HOP, .channels = PH_LOCATOR_CHANNELS, .max_blocks = 12};
static ph_sensor sensor;
static ph_tlsb tlsb;
static ph_tlsb_scratch scratch;
static ph_isa isa;
static int32_t hops;

size_t probe_init(void)
{
    isa = ph_isa_detect();
    const ph_status status = ph_sensor_init(&sensor, isa, &ph_layout_ambix, PH_WINDOW_HAMMING);
    return status == PH_OK ? sizeof sensor + sizeof tlsb + sizeof scratch : 0;
}

void probe_block(const int16_t *interleaved)
{
    int16_t mask_q15[PH_SENSOR_BINS];
    ph_sensor_fill_s16(&sensor, interleaved, PH_LOCATOR_HOP);
    ph_sensor_analyse(&sensor);
    ph_tlsb_push(&tlsb, sensor.spectra, sensor.exponent);
    if (++hops < PH_TLSB_SIDE)
        return;
    probe_start();
    ph_tlsb_mask(isa, &tlsb, &ph_model_tlsb, hops & 1 ? PH_TLSB_SVM : PH_TLSB_SOFTMAX, &scratch, mask_q15);
    probe_stop("vector sensor: 484-512-512-512 network");
    probe_output(mask_q15, sizeof mask_q15);
}
