/* From either public sample format to the core's: int32, within PH_SAMPLE_LIMIT. */
#ifndef PH_SAMPLES_H
#define PH_SAMPLES_H

#include "arith.h"
#include "pyhearing.h"

#define PH_INT16_SHIFT (PH_SAMPLE_BITS - 15)

PH_INLINE int32_t ph_clip_sample(int32_t x) { return ph_clamp(x, -PH_SAMPLE_LIMIT, PH_SAMPLE_LIMIT); }

/* `is_s16` is a constant wherever speed counts, so each format gets a loop of its own. */
PH_INLINE int32_t ph_sample_at(const void *samples, int is_s16, size_t index)
{
    return is_s16 ? ph_shl(((const int16_t *)samples)[index], PH_INT16_SHIFT)
                  : ph_clip_sample(((const int32_t *)samples)[index]);
}

/* `count` samples, from index `first` on. */
void ph_take_samples(ph_isa isa, const void *samples, int is_s16, size_t first, int32_t count, int32_t *out);

#endif
