#include "isdr.h"
#include "probe.h"
#include "tlsb.h"

/* A hop at 8 kHz lasts as long as two of the probes' 16 kHz audio, of which it takes the first. */
const probe_shape probe = {.hop = 2 * PH_LOCATOR_HOP, .channels = PH_LOCATOR_CHANNELS};
static ph_sensor sensor;
static ph_tlsb tlsb;
static int16_t ratios[3 * PH_SENSOR_BINS];

size_t probe_init(void)
{
    const ph_status status = ph_sensor_init(&sensor, ph_isa_detect(), &ph_layout_fuma, PH_WINDOW_HAMMING);
    return status == PH_OK ? sizeof sensor + sizeof tlsb + sizeof ratios : 0;
}

void probe_block(const int16_t *interleaved)
{
    probe_start();
    ph_sensor_fill_s16(&sensor, interleaved, PH_LOCATOR_HOP);
    ph_sensor_analyse(&sensor);
    ph_tlsb_push(&tlsb, sensor.spectra, sensor.exponent);
    ph_isdr(sensor.spectra, ratios);
    probe_stop("vector sensor: STFT, TLSB and ISDR");
    probe_output(tlsb.features, sizeof tlsb.features);
    probe_output(ratios, sizeof ratios);
}
