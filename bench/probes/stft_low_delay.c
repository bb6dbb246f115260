/* The STFT as the guided enhancer uses it: two channels in, one out. */
#include "probe.h"
#include "stft.h"

#define SIZE 256
#define HOP 40

const probe_shape probe = {.hop = HOP, .channels = 2};
static struct {
    ph_stft_analysis analysis;
    ph_stft_synthesis synthesis;
    int32_t analysis_words[PH_STFT_ANALYSIS_WORDS(SIZE, HOP, 2)];
    int32_t synthesis_words[PH_STFT_SYNTHESIS_WORDS(SIZE, 2 * HOP)];
    int32_t samples[2 * HOP], spectra[2 * PH_STFT_SPECTRUM_WORDS(SIZE)];
} s;

size_t probe_init(void)
{
    ph_stft_analysis_init(&s.analysis, s.analysis_words, ph_isa_detect(), SIZE, HOP, PH_WINDOW_LOW_DELAY, 2);
    ph_stft_synthesis_init(&s.synthesis, s.synthesis_words, &s.analysis);
    return sizeof s;
}

void probe_block(const int16_t *interleaved)
{
    for (int n = 0; n < 2 * HOP; n++)
        s.samples[n] = interleaved[n] * (1 << (PH_SAMPLE_BITS - 15));
    probe_start();
    const int32_t exponent = ph_stft_analyse(&s.analysis, s.samples, s.spectra);
    ph_stft_synthesise(&s.synthesis, s.spectra, exponent, s.samples);
    probe_stop("STFT 256/40, two in, one out");
    probe_output(s.samples, HOP * sizeof *s.samples);
}
