/* All fixed-point arithmetic of the core. "Qn" means n fractional bits.
 *
 * ph_sat* clip by design. Everything else must stay in range: with PH_CHECKED, leaving it traps.
 * Right shifts round down unless the name says "round". */
#ifndef PH_ARITH_H
#define PH_ARITH_H

#include <stdint.h>

#include "isa.h"

#ifdef PH_CHECKED
#define PH_CHECK(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define PH_CHECK(condition) ((void)0)
#endif

/* At file scope: stops the build unless `condition` holds. */
#define PH_STATIC_ASSERT(name, condition) typedef char ph_assert_##name[(condition) ? 1 : -1]

#ifdef __STDC_VERSION__
PH_STATIC_ASSERT(right_shift_keeps_the_sign, (-3 >> 1) == -2);
#endif

/* ---- Range ---- */

PH_INLINE int32_t ph_min(int32_t a, int32_t b) { return a < b ? a : b; }
PH_INLINE int32_t ph_max(int32_t a, int32_t b) { return a > b ? a : b; }
PH_INLINE int32_t ph_clamp(int32_t x, int32_t low, int32_t high) { return ph_min(ph_max(x, low), high); }
PH_INLINE int16_t ph_sat16(int32_t x) { return (int16_t)ph_clamp(x, INT16_MIN, INT16_MAX); }
PH_INLINE int8_t ph_sat8(int32_t x) { return (int8_t)ph_clamp(x, INT8_MIN, INT8_MAX); }

/* Symmetric, so that the result can be negated. */
PH_INLINE int32_t ph_sat32(int64_t x)
{
    return (int32_t)(x > INT32_MAX ? INT32_MAX : x < -INT32_MAX ? -INT32_MAX : x);
}

PH_INLINE int32_t ph_narrow(int64_t x)
{
    PH_CHECK(x >= INT32_MIN && x <= INT32_MAX);
    return (int32_t)x;
}

/* ---- Sums, products and shifts ---- */

PH_INLINE int32_t ph_add(int32_t a, int32_t b) { return ph_narrow((int64_t)a + b); }
PH_INLINE int32_t ph_sub(int32_t a, int32_t b) { return ph_narrow((int64_t)a - b); }
PH_INLINE int32_t ph_abs(int32_t x) { return x < 0 ? ph_sub(0, x) : x; }
PH_INLINE int64_t ph_wide(int32_t a, int32_t b) { return (int64_t)a * b; }

/* x * 2^shift for shift 0 to 31. C's own << is undefined on negative numbers. */
PH_INLINE int32_t ph_shl(int32_t x, int32_t shift)
{
    PH_CHECK(shift >= 0 && shift < 32 && (int32_t)((uint32_t)x << shift) >> shift == x);
    return (int32_t)((uint32_t)x << shift);
}

/* x / 2^shift for shift 0 to 32, known to fit 32 bits. The unsigned shift gives the same low word, and
 * unlike the signed one it exists in AVX2. */
PH_INLINE int32_t ph_take(int64_t x, int32_t shift)
{
    PH_CHECK(shift >= 0 && shift <= 32 && x >> shift == (int32_t)(x >> shift));
    return (int32_t)(uint32_t)((uint64_t)x >> shift);
}

/* The same to nearest, ties upward, for shift 1 to 32. */
PH_INLINE int32_t ph_take_round(int64_t x, int32_t shift)
{
    return ph_take(x + ((int64_t)1 << (shift - 1)), shift);
}

PH_INLINE int32_t ph_mul(int32_t a, int32_t b, int32_t shift) { return ph_take(ph_wide(a, b), shift); }

PH_INLINE int32_t ph_mul_round(int32_t a, int32_t b, int32_t shift)
{
    return ph_take_round(ph_wide(a, b), shift);
}

/* x / 2^shift to nearest, ties upward, for shift 1 to 32 and any x. */
PH_INLINE int32_t ph_shr_round(int32_t x, int32_t shift)
{
    const int32_t halves = x >> (shift - 1);
    return (halves >> 1) + (halves & 1);
}

/* x * 2^shift for any shift of either sign, saturating. Changes a block's exponent. */
PH_INLINE int32_t ph_scale(int32_t x, int32_t shift)
{
    const int32_t up = ph_clamp(shift, 0, 31), down = ph_clamp(-shift, 0, 31);
    const int32_t limit = INT32_MAX >> up;
    return x > limit ? INT32_MAX : x < -limit ? -INT32_MAX : ph_shl(x, up) >> down;
}

/* ---- Magnitude ---- */

/* Bits needed to hold x; 0 for 0. */
PH_INLINE int32_t ph_bit_length(uint32_t x)
{
#ifdef __GNUC__
    return x ? 32 - __builtin_clz(x) : 0;
#else
    int32_t bits = 0;
    for (; x; x >>= 1)
        bits++;
    return bits;
#endif
}

/* The same for x >= 0 of 64 bits. */
PH_INLINE int32_t ph_bit_length64(int64_t x)
{
    PH_CHECK(x >= 0);
#if defined(__GNUC__) && defined(__LP64__)
    return x ? 64 - __builtin_clzll((uint64_t)x) : 0;
#else
    const uint32_t high = (uint32_t)(x >> 32);
    return high ? 32 + ph_bit_length(high) : ph_bit_length((uint32_t)x);
#endif
}

/* x * 2^shift for shift -63 to 31, known to fit 32 bits. */
PH_INLINE int32_t ph_scale64(int64_t x, int32_t shift)
{
    return shift > 0 ? ph_shl(ph_narrow(x), shift) : ph_narrow(x >> -shift);
}

/* ---- Elementary functions: minimax polynomials, so no tables and no division ---- */

/* Between decibels and the log2 of an amplitude. */
#define PH_DB_PER_LOG2_Q16 394566
#define PH_LOG2_PER_DB_Q24 2786635

#define PH_LOG2_C1 1548298736
#define PH_LOG2_C2 (-761994111)
#define PH_LOG2_C3 448388398
#define PH_LOG2_C4 (-210740905)
#define PH_LOG2_C5 49805060

/* log2(x) in Q16, within 3 units, for x >= 0. Zero counts as one. */
PH_INLINE int32_t ph_log2_q16(int64_t x)
{
    const int64_t positive = x ? x : 1;
    const int32_t whole = ph_bit_length64(positive) - 1;
    const int32_t t = ph_scale64(positive, 30 - whole) - (1 << 30);
    int32_t sum = PH_LOG2_C4 + ph_mul(PH_LOG2_C5, t, 30);
    sum = PH_LOG2_C3 + ph_mul(sum, t, 30);
    sum = PH_LOG2_C2 + ph_mul(sum, t, 30);
    sum = PH_LOG2_C1 + ph_mul(sum, t, 30);
    return ph_shl(whole, 16) + (ph_mul(sum, t, 30) >> 14);
}

#define PH_EXP2_C1 744265554
#define PH_EXP2_C2 257874614
#define PH_EXP2_C3 59914703
#define PH_EXP2_C4 9681959
#define PH_EXP2_C5 2004817

/* 2^x for x in Q16 below 31, as an integer, within 1e-7 and one unit. Add n << 16 to x to get Qn. */
PH_INLINE int32_t ph_exp2(int32_t x_q16)
{
    PH_CHECK(x_q16 < 31 * 65536);
    const int32_t t = (x_q16 & 0xFFFF) << 14;
    int32_t sum = PH_EXP2_C4 + ph_mul(PH_EXP2_C5, t, 30);
    sum = PH_EXP2_C3 + ph_mul(sum, t, 30);
    sum = PH_EXP2_C2 + ph_mul(sum, t, 30);
    sum = PH_EXP2_C1 + ph_mul(sum, t, 30);
    return ph_add(1 << 30, ph_mul(sum, t, 30)) >> ph_min(30 - (x_q16 >> 16), 31);
}

#define PH_RSQRT_C0 716941364
#define PH_RSQRT_C1 (-881883182)
#define PH_RSQRT_C2 439830653

/* 1 / sqrt(x) in Q28 for x in Q30 from 1/4 to 1, within 2e-6: a parabola and two Newton steps. */
PH_INLINE int32_t ph_rsqrt_q28(int32_t x_q30)
{
    PH_CHECK(x_q30 >= 1 << 28 && x_q30 <= 1 << 30);
    int32_t y = PH_RSQRT_C0 + ph_mul(PH_RSQRT_C1 + ph_mul(PH_RSQRT_C2, x_q30, 30), x_q30, 30);
    y = ph_mul(y, (3 << 28) - ph_mul(ph_mul(x_q30, y, 28), y, 30), 29);
    return ph_mul(y, (3 << 28) - ph_mul(ph_mul(x_q30, y, 28), y, 30), 29);
}

/* sqrt(x) for x from 0 to 2^62 - 1, within 2e-6 and one unit. */
PH_INLINE int32_t ph_sqrt(int64_t x)
{
    const int32_t root_bits = (ph_bit_length64(x) + 1) >> 1;
    const int32_t mantissa = ph_max(ph_scale64(x, 30 - 2 * root_bits), 1 << 28);
    return ph_scale(ph_mul(mantissa, ph_rsqrt_q28(mantissa), 28), root_bits - 30);
}

#define PH_SIN_C1 1686629713
#define PH_SIN_C3 (-693598663)
#define PH_SIN_C5 85569264
#define PH_SIN_C7 (-5026852)
#define PH_SIN_C9 172032
#define PH_SIN_C11 (-3670)

/* Sine in Q30, within 4 units and never beyond 1. A phase of 2^32 is one turn. */
PH_INLINE int32_t ph_sin_q30(uint32_t phase)
{
    const int32_t within = (int32_t)(phase & 0x3FFFFFFFu);
    const int32_t t = phase & 0x40000000u ? (1 << 30) - within : within;
    const int32_t square = ph_mul_round(t, t, 30);
    int32_t sum = PH_SIN_C9 + ph_mul_round(PH_SIN_C11, square, 30);
    sum = PH_SIN_C7 + ph_mul_round(sum, square, 30);
    sum = PH_SIN_C5 + ph_mul_round(sum, square, 30);
    sum = PH_SIN_C3 + ph_mul_round(sum, square, 30);
    sum = PH_SIN_C1 + ph_mul_round(sum, square, 30);
    const int32_t size = ph_min(ph_mul_round(sum, t, 30), 1 << 30);
    return phase & 0x80000000u ? -size : size;
}

PH_INLINE int32_t ph_cos_q30(uint32_t phase) { return ph_sin_q30(phase + 0x40000000u); }

#endif
