#include "stft_stream.h"

#include "arith.h"
#include "claim.h"
#include "samples.h"

#define WORDS(size, hop, channels) (PH_STFT_ANALYSIS_WORDS(size, hop, channels) + (channels) * (hop))

PH_STATIC_ASSERT(stft_fits, sizeof(ph_stft) + 4 * WORDS(16, 8, 4) <= PH_STFT_BYTES(16, 8, 4));
PH_STATIC_ASSERT(istft_fits, sizeof(ph_istft) + 4 * (WORDS(16, 8, 1) + 4 * PH_STFT_SYNTHESIS_WORDS(16, 16)) <=
                                 PH_ISTFT_BYTES(16, 8, 4));

static int is_supported(const ph_stft_config *config)
{
    return config && config->size >= PH_STFT_MIN_SIZE && config->size <= PH_STFT_MAX_SIZE &&
           !(config->size & (config->size - 1)) && config->hop >= 1 && config->hop <= config->size / 2 &&
           config->window >= PH_WINDOW_SINE && config->window <= PH_WINDOW_LOW_DELAY &&
           config->channels >= 1 && config->channels <= PH_STFT_MAX_CHANNELS;
}

size_t ph_stft_size(const ph_stft_config *config)
{
    return is_supported(config) ? (size_t)PH_STFT_BYTES(config->size, config->hop, config->channels) : 0;
}

size_t ph_istft_size(const ph_stft_config *config)
{
    return is_supported(config) ? (size_t)PH_ISTFT_BYTES(config->size, config->hop, config->channels) : 0;
}

static ph_status claim(void *memory, size_t bytes, const void *config, const void *out, size_t needed)
{
    if (!config || !out)
        return PH_ERROR_NULL;
    return needed ? ph_claim(memory, bytes, needed) : PH_ERROR_SETTING;
}

static void start(ph_stft *stft, int32_t *words, const ph_stft_config *config, int32_t channels)
{
    stft->pending = words;
    ph_stft_analysis_init(&stft->analysis, words + channels * config->hop, ph_isa_detect(), config->size,
                          config->hop, config->window, channels);
}

ph_status ph_stft_init(void *memory, size_t bytes, const ph_stft_config *config, ph_stft **out)
{
    const ph_status status = claim(memory, bytes, config, out, ph_stft_size(config));
    if (out)
        *out = status == PH_OK ? memory : NULL;
    if (status == PH_OK)
        start(*out, (int32_t *)(*out + 1), config, config->channels);
    return status;
}

ph_status ph_istft_init(void *memory, size_t bytes, const ph_stft_config *config, ph_istft **out)
{
    const ph_status status = claim(memory, bytes, config, out, ph_istft_size(config));
    if (out)
        *out = status == PH_OK ? memory : NULL;
    if (status != PH_OK)
        return status;
    ph_istft *const istft = memory;
    int32_t *words = (int32_t *)(istft + 1);
    start(&istft->tables, words, config, 1);
    words += WORDS(config->size, config->hop, 1);
    istft->channels = config->channels;
    for (int32_t channel = 0; channel < config->channels; channel++) {
        ph_stft_synthesis_init(&istft->syntheses[channel], words, &istft->tables.analysis);
        words += PH_STFT_SYNTHESIS_WORDS(config->size, config->size);
    }
    return PH_OK;
}

static size_t analyse(ph_stft *stft, const void *in, int is_s16, size_t frames, int32_t *spectra,
                      int32_t *exponents)
{
    ph_stft_analysis *const analysis = &stft->analysis;
    const int32_t channels = analysis->channels;
    size_t hops = 0;
    for (size_t done = 0; done < frames;) {
        const size_t room = (size_t)(analysis->hop - stft->pending_frames);
        const int32_t count = (int32_t)(frames - done < room ? frames - done : room);
        ph_take_samples(analysis->fft.isa, in, is_s16, done * (size_t)channels, count * channels,
                        stft->pending + stft->pending_frames * channels);
        done += (size_t)count;
        stft->pending_frames += count;
        if (stft->pending_frames == analysis->hop) {
            stft->pending_frames = 0;
            exponents[hops++] = ph_stft_analyse(analysis, stft->pending, spectra);
            spectra += channels * PH_STFT_SPECTRUM_WORDS(analysis->fft.size);
        }
    }
    return hops;
}

size_t ph_stft_process_s16(ph_stft *stft, const int16_t *in, size_t frames, int32_t *spectra,
                           int32_t *exponents)
{
    return analyse(stft, in, 1, frames, spectra, exponents);
}

size_t ph_stft_process_s32(ph_stft *stft, const int32_t *in, size_t frames, int32_t *spectra,
                           int32_t *exponents)
{
    return analyse(stft, in, 0, frames, spectra, exponents);
}

/* One of `narrow` and `wide` is null. */
static void synthesise(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                       int16_t *narrow, int32_t *wide)
{
    const size_t hop = (size_t)istft->tables.analysis.hop, channels = (size_t)istft->channels;
    int32_t *const samples = istft->tables.pending;
    for (size_t index = 0; index < hops; index++)
        for (size_t channel = 0; channel < channels; channel++) {
            ph_stft_synthesise(&istft->syntheses[channel], spectra, exponents[index], samples);
            spectra += PH_STFT_SPECTRUM_WORDS(istft->tables.analysis.fft.size);
            const size_t first = index * hop * channels + channel;
            if (narrow)
                for (size_t n = 0; n < hop; n++)
                    narrow[first + n * channels] = ph_sat16(ph_shr_round(samples[n], PH_INT16_SHIFT));
            else
                for (size_t n = 0; n < hop; n++)
                    wide[first + n * channels] = samples[n];
        }
}

void ph_istft_process_s16(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                          int16_t *out)
{
    synthesise(istft, spectra, exponents, hops, out, NULL);
}

void ph_istft_process_s32(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                          int32_t *out)
{
    synthesise(istft, spectra, exponents, hops, NULL, out);
}

int32_t ph_stft_delay(const ph_stft *stft)
{
    return stft->analysis.window == PH_WINDOW_LOW_DELAY ? stft->analysis.hop : stft->analysis.fft.size / 2;
}

int32_t ph_istft_delay(const ph_istft *istft)
{
    return istft->syntheses[0].span - istft->tables.analysis.hop;
}
