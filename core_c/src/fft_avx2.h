/* The operations of fft_plain.h on four complex numbers, in AVX2. */
#ifndef PH_FFT_AVX2_H
#define PH_FFT_AVX2_H

#include <immintrin.h>

#include "isa.h"

#define TARGET PH_TARGET_AVX2
#define WIDTH 4
#define OPERATION TARGET PH_INLINE

typedef __m256i vector;

OPERATION vector load(const int32_t *x) { return _mm256_loadu_si256((const void *)x); }
OPERATION void store(int32_t *x, vector a) { _mm256_storeu_si256((void *)x, a); }
OPERATION vector load_backwards(const int32_t *x) { return _mm256_permute4x64_epi64(load(x - 6), 0x1B); }
OPERATION void store_backwards(int32_t *x, vector a) { store(x - 6, _mm256_permute4x64_epi64(a, 0x1B)); }

OPERATION void store_transposed(int32_t *x, vector a, vector b, vector c, vector d)
{
    const vector ab_even = _mm256_unpacklo_epi64(a, b), ab_odd = _mm256_unpackhi_epi64(a, b);
    const vector cd_even = _mm256_unpacklo_epi64(c, d), cd_odd = _mm256_unpackhi_epi64(c, d);
    store(x, _mm256_permute2x128_si256(ab_even, cd_even, 0x20));
    store(x + 8, _mm256_permute2x128_si256(ab_odd, cd_odd, 0x20));
    store(x + 16, _mm256_permute2x128_si256(ab_even, cd_even, 0x31));
    store(x + 24, _mm256_permute2x128_si256(ab_odd, cd_odd, 0x31));
}

OPERATION vector swap(vector a) { return _mm256_shuffle_epi32(a, 0xB1); }

OPERATION vector conjugate(vector a)
{
    return _mm256_sign_epi32(a, _mm256_setr_epi32(1, -1, 1, -1, 1, -1, 1, -1));
}

/* Multiplies read the even lanes, so a load one word on gives the sines. The table has spare words. */
OPERATION vector rotate(vector a, const int32_t *twiddle)
{
    const vector cosine = load(twiddle), sine = load(twiddle + 1), b = swap(a);
    const vector re = _mm256_sub_epi64(_mm256_mul_epi32(a, cosine), _mm256_mul_epi32(b, sine));
    const vector im = _mm256_add_epi64(_mm256_mul_epi32(a, sine), _mm256_mul_epi32(b, cosine));
    return _mm256_blend_epi32(swap(re), im, 0xAA);
}

OPERATION vector shrink(vector a, int shift) { return _mm256_srai_epi32(a, shift); }
OPERATION vector add(vector a, vector b) { return _mm256_add_epi32(a, b); }
OPERATION vector sub(vector a, vector b) { return _mm256_sub_epi32(a, b); }
OPERATION vector add_conjugate(vector a, vector b) { return add(a, conjugate(b)); }
OPERATION vector sub_conjugate(vector a, vector b) { return sub(a, conjugate(b)); }
OPERATION vector conjugate_of_sub(vector a, vector b) { return conjugate(sub(a, b)); }
OPERATION vector add_j(vector a, vector b) { return sub_conjugate(a, swap(b)); }
OPERATION vector sub_j(vector a, vector b) { return add_conjugate(a, swap(b)); }

#endif
