/* Removes a microphone's DC offset, slowly enough to leave the phase of speech alone. */
#ifndef PH_OFFSET_H
#define PH_OFFSET_H

#include <stdint.h>

#define PH_OFFSET_GROUP 8
/* The estimate is about the mean so far, until it spans 1 s. Sound that does not start as a plain offset,
 * which would click, is taken to follow 64 ms without one. */
#define PH_OFFSET_HEAD_START_GROUPS 128
#define PH_OFFSET_MAX_GROUPS 2048
#define PH_OFFSET_LIMIT ((1 << 27) - 1)

/* All zero at start-up. */
typedef struct {
    int32_t offset, groups;
} ph_offset;

/* One channel of interleaved pairs, in place, within PH_SAMPLE_LIMIT; `frames` is a multiple of the group.
 * Digital silence stays silent, and starts the estimate afresh. */
void ph_offset_remove(ph_offset *state, int32_t *samples, int32_t frames);

#endif
