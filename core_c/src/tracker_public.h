#ifndef PH_TRACKER_PUBLIC_H
#define PH_TRACKER_PUBLIC_H

#include "pyhearing.h"

/* ---- Direction tracker: where the talker is, from two microphones ----
 *
 *     static uint64_t memory[PH_TRACKER_STEERED_BYTES / 8];
 *     const ph_tracker_config config = {&ph_tracker_steered, &ph_model_steered, 130000};
 *     ph_tracker *tracker;
 *     if (ph_tracker_init(memory, sizeof memory, &config, &tracker) != PH_OK) ...
 *     ph_tracker_process_s16(tracker, block, frames);
 *     ph_direction now = ph_tracker_direction(tracker);
 */

/* There is an estimate for every PH_TRACKER_HOP frames. Its work is done in steps, PH_TRACKER_STEP apart. */
#define PH_TRACKER_HOP 320
#define PH_TRACKER_STEP 40
#define PH_NO_ANGLE (-1)
#define PH_FULL_CONFIDENCE_Q15 32767

#define PH_TRACKER_STEERED_BYTES 17408
#define PH_TRACKER_PAPER_BYTES 4992
#define PH_TRACKER_GCC_BYTES PH_TRACKER_PAPER_BYTES
#define PH_TRACKER_PHAT_BYTES 14336
/* Enough for any method. */
#define PH_TRACKER_BYTES PH_TRACKER_STEERED_BYTES

typedef struct {
    /* Hundredths of a degree, from 0 (the first channel hears it first) to 18000. It is held through pauses,
     * and is PH_NO_ANGLE until someone has spoken. */
    int32_t angle_cdeg;
    int32_t speech;         /* 1 if the latest hop held speech, or else 0 */
    int32_t confidence_q15; /* 0 with no angle, in digital silence, and while a microphone is dead */
} ph_direction;

typedef struct ph_tracker ph_tracker;
typedef struct ph_tracker_method ph_tracker_method;

/* A continuous angle that holds in noise, crowds and reverberation. The one to use. */
extern const ph_tracker_method ph_tracker_steered;
/* Seven directions, by the 13-8-7 network of Reddy et al. */
extern const ph_tracker_method ph_tracker_paper;
/* The peak of the cross-correlation, plain or whitened. These take no model. */
extern const ph_tracker_method ph_tracker_gcc, ph_tracker_phat;

/* The shipped models. That for `steered` suits any spacing. */
extern const ph_model ph_model_steered, ph_model_paper;

typedef struct {
    const ph_tracker_method *method;
    const ph_model *model;
    int32_t spacing_um; /* PH_MIN_SPACING_UM to PH_MAX_SPACING_UM; angles are coarse under 30000 */
} ph_tracker_config;

/* The method's PH_TRACKER_*_BYTES, or 0 for a null pointer. */
size_t ph_tracker_size(const ph_tracker_config *config);

/* Also resets. The model must outlive the tracker, and the memory must not move. */
ph_status ph_tracker_init(void *memory, size_t bytes, const ph_tracker_config *config, ph_tracker **out);

/* Any number of interleaved pairs. The estimates do not depend on how the stream is cut into calls. */
void ph_tracker_process_s16(ph_tracker *tracker, const int16_t *samples, size_t frames);
void ph_tracker_process_s32(ph_tracker *tracker, const int32_t *samples, size_t frames);

/* While on, every other hop is passed over: half the cost, and half as quick to follow. */
void ph_tracker_set_economy(ph_tracker *tracker, int32_t on);

/* The latest estimate. */
ph_direction ph_tracker_direction(const ph_tracker *tracker);

/* Frames from the end of a hop until its estimate can be read. */
int32_t ph_tracker_delay(const ph_tracker *tracker);

#endif
