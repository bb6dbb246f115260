/* The public processors. */
#include "probe.h"
#include "stft.h"

#define SIZE 512
#define HOP 256

const probe_shape probe = {.hop = HOP, .channels = 1};
static const ph_stft_config config = {SIZE, HOP, PH_WINDOW_HANN, 1};
static int64_t forward_memory[PH_STFT_BYTES(SIZE, HOP, 1) / 8 + 1];
static int64_t inverse_memory[PH_ISTFT_BYTES(SIZE, HOP, 1) / 8 + 1];
static int32_t spectrum[PH_STFT_SPECTRUM_WORDS(SIZE)], exponent;
static int16_t out[HOP];
static ph_stft *forward;
static ph_istft *inverse;

size_t probe_init(void)
{
    if (ph_stft_init(forward_memory, sizeof forward_memory, &config, &forward) ||
        ph_istft_init(inverse_memory, sizeof inverse_memory, &config, &inverse))
        return 0;
    return ph_stft_size(&config) + ph_istft_size(&config);
}

void probe_block(const int16_t *interleaved)
{
    probe_start();
    ph_stft_process_s16(forward, interleaved, HOP, spectrum, &exponent);
    ph_istft_process_s16(inverse, spectrum, &exponent, 1, out);
    probe_stop("STFT 512/256 and inverse");
    probe_output(spectrum, sizeof spectrum);
    probe_output(out, sizeof out);
}
