/* Products added in pairs. A pair can reach +2^31, which wraps, so it is negated before it is widened. */
#ifndef PH_CORRELATION_AVX2_H
#define PH_CORRELATION_AVX2_H

#include <immintrin.h>

#include "isa.h"

PH_TARGET_AVX2 static void correlate_eights(const int16_t *x, const int16_t *y, int32_t count, int32_t lags,
                                            int64_t *sums)
{
    for (int32_t lag = 0; lag < lags; lag++, y++) {
        __m256i sum = _mm256_setzero_si256();
#pragma GCC unroll 4
        for (int32_t n = 0; n < count; n += 8) {
            const __m128i pairs = _mm_madd_epi16(_mm_loadu_si128((const void *)(x + n)),
                                                 _mm_loadu_si128((const void *)(y + n)));
            sum = _mm256_sub_epi64(sum, _mm256_cvtepi32_epi64(_mm_sub_epi32(_mm_setzero_si128(), pairs)));
        }
        sums[lag] = sum[0] + sum[1] + sum[2] + sum[3];
    }
}

#endif
