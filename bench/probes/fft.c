/* A real FFT with its block scaling: any level in, 110 dB out. */
#include "arith.h"
#include "fft.h"
#include "probe.h"

#define SIZE 512

const probe_shape probe = {.hop = SIZE, .channels = 1};
static ph_fft fft;
static int32_t twiddles[PH_FFT_TWIDDLE_WORDS(SIZE)], data[SIZE + 2], scratch[SIZE + 2];

size_t probe_init(void)
{
    ph_fft_init(&fft, twiddles, ph_isa_detect(), SIZE);
    return sizeof fft + sizeof twiddles;
}

void probe_block(const int16_t *interleaved)
{
    for (int n = 0; n < SIZE; n++)
        data[n] = interleaved[n];
    probe_start();
    /* One bit short, because no window keeps the mean down. */
    const int32_t shift = PH_FFT_FORWARD_BITS - 1 - ph_block_bits(fft.isa, data, SIZE);
    ph_block_shift(fft.isa, data, SIZE, shift, data);
    ph_fft_forward(&fft, data, scratch);
    probe_stop("real FFT, 512 points");
    probe_output(data, sizeof data);
    const int32_t exponent = fft.log2_size - 2 - shift;
    probe_output(&exponent, sizeof exponent);
}
