/* Two products an instruction, and three lags a pass so that they share their loads. */
#ifndef PH_CORRELATION_DSP_H
#define PH_CORRELATION_DSP_H

#include "isa.h"

/* A pair of samples may straddle two words. Firmware that traps such loads gets each sample by itself. */
#ifdef __ARM_FEATURE_UNALIGNED
#define BEHIND(to, from) "ldr %[" #to "], [%[" #from "], #-2]\n\t"
#define NEXT(to, from) "ldr %[" #to "], [%[" #from "]], #4\n\t"
#define SPARE
#else
#define HALVES(to, from, low, high)                                                                       \
    "ldrh %[" #to "], [%[" #from "], #" #low "]\n\tldrh r12, [%[" #from "], #" #high "]\n\t"              \
    "pkhbt %[" #to "], %[" #to "], r12, lsl #16\n\t"
#define BEHIND(to, from) HALVES(to, from, -2, 0)
#define NEXT(to, from) HALVES(to, from, 0, 2) "add %[" #from "], #4\n\t"
#define SPARE , "r12"
#endif
#define SUM(to) "smlald %Q[" #to "], %R[" #to "], %[u], %[v]\n\t"
#define LOOP(step) "1:" step step step step "cmp %[x], %[end]\n\tbne 1b"

/* The third lag's word of `y` serves the first lag one step later. */
static __attribute__((noinline)) void three_lags(const int16_t *x, const int16_t *y, int32_t count,
                                                 int64_t *sums)
{
    int64_t a = 0, b = 0, c = 0;
    int32_t u, v;
    __asm__(NEXT(v, y) LOOP(NEXT(u, x) SUM(a) BEHIND(v, y) SUM(b) NEXT(v, y) SUM(c))
            : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [u] "=&r"(u), [v] "=&r"(v), [x] "+&r"(x), [y] "+&r"(y)
            : [end] "r"(x + count)
            : "cc", "memory" SPARE);
    sums[0] = a;
    sums[1] = b;
    sums[2] = c;
}

static int64_t one_lag(const int16_t *x, const int16_t *y, int32_t count)
{
    int64_t a = 0;
    int32_t u, v;
    __asm__(LOOP(NEXT(u, x) NEXT(v, y) SUM(a))
            : [a] "+&r"(a), [u] "=&r"(u), [v] "=&r"(v), [x] "+&r"(x), [y] "+&r"(y)
            : [end] "r"(x + count)
            : "cc", "memory" SPARE);
    return a;
}

PH_INLINE void correlate_eights(const int16_t *x, const int16_t *y, int32_t count, int32_t lags,
                                int64_t *sums)
{
    int32_t lag = 0;
    for (; lag + 3 <= lags; lag += 3)
        three_lags(x, y + lag, count, sums + lag);
    for (; lag < lags; lag++)
        sums[lag] = one_lag(x, y + lag, count);
}

#endif
