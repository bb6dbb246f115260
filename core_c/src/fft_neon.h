/* The operations of fft_plain.h on four complex numbers, in NEON: real parts in one register, imaginary
 * parts in the other. */
#ifndef PH_FFT_NEON_H
#define PH_FFT_NEON_H

#include <arm_neon.h>

#include "isa.h"

#define TARGET
#define WIDTH 4

typedef struct {
    int32x4_t re, im;
} vector;

PH_INLINE vector load(const int32_t *x)
{
    const int32x4x2_t parts = vld2q_s32(x);
    return (vector){parts.val[0], parts.val[1]};
}

PH_INLINE void store(int32_t *x, vector a) { vst2q_s32(x, ((int32x4x2_t){{a.re, a.im}})); }

PH_INLINE int32x4_t reverse(int32x4_t x) { return (int32x4_t){x[3], x[2], x[1], x[0]}; }

PH_INLINE vector load_backwards(const int32_t *x)
{
    const vector a = load(x - 6);
    return (vector){reverse(a.re), reverse(a.im)};
}

PH_INLINE void store_backwards(int32_t *x, vector a) { store(x - 6, (vector){reverse(a.re), reverse(a.im)}); }

PH_INLINE void store_transposed(int32_t *x, vector a, vector b, vector c, vector d)
{
    vst4q_s32(x, ((int32x4x4_t){{vzip1q_s32(a.re, c.re), vzip1q_s32(a.im, c.im), vzip1q_s32(b.re, d.re),
                                 vzip1q_s32(b.im, d.im)}}));
    vst4q_s32(x + 16, ((int32x4x4_t){{vzip2q_s32(a.re, c.re), vzip2q_s32(a.im, c.im), vzip2q_s32(b.re, d.re),
                                      vzip2q_s32(b.im, d.im)}}));
}

/* (a * b + c * d) >> 32 */
PH_INLINE int32x4_t high_dot(int32x4_t a, int32x4_t b, int32x4_t c, int32x4_t d)
{
    const int64x2_t low =
        vmlal_s32(vmull_s32(vget_low_s32(a), vget_low_s32(b)), vget_low_s32(c), vget_low_s32(d));
    const int64x2_t high = vmlal_high_s32(vmull_high_s32(a, b), c, d);
    return vuzp2q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
}

PH_INLINE vector rotate(vector a, const int32_t *twiddle)
{
    const vector w = load(twiddle);
    return (vector){high_dot(a.re, w.re, a.im, -w.im), high_dot(a.re, w.im, a.im, w.re)};
}

PH_INLINE vector shrink(vector a, int shift) { return (vector){a.re >> shift, a.im >> shift}; }
PH_INLINE vector add(vector a, vector b) { return (vector){a.re + b.re, a.im + b.im}; }
PH_INLINE vector sub(vector a, vector b) { return (vector){a.re - b.re, a.im - b.im}; }
PH_INLINE vector add_j(vector a, vector b) { return (vector){a.re - b.im, a.im + b.re}; }
PH_INLINE vector sub_j(vector a, vector b) { return (vector){a.re + b.im, a.im - b.re}; }
PH_INLINE vector add_conjugate(vector a, vector b) { return (vector){a.re + b.re, a.im - b.im}; }
PH_INLINE vector sub_conjugate(vector a, vector b) { return (vector){a.re - b.re, a.im + b.im}; }
PH_INLINE vector conjugate_of_sub(vector a, vector b) { return (vector){a.re - b.re, b.im - a.im}; }

#endif
