/* Sums over a band of the guided method, and their levels. */
#ifndef PH_GUIDED_BINS_H
#define PH_GUIDED_BINS_H

#include "guided_lanes.h"

/* Adds Re(a[i] * conj(b[j])), which is at most 2^57, so a band's sum stays below 2^62. */
PH_INLINE int64_t ph_add_dot(int64_t sum, const ph_guided_spectrum *a, int32_t i, const ph_guided_spectrum *b,
                             int32_t j)
{
    return sum + ph_wide(a->re[i], b->re[j]) + ph_wide(a->im[i], b->im[j]);
}

/* The shift that brings a band's sums within 31 bits, from the bitwise OR of its powers. */
PH_INLINE int32_t ph_band_shift(int64_t powers) { return ph_bit_length((uint32_t)(powers >> 31) | 1) & 31; }

/* log2(x) in Q16 for x >= 0, by straight lines between the powers of two. Zero counts as one. */
PH_INLINE int32_t ph_rough_level_q16(int32_t x)
{
    const int32_t bits = ph_bit_length((uint32_t)x | 1);
    return ((bits - 2) * 65536) + (int32_t)(((uint32_t)x | 1) << (32 - bits) >> 15);
}

/* The same within 0.008, by parabolas. */
PH_INLINE int32_t ph_level_q16(int32_t x)
{
    const int32_t rough = ph_rough_level_q16(x), t = rough & 0xFFFF;
    return rough + (((t * (65536 - t)) >> 16) * PH_GUIDED_LOG_BEND_Q16 >> 16);
}

/* Its inverse within 0.3%, for a level from 0 to below 16. */
PH_INLINE int32_t ph_size_of(int32_t level_q16)
{
    const int32_t t = level_q16 & 0xFFFF, bend = ((t * (65536 - t)) >> 16) * PH_GUIDED_LOG_BEND_Q16 >> 16;
    return (65536 + t - bend) >> (16 - (level_q16 >> 16));
}

#endif
