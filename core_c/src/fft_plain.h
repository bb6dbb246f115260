/* The operations of fft_passes.h on one complex number. They define what the vector paths must give. */
#ifndef PH_FFT_PLAIN_H
#define PH_FFT_PLAIN_H

#include "arith.h"
#include "fft_layout.h"

#define WIDTH 1

typedef struct {
    int32_t re, im;
} vector;

PH_INLINE vector load(const int32_t *x) { return (vector){x[0], x[1]}; }

PH_INLINE void store(int32_t *x, vector a)
{
    x[0] = a.re;
    x[1] = a.im;
}

PH_INLINE vector rotate(vector a, const int32_t *twiddle)
{
    return (vector){ph_take(ph_wide(a.re, twiddle[0]) - ph_wide(a.im, twiddle[1]), PRODUCT_SHIFT),
                    ph_take(ph_wide(a.re, twiddle[1]) + ph_wide(a.im, twiddle[0]), PRODUCT_SHIFT)};
}

/* The first lane is at `x`, and the others are below it. */
PH_INLINE vector load_backwards(const int32_t *x) { return load(x); }
PH_INLINE void store_backwards(int32_t *x, vector a) { store(x, a); }

/* The first lane of all four, then the second, and so on. */
PH_INLINE void store_transposed(int32_t *x, vector a, vector b, vector c, vector d)
{
    store(x, a);
    store(x + 2, b);
    store(x + 4, c);
    store(x + 6, d);
}

PH_INLINE vector shrink(vector a, int shift) { return (vector){a.re >> shift, a.im >> shift}; }
PH_INLINE vector add(vector a, vector b) { return (vector){ph_add(a.re, b.re), ph_add(a.im, b.im)}; }
PH_INLINE vector sub(vector a, vector b) { return (vector){ph_sub(a.re, b.re), ph_sub(a.im, b.im)}; }
PH_INLINE vector add_j(vector a, vector b) { return (vector){ph_sub(a.re, b.im), ph_add(a.im, b.re)}; }
PH_INLINE vector sub_j(vector a, vector b) { return (vector){ph_add(a.re, b.im), ph_sub(a.im, b.re)}; }

PH_INLINE vector add_conjugate(vector a, vector b)
{
    return (vector){ph_add(a.re, b.re), ph_sub(a.im, b.im)};
}

PH_INLINE vector sub_conjugate(vector a, vector b)
{
    return (vector){ph_sub(a.re, b.re), ph_add(a.im, b.im)};
}

PH_INLINE vector conjugate_of_sub(vector a, vector b)
{
    return (vector){ph_sub(a.re, b.re), ph_sub(b.im, a.im)};
}

#endif
