/* No row in the table: every size, window and tail of the tuned primitives, for the comparison of bits. */
#include "correlation.h"
#include "probe.h"
#include "stft.h"

#define HOP 1024
#define MOST_LAGS 40
#define MOST_HOPS 6

const probe_shape probe = {.hop = HOP, .channels = 4};
static int64_t forward_memory[PH_STFT_BYTES(2048, 1024, 4) / 8 + 1];
static int64_t inverse_memory[PH_ISTFT_BYTES(2048, 1024, 4) / 8 + 1];
static int32_t spectra[4 * PH_STFT_SPECTRUM_WORDS(2048)], samples[4 * HOP];
static uint32_t seed = 1;
static int32_t turn;

static int32_t random_below(int32_t limit)
{
    seed = seed * 1664525u + 1013904223u;
    return (int32_t)(seed >> 8) % limit;
}

static void sweep_stft(const int16_t *audio)
{
    ph_stft_config config = {.size = PH_STFT_MIN_SIZE << turn % 8, .window = turn / 8 % 4};
    config.hop = config.size / 2 - random_below(config.size / 4);
    config.channels = 1 + random_below(config.size > 512 ? 2 : 4);
    ph_stft *forward;
    ph_istft *inverse;
    if (ph_stft_init(forward_memory, sizeof forward_memory, &config, &forward) ||
        ph_istft_init(inverse_memory, sizeof inverse_memory, &config, &inverse))
        __builtin_trap();

    const int32_t count = config.hop * config.channels;
    const int32_t words = config.channels * PH_STFT_SPECTRUM_WORDS(config.size);
    for (int hop = 0; hop < MOST_HOPS; hop++) {
        const int32_t gain = 1 << random_below(17);
        for (int32_t n = 0; n < count; n++)
            samples[n] = audio[n] * gain;
        int32_t exponent;
        ph_stft_process_s32(forward, samples, (size_t)config.hop, spectra, &exponent);
        probe_output(spectra, 4 * (size_t)words);
        if (hop == 3) /* Beyond what analysis gives. */
            for (int32_t n = 0; n < words; n++)
                spectra[n] = audio[n % HOP] * 65536;
        exponent += hop < 3 ? 0 : random_below(60) - 35;
        ph_istft_process_s32(inverse, spectra, &exponent, 1, samples);
        probe_output(samples, 4 * (size_t)count);
    }
}

static void sweep_correlation(const int16_t *audio)
{
    int64_t sums[MOST_LAGS];
    const int32_t lags = 1 + turn % MOST_LAGS, count = random_below(200), offset = random_below(8);
    ph_correlate(ph_isa_detect(), audio + offset, audio + 500 + random_below(8), count, lags, sums);
    probe_output(sums, sizeof *sums * (size_t)lags);
}

size_t probe_init(void) { return sizeof forward_memory + sizeof inverse_memory; }

void probe_block(const int16_t *interleaved)
{
    sweep_stft(interleaved);
    sweep_correlation(interleaved);
    turn++;
}
