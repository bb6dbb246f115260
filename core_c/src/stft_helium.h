/* The loops of stft.c in Helium. Predicates cover the last words. */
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

PH_INLINE int32_t tuned_overlap_add(const int32_t *frame, const int32_t *window_q30, int32_t count,
                                    int32_t shift, int32_t *sum)
{
    const int32x4_t limit = vdupq_n_s32(shift < 0 ? INT32_MAX : PH_STFT_FRAME_LIMIT >> shift);
    for (int32_t left = count; left > 0; left -= 4, frame += 4, window_q30 += 4, sum += 4) {
        const mve_pred16_t live = vctp32q((uint32_t)left);
        const int32x4_t clipped = vmaxq_s32(vminq_s32(vldrwq_z_s32(frame, live), limit), vnegq_s32(limit));
        const int32x4_t samples = vrshlq_n_s32(clipped, shift);
        const int32x4_t weighted = vqrdmulhq_s32(vaddq_s32(samples, samples), vldrwq_z_s32(window_q30, live));
        vstrwq_p_s32(sum, vaddq_s32(vldrwq_z_s32(sum, live), weighted), live);
    }
    return count;
}

PH_INLINE int32_t tuned_drain(int32_t *sum, int32_t count, int32_t *out)
{
    const int32x4_t limit = vdupq_n_s32(PH_SAMPLE_LIMIT);
    for (int32_t left = count; left > 0; left -= 4, sum += 4, out += 4) {
        const mve_pred16_t live = vctp32q((uint32_t)left);
        vstrwq_p_s32(out, vmaxq_s32(vminq_s32(vldrwq_z_s32(sum, live), limit), vnegq_s32(limit)), live);
        vstrwq_p_s32(sum, vdupq_n_s32(0), live);
    }
    return count;
}

#endif
