/* Cross-correlation of int16 signals over a run of lags. */
#ifndef PH_CORRELATION_H
#define PH_CORRELATION_H

#include "isa.h"

/* sums[lag] = sum of x[n] * y[n + lag] over n < count, so `y` holds count + lags - 1 samples.
 * Exact for any input: 2^31 products of 2^30 fit the 64-bit sums. */
void ph_correlate(ph_isa isa, const int16_t *x, const int16_t *y, int32_t count, int32_t lags, int64_t *sums);

#endif
