/* Gathers the stream into hops, mends what the monitor finds, and runs a method's steps on each hop at
 * fixed places in the next. */
#ifndef PH_TRACKER_H
#define PH_TRACKER_H

#include "isa.h"
#include "pyhearing.h"

/* The method's state starts this far into the memory. */
#define PH_TRACKER_HEAD_BYTES (8 * PH_TRACKER_HOP + 160)

struct ph_tracker_method {
    size_t bytes; /* head included */
    int32_t steps;
    /* `state` is zeroed. */
    ph_status (*init)(void *state, const ph_tracker_config *config, ph_isa isa);
    /* Only step 0 may read `hop` (channel after channel), and only the last may change `direction`. */
    void (*step)(void *state, int32_t step, const int32_t *hop, ph_direction *direction);
};

/* As ph_tracker_process_*, but each estimate is also written to `log`, if that is not null. It needs room for
 * frames / PH_TRACKER_HOP + 1. Returns their number. */
size_t ph_tracker_log_s16(ph_tracker *tracker, const int16_t *samples, size_t frames, ph_direction *log);
size_t ph_tracker_log_s32(ph_tracker *tracker, const int32_t *samples, size_t frames, ph_direction *log);

/* For a caller that watches the microphones itself: takes the pairs as they are. Returns the estimate. */
ph_direction ph_tracker_follow(ph_tracker *tracker, const int32_t *samples, size_t frames);

#endif
