#include "correlation.h"

#include "arith.h"

PH_INLINE void correlate_body(const int16_t *x, const int16_t *y, int32_t count, int32_t lags, int64_t *sums)
{
    for (int32_t lag = 0; lag < lags; lag++) {
        int64_t sum = 0;
        for (int32_t n = 0; n < count; n++)
            sum += (int32_t)x[n] * y[n + lag];
        sums[lag] = sum;
    }
}
PH_VECTORISED(correlate, (const int16_t *x, const int16_t *y, int32_t count, int32_t lags, int64_t *sums),
              (x, y, count, lags, sums))

void ph_correlate(ph_isa isa, const int16_t *x, const int16_t *y, int32_t count, int32_t lags, int64_t *sums)
{
    correlate(isa, x, y, count, lags, sums);
}
