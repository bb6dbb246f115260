/* Firmware that enhances a pair of microphones: static state, and a double buffer one hop long. */
#include "audio.h"
#include "pyhearing.h"

#define HOP PH_GUIDED_HOP

/* Only what this names is linked. */
static const ph_enhancer_config config = {
    .method = &ph_method_guided,
    .model = &ph_model_guided,
    .tracker = &ph_tracker_steered,
    .tracker_model = &ph_model_steered,
    .spacing_um = 130000,
    .look_cdeg = PH_LOOK_AUTO,
    .attenuation_cdb = PH_DEFAULT_ATTENUATION_CDB,
};

static int64_t memory[(PH_ENHANCER_GUIDED_BYTES + 7) / 8];
static int16_t microphones[2][2 * HOP], speaker[2][HOP];
static volatile uint32_t blocks_captured;

static void on_block(void) { blocks_captured++; }

int main(void)
{
    ph_enhancer *enhancer;
    if (ph_enhancer_init(memory, sizeof memory, &config, &enhancer) != PH_OK)
        return 1;
    if (!audio_start(microphones[0], speaker[0], HOP, on_block))
        return 1;

    /* The engine is in the other half meanwhile, so each hop has one hop's time. */
    uint32_t blocks_done = 0;
    while (audio_sleep())
        for (; blocks_done != blocks_captured; blocks_done++)
            ph_enhancer_process_hop_s16(enhancer, microphones[blocks_done % 2], speaker[blocks_done % 2]);
    return 0;
}
