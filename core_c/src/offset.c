#include "offset.h"

#include "arith.h"
#include "pyhearing.h"

#define MAX_GROUPS ((1 << PH_OFFSET_LAST_SHIFT) - (1 << PH_OFFSET_FIRST_SHIFT))

void ph_offset_remove(ph_offset *state, int32_t *samples, int32_t frames)
{
    int32_t offset = state->offset, groups = state->groups;
    for (; frames; frames -= PH_OFFSET_GROUP, samples += 2 * PH_OFFSET_GROUP) {
        int32_t mean = 0, any = 0;
        for (int n = 0; n < 2 * PH_OFFSET_GROUP; n += 2) {
            any |= samples[n];
            mean += samples[n] >> 3;
        }
        if (!any) {
            offset = groups = 0;
            continue;
        }
        for (int n = 0; n < 2 * PH_OFFSET_GROUP; n += 2)
            samples[n] = ph_clamp(samples[n] - offset, -PH_SAMPLE_LIMIT, PH_SAMPLE_LIMIT);
        const int32_t shift = ph_bit_length((uint32_t)groups + (1u << PH_OFFSET_FIRST_SHIFT)) - 1;
        offset += ph_shr_round(ph_clamp(mean, -PH_OFFSET_LIMIT, PH_OFFSET_LIMIT) - offset, shift);
        groups = ph_min(groups + 1, MAX_GROUPS);
    }
    state->offset = offset;
    state->groups = groups;
}
