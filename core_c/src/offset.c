#include "offset.h"

#include "arith.h"
#include "samples.h"

static int is_plain_offset(const int32_t *samples, int32_t mean)
{
    int is_near = 1;
    for (int n = 0; n < 2 * PH_OFFSET_GROUP; n += 2)
        is_near &= ph_abs((samples[n] >> 1) - (mean >> 1)) < ph_abs(mean) >> 2;
    return is_near;
}

/* The offset stays within 2^27, so neither a step towards the mean nor a sample less it can overflow. */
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
        if (!groups && !is_plain_offset(samples, mean))
            groups = PH_OFFSET_HEAD_START_GROUPS;
        groups = ph_min(groups + 1, PH_OFFSET_MAX_GROUPS);
        const int32_t way = ph_clamp(mean, -PH_OFFSET_LIMIT, PH_OFFSET_LIMIT) - offset;
        offset += ph_shr_round(2 * way, ph_bit_length((uint32_t)groups));
        for (int n = 0; n < 2 * PH_OFFSET_GROUP; n += 2)
            samples[n] = ph_clip_sample(samples[n] - offset);
    }
    state->offset = offset;
    state->groups = groups;
}
