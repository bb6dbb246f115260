#include "tracker.h"

#include "arith.h"
#include "claim.h"
#include "monitor.h"
#include "samples.h"

struct ph_tracker {
    const ph_tracker_method *method;
    int32_t filled;           /* frames in `hop` */
    int32_t step;             /* the next to run; 0 while waiting for the hop to fill */
    int32_t economy, skipped; /* `skipped`: the last hop was passed over */
    ph_direction direction;
    ph_monitor monitor;
    int32_t dead; /* a ph_fault */
    int32_t hop[2 * PH_TRACKER_HOP];
};

PH_STATIC_ASSERT(tracker_head_fits, sizeof(struct ph_tracker) <= PH_TRACKER_HEAD_BYTES);

static void *method_state(ph_tracker *tracker) { return (char *)tracker + PH_TRACKER_HEAD_BYTES; }

size_t ph_tracker_size(const ph_tracker_config *config)
{
    return config && config->method ? config->method->bytes : 0;
}

ph_status ph_tracker_init(void *memory, size_t bytes, const ph_tracker_config *config, ph_tracker **out)
{
    if (out)
        *out = NULL;
    if (!config || !config->method || !out)
        return PH_ERROR_NULL;
    if (config->spacing_um < PH_MIN_SPACING_UM || config->spacing_um > PH_MAX_SPACING_UM)
        return PH_ERROR_SETTING;
    ph_status status = ph_claim(memory, bytes, ph_tracker_size(config));
    if (status != PH_OK)
        return status;

    ph_tracker *tracker = memory;
    tracker->method = config->method;
    tracker->direction.angle_cdeg = PH_NO_ANGLE;
    status = config->method->init(method_state(tracker), config, ph_isa_detect());
    if (status == PH_OK)
        *out = tracker;
    return status;
}

/* Frames until the next step is due. */
static int32_t room(const ph_tracker *tracker)
{
    return (tracker->step ? tracker->step * PH_TRACKER_STEP : PH_TRACKER_HOP) - tracker->filled;
}

/* Shows the monitor each step's frames as they come, so that no call bears a whole hop's cost. */
static void watch_microphones(ph_tracker *tracker, int32_t filled_before)
{
    int32_t start = filled_before - filled_before % PH_TRACKER_STEP, pair[2 * PH_TRACKER_STEP];
    for (; start + PH_TRACKER_STEP <= tracker->filled; start += PH_TRACKER_STEP) {
        for (int32_t n = 0; n < PH_TRACKER_STEP; n++) {
            pair[2 * n] = tracker->hop[start + n];
            pair[2 * n + 1] = tracker->hop[PH_TRACKER_HOP + start + n];
        }
        ph_monitor_listen(&tracker->monitor, pair, PH_TRACKER_STEP);
    }
}

/* Turns an inverted microphone, and makes a dead one digitally silent, which every method knows. */
static void mend_hop(ph_tracker *tracker)
{
    const ph_monitor *monitor = &tracker->monitor;
    int32_t *second = tracker->hop + PH_TRACKER_HOP;
    for (int32_t n = 0; monitor->inverted && n < PH_TRACKER_HOP; n++)
        second[n] = -second[n];
    const int32_t was_dead = tracker->dead;
    tracker->dead = ph_monitor_directionless(monitor, was_dead);
    if (!tracker->dead)
        return;
    int32_t *dead = tracker->dead == PH_FAULT_FIRST_DEAD ? tracker->hop : second;
    /* Unlike a cut wire, hiss takes a while to show, and has led the method astray meanwhile. */
    if (!was_dead && (dead[PH_TRACKER_HOP - 2] | dead[PH_TRACKER_HOP - 1])) {
        tracker->direction.angle_cdeg = PH_NO_ANGLE;
        tracker->direction.confidence_q15 = 0;
    }
    for (int32_t n = 0; n < PH_TRACKER_HOP; n++)
        dead[n] = 0;
}

/* Runs the step that is due. Returns 1 if it finished an estimate. */
static int run_step(ph_tracker *tracker)
{
    if (!tracker->step) {
        tracker->filled = 0;
        tracker->skipped = tracker->economy && !tracker->skipped;
        if (tracker->skipped)
            return 0;
    }
    tracker->method->step(method_state(tracker), tracker->step, tracker->hop, &tracker->direction);
    tracker->step = tracker->step + 1 < tracker->method->steps ? tracker->step + 1 : 0;
    return !tracker->step;
}

PH_INLINE size_t feed(ph_tracker *tracker, const void *samples, int is_s16, size_t frames, int watches,
                      ph_direction *log)
{
    size_t estimates = 0;
    for (size_t done = 0; done < frames;) {
        const size_t due = (size_t)room(tracker), count = frames - done < due ? frames - done : due;
        int32_t *to = tracker->hop + tracker->filled;
        for (size_t n = 0; n < count; n++) {
            to[n] = ph_sample_at(samples, is_s16, 2 * (done + n));
            to[n + PH_TRACKER_HOP] = ph_sample_at(samples, is_s16, 2 * (done + n) + 1);
        }
        tracker->filled += (int32_t)count;
        done += count;
        if (watches)
            watch_microphones(tracker, tracker->filled - (int32_t)count);
        if (watches && tracker->filled == PH_TRACKER_HOP)
            mend_hop(tracker);
        if (count == due && run_step(tracker) && log)
            log[estimates++] = tracker->direction;
    }
    return estimates;
}

size_t ph_tracker_log_s16(ph_tracker *tracker, const int16_t *samples, size_t frames, ph_direction *log)
{
    return feed(tracker, samples, 1, frames, 1, log);
}

size_t ph_tracker_log_s32(ph_tracker *tracker, const int32_t *samples, size_t frames, ph_direction *log)
{
    return feed(tracker, samples, 0, frames, 1, log);
}

ph_direction ph_tracker_follow(ph_tracker *tracker, const int32_t *samples, size_t frames)
{
    feed(tracker, samples, 0, frames, 0, NULL);
    return tracker->direction;
}

void ph_tracker_process_s16(ph_tracker *tracker, const int16_t *samples, size_t frames)
{
    ph_tracker_log_s16(tracker, samples, frames, NULL);
}

void ph_tracker_process_s32(ph_tracker *tracker, const int32_t *samples, size_t frames)
{
    ph_tracker_log_s32(tracker, samples, frames, NULL);
}

void ph_tracker_set_economy(ph_tracker *tracker, int32_t on) { tracker->economy = on; }

ph_direction ph_tracker_direction(const ph_tracker *tracker) { return tracker->direction; }

int32_t ph_tracker_delay(const ph_tracker *tracker) { return (tracker->method->steps - 1) * PH_TRACKER_STEP; }
