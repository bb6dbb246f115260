/* Arithmetic on the bins of `guided_types.h`. */
#ifndef PH_GUIDED_BINS_H
#define PH_GUIDED_BINS_H

#include "arith.h"
#include "guided_types.h"

/* One instruction on ARM, scalar or vector: a * b / 2^32. */
PH_INLINE int32_t ph_mul_high(int32_t a, int32_t b) { return ph_mul(a, b, 32); }

/* The parts of (a + ib) * (c + id) / 2^32. */
PH_INLINE int32_t ph_mul_re(int32_t a, int32_t b, int32_t c, int32_t d)
{
    return ph_mul_high(a, c) - ph_mul_high(b, d);
}

PH_INLINE int32_t ph_mul_im(int32_t a, int32_t b, int32_t c, int32_t d)
{
    return ph_mul_high(a, d) + ph_mul_high(b, c);
}

/* From a sum of ph_mul_high(bin, weight) back to a bin, saturating. */
PH_INLINE int32_t ph_guided_bin(int32_t sum)
{
    const int32_t shift = 32 - PH_GUIDED_WEIGHT_BITS;
    return ph_shl(ph_clamp(sum, -(PH_GUIDED_BIN_LIMIT >> shift), (PH_GUIDED_BIN_LIMIT >> shift) - 1), shift);
}

/* Re(a * conj(b)) at one bin: at most 2^57, so a band's sum stays below 2^62. */
PH_INLINE int64_t ph_guided_dot(const ph_guided_spectrum *a, const ph_guided_spectrum *b, int32_t bin)
{
    return ph_wide(a->re[bin], b->re[bin]) + ph_wide(a->im[bin], b->im[bin]);
}

#endif
