/* Real FFT of 16 to 2048 points on int32. Scale a block to the stated bits to keep it precise at any level.
 *
 * A complex transform of half the size (Stockham, decimation in time, radix 4, then radix 2 if needed) is
 * split into the real one. The first pass only adds. Each later pass divides by its radix through its
 * twiddles, so no magnitude grows. A twiddle product is rounded down once, after its two terms are summed. */
#ifndef PH_FFT_H
#define PH_FFT_H

#include "block.h"

#define PH_FFT_FORWARD_BITS 28
#define PH_FFT_INVERSE_BITS 29
#define PH_FFT_TWIDDLE_WORDS(size) (3 * (size) / 2)

typedef struct {
    ph_isa isa;
    int32_t size, log2_size;
    const int32_t *twiddles;
} ph_fft;

/* Fills `twiddles`, which must outlive `fft`. */
void ph_fft_init(ph_fft *fft, int32_t *twiddles, ph_isa isa, int32_t size);

/* Both transforms work in place. `data` and `scratch` hold size + 2 words. */

/* Samples to rfft(data) * 4 / size, as re, im of bins 0 to size / 2.
 * Needs |x| <= 2^PH_FFT_FORWARD_BITS, and a mean |x| 1% below that over both the even and the odd samples,
 * as any window gives: the split doubles those means. */
void ph_fft_forward(const ph_fft *fft, int32_t *data, int32_t *scratch);

/* Bins to irfft(data) * 2. Needs |re|, |im| <= 2^PH_FFT_INVERSE_BITS: the split and the first pass then
 * reach 0.92 * 2^31 at most, and the result 2^30.5. */
void ph_fft_inverse(const ph_fft *fft, int32_t *data, int32_t *scratch);

#endif
