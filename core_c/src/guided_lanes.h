/* The guided method's per-bin arithmetic, on PH_LANES bins at once: four with Helium, otherwise one. All
 * three forms give the same bits. A `ph_lanes` also takes +, - and *. */
#ifndef PH_GUIDED_LANES_H
#define PH_GUIDED_LANES_H

#include "arith.h"
#include "guided_types.h"
#include "tuned.h"

#define PH_GUIDED_SUM_SHIFT (32 - PH_GUIDED_WEIGHT_BITS)

/* Before a loop of a few turns, where setting up an unrolled or vector loop would cost more than it saves. */
#ifdef __clang__
#define PH_SHORT_LOOP _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#else
#define PH_SHORT_LOOP
#endif

#if PH_TUNED_HELIUM
#include "guided_lanes_helium.h"
#else
#define PH_LANES 1
typedef int32_t ph_lanes;

PH_INLINE ph_lanes ph_load(const int32_t *x) { return *x; }
PH_INLINE void ph_store(int32_t *x, ph_lanes value) { *x = value; }
PH_INLINE ph_lanes ph_splat(int32_t value) { return value; }

/* Loads at most `count` lanes, which is positive; the others are zero. */
PH_INLINE ph_lanes ph_load_some(const int32_t *x, int32_t count)
{
    (void)count;
    return *x;
}

/* Adds every lane's product. */
PH_INLINE int64_t ph_lanes_add_wide(int64_t sum, ph_lanes a, ph_lanes b) { return sum + ph_wide(a, b); }

/* Interleaved real and imaginary parts, shifted down. */
PH_INLINE void ph_load_bins(const int32_t *x, int32_t down, ph_lanes *re, ph_lanes *im)
{
    *re = x[0] >> down;
    *im = x[1] >> down;
}

PH_INLINE void ph_store_bins(int32_t *x, ph_lanes re, ph_lanes im)
{
    x[0] = re;
    x[1] = im;
}

/* Adds conj(a) * b over `count` interleaved complex numbers. The next one of `a` must be zero. */
PH_INLINE void ph_add_conjugate_products(int64_t *re, int64_t *im, const int32_t *a, const int32_t *b,
                                         int32_t count)
{
    for (const int32_t *end = b + 2 * count; b < end; a += 2, b += 2) {
        *re = *re + ph_wide(a[0], b[0]) + ph_wide(a[1], b[1]);
        *im = *im + ph_wide(a[0], b[1]) + ph_wide(-a[1], b[0]);
    }
}
#endif

#if PH_TUNED_DSP || PH_TUNED_HELIUM
#include "guided_lanes_dsp.h"
#else
/* a * b / 2^32: rounded down, added to `sum`, or rounded to nearest. */
PH_INLINE int32_t ph_high(int32_t a, int32_t b) { return ph_mul(a, b, 32); }
PH_INLINE int32_t ph_add_high(int32_t sum, int32_t a, int32_t b) { return ph_add(sum, ph_high(a, b)); }
PH_INLINE int32_t ph_high_round(int32_t a, int32_t b) { return ph_mul_round(a, b, 32); }
/* Saturates to `bits` bits, a constant. */
#define PH_SATURATE(x, bits) ph_clamp(x, -(1 << ((bits) - 1)), (1 << ((bits) - 1)) - 1)

/* Adds conj(a) * b to (re, im). Each holds an int16 real part, with the imaginary part above it. */
PH_INLINE void ph_add_packed(int32_t *re, int32_t *im, int32_t a, int32_t b)
{
    const int32_t a_re = (int32_t)((uint32_t)a << 16) >> 16, b_re = (int32_t)((uint32_t)b << 16) >> 16;
    *re += a_re * b_re + (a >> 16) * (b >> 16);
    *im += a_re * (b >> 16) - (a >> 16) * b_re;
}
#endif

#if !PH_TUNED_HELIUM
#define ph_lanes_high ph_high
#define ph_lanes_add_high ph_add_high
#define ph_lanes_add_packed ph_add_packed
#define PH_LANES_SATURATE PH_SATURATE
#endif

/* From a sum of weight * bin / 2^32 back to a bin. */
PH_INLINE ph_lanes ph_to_bin(ph_lanes sum)
{
    return PH_LANES_SATURATE(sum, PH_GUIDED_BIN_BITS - PH_GUIDED_SUM_SHIFT) * (1 << PH_GUIDED_SUM_SHIFT);
}

/* A sum of complex products over 2^32. Its real part is plus - minus. */
typedef struct {
    ph_lanes plus, minus, im;
} ph_products;

PH_INLINE ph_products ph_product(const int32_t *w_re, const int32_t *w_im, ph_lanes re, ph_lanes im)
{
    const ph_lanes a = ph_load(w_re), b = ph_load(w_im);
    const ph_products sum = {ph_lanes_high(a, re), ph_lanes_high(b, im),
                             ph_lanes_add_high(ph_lanes_high(a, im), b, re)};
    return sum;
}

PH_INLINE void ph_add_product(ph_products *sum, const int32_t *w_re, const int32_t *w_im, ph_lanes re,
                              ph_lanes im)
{
    const ph_lanes a = ph_load(w_re), b = ph_load(w_im);
    sum->plus = ph_lanes_add_high(sum->plus, a, re);
    sum->minus = ph_lanes_add_high(sum->minus, b, im);
    sum->im = ph_lanes_add_high(ph_lanes_add_high(sum->im, a, im), b, re);
}

PH_INLINE void ph_store_products(ph_guided_spectrum *out, int32_t bin, const ph_products *sum)
{
    ph_store(out->re + bin, ph_to_bin(sum->plus - sum->minus));
    ph_store(out->im + bin, ph_to_bin(sum->im));
}

#endif
