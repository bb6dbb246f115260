/* Eight products an instruction. Lags that are eight apart share each load of `y`, one turn apart. */
#ifndef PH_CORRELATION_HELIUM_H
#define PH_CORRELATION_HELIUM_H

#include <arm_mve.h>

#include "isa.h"

/* The first `run` lags, and for the first `paired` of them also the lag eight on. Five sums fit the
 * registers. */
PH_INLINE void correlate_run(const int16_t *x, const int16_t *y, int32_t count, int run, int paired,
                             int64_t *sums)
{
    int64_t near[4] = {0}, far[2] = {0};
    int16x8_t carried[2];
    for (int lag = 0; lag < paired; lag++)
        carried[lag] = vldrhq_s16(y + lag);
    if (count < 8)
        __builtin_unreachable();
#pragma GCC unroll 8
    for (uint32_t left = (uint32_t)count / 8; left; left--, x += 8, y += 8) {
        const int16x8_t samples = vldrhq_s16(x);
        for (int lag = 0; lag < run; lag++)
            near[lag] = vmlaldavaq_s16(near[lag], samples, lag < paired ? carried[lag] : vldrhq_s16(y + lag));
        for (int lag = 0; lag < paired; lag++) {
            carried[lag] = vldrhq_s16(y + lag + 8);
            far[lag] = vmlaldavaq_s16(far[lag], samples, carried[lag]);
        }
    }
    for (int lag = 0; lag < run; lag++)
        sums[lag] = near[lag];
    for (int lag = 0; lag < paired; lag++)
        sums[lag + 8] = far[lag];
}

#define DEFINE_RUN(name, run, paired)                                                                     \
    static __attribute__((noinline)) int name(const int16_t *x, const int16_t *y, int32_t count,          \
                                              int64_t *sums)                                              \
    {                                                                                                     \
        correlate_run(x, y, count, run, paired, sums);                                                    \
        return run;                                                                                       \
    }
DEFINE_RUN(two_pairs, 2, 2)
DEFINE_RUN(pair_and_three, 4, 1)
DEFINE_RUN(pair, 1, 1)
DEFINE_RUN(single, 1, 0)

PH_INLINE void correlate_eights(const int16_t *x, const int16_t *y, int32_t count, int32_t lags,
                                int64_t *sums)
{
    for (; lags > 0; lags -= 16, y += 16, sums += 16)
        for (int32_t lag = 0; lag < 8 && lag < lags;) {
            const int32_t pairs = lags - 8 - lag;
            if (pairs >= 2 && lag <= 6)
                lag += two_pairs(x, y + lag, count, sums + lag);
            else if (pairs >= 1 && lag <= 4)
                lag += pair_and_three(x, y + lag, count, sums + lag);
            else
                lag += (pairs >= 1 ? pair : single)(x, y + lag, count, sums + lag);
        }
}

#endif
