/* The whole enhancer with the guided method, for the device that the including file describes. */
#include "pyhearing.h"
#include "probe.h"

const probe_shape probe = {.hop = PH_GUIDED_HOP, .channels = 2};
static int64_t memory[PH_ENHANCER_GUIDED_BYTES / 8];
static ph_enhancer *enhancer;

size_t probe_init(void)
{
    const ph_enhancer_config config = {.method = &ph_method_guided,
                                       .model = &ph_model_guided,
                                       .tracker = TRACKER,
                                       .tracker_model = TRACKER_MODEL,
                                       .spacing_um = SPACING_UM,
                                       .look_cdeg = PH_LOOK_AUTO,
                                       .attenuation_cdb = PH_DEFAULT_ATTENUATION_CDB};
    return ph_enhancer_init(memory, sizeof memory, &config, &enhancer) == PH_OK ? ph_enhancer_size(&config)
                                                                                : 0;
}

void probe_block(const int16_t *interleaved)
{
    int16_t output[PH_GUIDED_HOP];
    probe_start();
    ph_enhancer_process_hop_s16(enhancer, interleaved, output);
    probe_stop(ROW);
    probe_output(output, sizeof output);
}
