/* The order of the passes. Include fft_{passes,dsp,helium}.h first. */
#ifndef PH_FFT_ORDER_H
#define PH_FFT_ORDER_H

#include "fft.h"

/* In fft_wide.c, where the build has AVX2 or NEON. */
void ph_fft_forward_wide(const ph_fft *fft, int32_t *data, int32_t *scratch);
void ph_fft_inverse_wide(const ph_fft *fft, int32_t *data, int32_t *scratch);

/* Reading the bins backwards turns the forward split, and the transform after it, into the inverse ones. */
TARGET PH_INLINE void split(const ph_fft *fft, const int32_t *in, int backwards, int32_t *out)
{
    const int32_t middle = fft->size / 2;
    split_pass(in, fft->size, backwards, fft->twiddles, out);
    out[middle] = in[middle] >> 1;
    out[middle + 1] = -(in[middle + 1] >> 1);
}

/* The passes go from `other` to `latest` and back. Returns the buffer that holds the result. */
TARGET static int32_t *transform(const ph_fft *fft, int32_t *other, int32_t *latest)
{
    const int32_t size = fft->size;
    const int32_t *twiddles = fft->twiddles + size / 2;
    int32_t length = 4;
    first_pass(other, size, latest);
    for (; 4 * length < size; twiddles += 6 * length, length *= 4) {
        int32_t *const in = latest;
        radix4_pass(in, size, length, twiddles, other);
        latest = other;
        other = in;
    }
    if (4 * length > size)
        return latest;
    radix2_pass(latest, size, twiddles, other);
    return other;
}

TARGET PH_INLINE void forward(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
    int32_t *const packed = transform(fft, data, scratch);
    packed[fft->size] = packed[0];
    packed[fft->size + 1] = packed[1];
    split(fft, packed, 0, data);
}

TARGET PH_INLINE void inverse(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
    /* Start in the buffer from which the last pass lands in `data`. */
    const int odd_passes = fft->log2_size / 2 % 2;
    int32_t *const packed = odd_passes ? scratch : data;
    data[1] = data[fft->size + 1] = 0;
    split(fft, data, 1, packed);
    transform(fft, packed, odd_passes ? data : scratch);
}

#endif
