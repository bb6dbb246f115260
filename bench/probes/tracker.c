#include "probe.h"
#include "pyhearing.h"

#define METHODS 4

const probe_shape probe = {.hop = PH_TRACKER_STEP, .channels = 2};
static const char *const rows[METHODS] = {"tracker, steered", "tracker, paper", "tracker, gcc", "tracker, phat"};
static const ph_tracker_config configs[METHODS] = {{&ph_tracker_steered, &ph_model_steered, 130000},
                                                   {&ph_tracker_paper, &ph_model_paper, 130000},
                                                   {&ph_tracker_gcc, NULL, 160000},
                                                   {&ph_tracker_phat, NULL, 130000}};
static uint64_t memory[METHODS][PH_TRACKER_BYTES / 8];
static ph_tracker *trackers[METHODS];

size_t probe_init(void)
{
    for (int index = 0; index < METHODS; index++)
        if (ph_tracker_init(memory[index], sizeof memory[index], &configs[index], &trackers[index]) != PH_OK)
            return 0;
    return PH_TRACKER_BYTES;
}

void probe_block(const int16_t *interleaved)
{
    for (int index = 0; index < METHODS; index++) {
        probe_start();
        ph_tracker_process_s16(trackers[index], interleaved, PH_TRACKER_STEP);
        probe_stop(rows[index]);
        const ph_direction direction = ph_tracker_direction(trackers[index]);
        probe_output(&direction, sizeof direction);
    }
}
