/* The window loops of stft.c in Helium. Predicates cover the last words. */
#ifndef PH_STFT_HELIUM_H
#define PH_STFT_HELIUM_H

#include <arm_mve.h>

#include "stft.h"

PH_INLINE int32_t tuned_window(const int32_t *in, const int32_t *window_q30, int32_t count, int32_t shift,
                               int32_t *out)
{
    for (int32_t left = count; left > 0; left -= 4, in += 4, window_q30 += 4, out += 4) {
        const mve_pred16_t live = vctp32q((uint32_t)left);
        const int32x4_t raised = vshlq_r_s32(vldrwq_z_s32(in, live), shift);
        vstrwq_p_s32(out, vmulhq_s32(raised, vldrwq_z_s32(window_q30, live)), live);
    }
    return count;
}

/* Only frames that are shifted down: all but the loudest. */
PH_INLINE int32_t tuned_overlap_add(const int32_t *frame, const int32_t *window_q30, int32_t count,
                                    int32_t shift, int32_t *sum)
{
    for (int32_t left = count; left > 0; left -= 4, frame += 4, window_q30 += 4, sum += 4) {
        const mve_pred16_t live = vctp32q((uint32_t)left);
        const int32x4_t samples = vrshlq_n_s32(vldrwq_z_s32(frame, live), shift);
        const int32x4_t weighted = vqrdmulhq_s32(vaddq_s32(samples, samples), vldrwq_z_s32(window_q30, live));
        vstrwq_p_s32(sum, vaddq_s32(vldrwq_z_s32(sum, live), weighted), live);
    }
    return count;
}

#endif
