/* Cross-correlation of int16 signals over a run of lags, and its sums as coefficients. */
#ifndef PH_CORRELATION_H
#define PH_CORRELATION_H

#include "arith.h"

#define PH_COEFFICIENT_BITS 28

/* sums[lag] = sum of x[n] * y[n + lag] over n < count, so `y` holds count + lags - 1 samples.
 * Exact for any input: 2^31 products of 2^30 fit the 64-bit sums. */
void ph_correlate(ph_isa isa, const int16_t *x, const int16_t *y, int32_t count, int32_t lags, int64_t *sums);

/* sum / 2^log2_norm with PH_COEFFICIENT_BITS, for a sum that is no larger than that norm. Its mantissa is
 * then under 2^29. */
static inline int32_t ph_coefficient(int64_t sum, int32_t log2_norm_q16)
{
    const int32_t mantissa = ph_scale64(sum, PH_COEFFICIENT_BITS - (log2_norm_q16 >> 16));
    return ph_mul(mantissa, ph_exp2((30 << 16) - (log2_norm_q16 & 0xFFFF)), 30);
}

#endif
