#include "pyhearing.h"
#include "probe.h"

/* The probes' 16 kHz audio, every second frame of it. Talkers are counted about once a second. */
#define HOPS_PER_ANSWER (PH_LOCATOR_RATE_HZ / PH_LOCATOR_HOP)

const probe_shape probe = {.hop = 2 * PH_LOCATOR_HOP, .channels = PH_LOCATOR_CHANNELS};
static uint64_t memory[PH_LOCATOR_BYTES / 8];
static ph_locator *locator;
static int32_t hops;

size_t probe_init(void)
{
    const ph_locator_config config = {&ph_layout_ambix, &ph_model_locator};
    return ph_locator_init(memory, sizeof memory, &config, &locator) == PH_OK ? sizeof memory : 0;
}

void probe_block(const int16_t *interleaved)
{
    static int16_t hop[PH_LOCATOR_HOP * PH_LOCATOR_CHANNELS];
    ph_talker talkers[PH_LOCATOR_MAX_TALKERS];
    int32_t found = 0;
    for (int i = 0; i < PH_LOCATOR_HOP * PH_LOCATOR_CHANNELS; i++)
        hop[i] = interleaved[2 * i - i % PH_LOCATOR_CHANNELS];

    probe_start();
    ph_locator_process_s16(locator, hop, PH_LOCATOR_HOP);
    if (++hops % HOPS_PER_ANSWER == 0)
        found = ph_locator_talkers(locator, PH_LOCATOR_COUNT, talkers);
    probe_stop("locator, one answer a second");
    probe_output(talkers, (size_t)found * sizeof *talkers);
    if (found)
        probe_output(talkers, (size_t)ph_locator_talkers(locator, 3, talkers) * sizeof *talkers);
}
