/* Widening products, added in pairs into 64-bit lanes. */
#ifndef PH_CORRELATION_NEON_H
#define PH_CORRELATION_NEON_H

#include <arm_neon.h>

#include "isa.h"

PH_INLINE void correlate_eights(const int16_t *x, const int16_t *y, int32_t count, int32_t lags,
                                int64_t *sums)
{
    for (int32_t lag = 0; lag < lags; lag++, y++) {
        int64x2_t low = vdupq_n_s64(0), high = low;
#pragma GCC unroll 4
        for (int32_t n = 0; n < count; n += 8) {
            const int16x8_t a = vld1q_s16(x + n), b = vld1q_s16(y + n);
            low = vpadalq_s32(low, vmull_s16(vget_low_s16(a), vget_low_s16(b)));
            high = vpadalq_s32(high, vmull_high_s16(a, b));
        }
        sums[lag] = vaddvq_s64(vaddq_s64(low, high));
    }
}

#endif
