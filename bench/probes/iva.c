#include "pyhearing.h"
#include "probe.h"

const probe_shape probe = {.hop = PH_IVA_HOP, .channels = 2};
static int64_t memory[PH_ENHANCER_IVA_BYTES / 8];
static ph_enhancer *enhancer;

size_t probe_init(void)
{
    const ph_enhancer_config config = {.method = &ph_method_iva,
                                       .tracker = &ph_tracker_steered,
                                       .tracker_model = &ph_model_steered,
                                       .spacing_um = 130000,
                                       .look_cdeg = PH_LOOK_AUTO,
                                       .attenuation_cdb = PH_DEFAULT_ATTENUATION_CDB};
    return ph_enhancer_init(memory, sizeof memory, &config, &enhancer) == PH_OK ? ph_enhancer_size(&config) : 0;
}

void probe_block(const int16_t *interleaved)
{
    static int16_t output[PH_IVA_HOP];
    const int64_t adapted_hops = ph_enhancer_get_status(enhancer).adapted_hops;
    probe_start();
    ph_enhancer_process_hop_s16(enhancer, interleaved, output);
    probe_stop(ph_enhancer_get_status(enhancer).adapted_hops > adapted_hops ? "iva, adapting" : "iva, resting");
    probe_output(output, sizeof output);
}
