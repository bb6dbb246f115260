/* The passes of the FFT, written once over a `vector` of WIDTH complex numbers. Include one of
 * fft_{plain,neon,avx2}.h first: it gives the type and its operations. */
#ifndef PH_FFT_PASSES_H
#define PH_FFT_PASSES_H

#include "fft_layout.h"

#define STEP (2 * WIDTH)

TARGET static void first_pass(const int32_t *in, int32_t size, int32_t *out)
{
    const int32_t quarter = size / 4;
    for (const int32_t *const end = in + quarter; in != end; in += STEP, out += 4 * STEP) {
        const vector a = load(in), c = load(in + 2 * quarter), even_sum = add(a, c), even = sub(a, c);
        const vector b = load(in + quarter), d = load(in + 3 * quarter), odd_sum = add(b, d), odd = sub(b, d);
        store_transposed(out, add(even_sum, odd_sum), sub_j(even, odd), sub(even_sum, odd_sum),
                         add_j(even, odd));
    }
}

/* Joins transforms of `length` points in fours. */
TARGET static void radix4_pass(const int32_t *in, int32_t size, int32_t length, const int32_t *twiddles,
                               int32_t *out)
{
    const int32_t quarter = size / 4;
    for (const int32_t *const end = in + quarter; in != end; out += 6 * length)
        for (int32_t k = 0; k != length; k += WIDTH, in += STEP, out += STEP) {
            const int32_t *const twiddle = twiddles + (WIDTH == LANES ? 6 * k : twiddle_index(k, 0));
            const vector b = rotate(load(in + quarter), twiddle);
            const vector d = rotate(load(in + 3 * quarter), twiddle + 4 * LANES);
            const vector odd_sum = add(b, d), odd = sub(b, d);
            const vector c = rotate(load(in + 2 * quarter), twiddle + 2 * LANES), a = shrink(load(in), 2);
            const vector even_sum = add(a, c), even = sub(a, c);
            store(out, add(even_sum, odd_sum));
            store(out + 2 * length, sub_j(even, odd));
            store(out + 4 * length, sub(even_sum, odd_sum));
            store(out + 6 * length, add_j(even, odd));
        }
}

TARGET static void radix2_pass(const int32_t *in, int32_t size, const int32_t *twiddles, int32_t *out)
{
    const int32_t half = size / 2;
    for (int32_t n = 0; n != half; n += STEP) {
        const vector b = rotate(load(in + half + n), twiddles + n), a = shrink(load(in + n), 1);
        store(out + n, add(a, b));
        store(out + half + n, sub(a, b));
    }
}

/* Mixes each bin but the middle one with its mirror image. */
TARGET PH_INLINE void split_pass(const int32_t *in, int32_t size, int backwards, const int32_t *twiddles,
                                 int32_t *out)
{
    for (int32_t n = 0; n != size / 2; n += STEP) {
        const vector low = load(in + n), high = load_backwards(in + size - n);
        const vector a = backwards ? high : low, b = backwards ? low : high;
        const vector even = shrink(add_conjugate(a, b), 2), odd = rotate(sub_conjugate(a, b), twiddles + n);
        store(out + n, add(even, odd));
        store_backwards(out + size - n, conjugate_of_sub(even, odd));
    }
}

#endif
