#include "correlation.h"

#include "tuned.h"

/* A tuned path sums the first samples, a multiple of eight. Plain C adds the rest. */
#if PH_TUNED_DSP
#include "correlation_dsp.h"
#elif PH_TUNED_HELIUM
#include "correlation_helium.h"
#elif PH_TUNED_NEON
#include "correlation_neon.h"
#elif PH_X86
#include "correlation_avx2.h"
#else
#define correlate_eights(x, y, count, lags, sums)
#endif

void ph_correlate(ph_isa isa, const int16_t *x, const int16_t *y, int32_t count, int32_t lags, int64_t *sums)
{
    const int32_t done = (PH_TUNED_ARM || PH_X86) && isa >= PH_ISA_VECTOR ? count & ~7 : 0;
    if (done) {
        correlate_eights(x, y, done, lags, sums);
        if (done == count)
            return;
    }
    for (int32_t lag = 0; lag < lags; lag++) {
        int64_t sum = done ? sums[lag] : 0;
        for (int32_t n = done; n < count; n++)
            sum += (int32_t)x[n] * y[n + lag];
        sums[lag] = sum;
    }
}
