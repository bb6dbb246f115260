#include "stft.h"

#include "arith.h"
#include "samples.h"
#include "tuned.h"

/* A tuned path takes the first words and says how many. Plain C takes the rest. */
#if PH_TUNED_DSP
#include "stft_dsp.h"
#elif PH_TUNED_HELIUM
#include "stft_helium.h"
#else
#define tuned_window(in, window_q30, count, shift, out) 0
#define tuned_overlap_add(frame, window_q30, count, shift, sum) 0
#define tuned_drain(sum, count, out) 0
#endif

#define SAMPLE_LIMIT_BITS (PH_FFT_FORWARD_BITS + 2)

/* ---- Windows ---- */

/* Point n of a quarter sine wave that rises over `length` points. */
static int32_t rise_q30(int32_t n, int32_t length)
{
    return ph_sin_q30((uint32_t)(((int64_t)(2 * n + 1) << 29) / length));
}

static int32_t analysis_window_q30(const ph_stft_analysis *analysis, int32_t n)
{
    const int32_t size = analysis->fft.size;
    if (analysis->window == PH_WINDOW_HANN || analysis->window == PH_WINDOW_HAMMING) {
        const int32_t mean = analysis->window == PH_WINDOW_HANN ? 1 << 29 : PH_STFT_HAMMING_MEAN_Q30;
        const int32_t cosine = ph_cos_q30((uint32_t)n << (32 - analysis->fft.log2_size));
        return mean - ph_mul_round((1 << 30) - mean, cosine, 30);
    }
    const int32_t fall = analysis->window == PH_WINDOW_SINE ? size / 2 : analysis->hop;
    return n < size - fall ? rise_q30(n, size - fall) : rise_q30(size - 1 - n, fall);
}

/* The window whose products with the analysis window overlap to one. */
static void fill_synthesis_window(const ph_stft_analysis *analysis, int32_t span, int32_t *window_q30)
{
    const int32_t hop = analysis->hop, *const first_q30 = analysis->window_q30 + analysis->fft.size - span;
    if (analysis->window == PH_WINDOW_LOW_DELAY) {
        for (int32_t n = 0; n < span; n++)
            window_q30[n] = ph_narrow(ph_wide(rise_q30(n, hop), rise_q30(n, hop)) / first_q30[n]);
        return;
    }
    for (int32_t start = 0; start < hop; start++) {
        int64_t power_q30 = 0;
        for (int32_t n = start; n < span; n += hop)
            power_q30 += ph_mul_round(first_q30[n], first_q30[n], 30);
        for (int32_t n = start; n < span; n += hop)
            window_q30[n] = ph_narrow(ph_wide(first_q30[n], 1 << 30) / power_q30);
    }
}

/* ---- Loops over one stretch of a ring ---- */

PH_INLINE void deinterleave_body(const int32_t *restrict in, int32_t count, int32_t channels,
                                 int32_t *restrict out)
{
    /* Constant strides vectorise. */
    if (channels == 1)
        for (int32_t n = 0; n < count; n++)
            out[n] = in[n];
    else if (channels == 2)
        for (int32_t n = 0; n < count; n++)
            out[n] = in[2 * n];
    else
        for (int32_t n = 0; n < count; n++)
            out[n] = in[channels * n];
}
PH_VECTORISED(deinterleave, (const int32_t *in, int32_t count, int32_t channels, int32_t *out),
              (in, count, channels, out))

/* 30 bits times Q30, keeping the high word: PH_FFT_FORWARD_BITS. */
PH_INLINE void apply_window_body(const int32_t *restrict in, const int32_t *restrict window_q30,
                                 int32_t count, int32_t shift, int32_t *restrict out)
{
    for (int32_t n = tuned_window(in, window_q30, count, shift, out); n < count; n++)
        out[n] = ph_mul(ph_shl(in[n], shift), window_q30[n], 32);
}
PH_VECTORISED(apply_window,
              (const int32_t *in, const int32_t *window_q30, int32_t count, int32_t shift, int32_t *out),
              (in, window_q30, count, shift, out))

/* The frame stays below 2^30.5, so one that is shifted down needs no clipping and has room to round. */
PH_INLINE void overlap_add_body(const int32_t *restrict frame, const int32_t *restrict window_q30,
                                int32_t count, int32_t shift, int32_t *restrict sum)
{
    const int32_t done = tuned_overlap_add(frame, window_q30, count, shift, sum);
    if (shift < 0) {
        const int32_t half = 1 << (-shift - 1);
        for (int32_t n = done; n < count; n++)
            sum[n] = ph_add(sum[n], ph_mul_round(ph_add(frame[n], half) >> -shift, window_q30[n], 30));
    } else {
        const int32_t limit = PH_STFT_FRAME_LIMIT >> shift;
        for (int32_t n = done; n < count; n++) {
            const int32_t sample = ph_shl(ph_clamp(frame[n], -limit, limit), shift);
            sum[n] = ph_add(sum[n], ph_mul_round(sample, window_q30[n], 30));
        }
    }
}
PH_VECTORISED(overlap_add,
              (const int32_t *frame, const int32_t *window_q30, int32_t count, int32_t shift, int32_t *sum),
              (frame, window_q30, count, shift, sum))

PH_INLINE void drain_body(int32_t *restrict sum, int32_t count, int32_t *restrict out)
{
    for (int32_t n = tuned_drain(sum, count, out); n < count; n++) {
        out[n] = ph_clip_sample(sum[n]);
        sum[n] = 0;
    }
}
PH_VECTORISED(drain, (int32_t *sum, int32_t count, int32_t *out), (sum, count, out))

static void clear(int32_t *x, int32_t count)
{
    for (int32_t n = 0; n < count; n++)
        x[n] = 0;
}

static int32_t advance(int32_t position, int32_t step, int32_t length)
{
    return position + step - (position + step < length ? 0 : length);
}

/* ---- Analysis ---- */

void ph_stft_analysis_init(ph_stft_analysis *analysis, int32_t *words, ph_isa isa, int32_t size, int32_t hop,
                           int32_t window, int32_t channels)
{
    ph_fft_init(&analysis->fft, words, isa, size);
    analysis->hop = hop;
    analysis->window = window;
    analysis->channels = channels;
    analysis->hops = (size + hop - 1) / hop;
    analysis->window_q30 = words + PH_FFT_TWIDDLE_WORDS(size);
    analysis->history = analysis->window_q30 + size;
    analysis->scratch = analysis->history + channels * size;
    analysis->hop_bits = analysis->scratch + PH_STFT_SPECTRUM_WORDS(size);
    for (int32_t n = 0; n < size; n++)
        analysis->window_q30[n] = analysis_window_q30(analysis, n);
    analysis->oldest = analysis->oldest_hop = 0;
    clear(analysis->history, channels * size);
    clear(analysis->hop_bits, analysis->hops);
}

static void push(ph_stft_analysis *analysis, const int32_t *samples)
{
    const ph_isa isa = analysis->fft.isa;
    const int32_t size = analysis->fft.size, hop = analysis->hop, channels = analysis->channels;
    const int32_t before_wrap = ph_min(hop, size - analysis->oldest);
    for (int32_t channel = 0; channel < channels; channel++) {
        int32_t *const ring = analysis->history + channel * size;
        deinterleave(isa, samples + channel, before_wrap, channels, ring + analysis->oldest);
        if (before_wrap < hop)
            deinterleave(isa, samples + before_wrap * channels + channel, hop - before_wrap, channels, ring);
    }
    analysis->hop_bits[analysis->oldest_hop] = ph_block_bits(isa, samples, hop * channels);
    analysis->oldest = advance(analysis->oldest, hop, size);
    analysis->oldest_hop = advance(analysis->oldest_hop, 1, analysis->hops);
}

static int32_t transform(const ph_stft_analysis *analysis, int32_t *spectra)
{
    const ph_fft *const fft = &analysis->fft;
    const int32_t oldest = analysis->oldest, before_wrap = fft->size - oldest;
    int32_t bits = 0;
    for (int32_t n = 0; n < analysis->hops; n++)
        bits = ph_max(bits, analysis->hop_bits[n]);
    const int32_t shift = SAMPLE_LIMIT_BITS - bits;

    for (int32_t channel = 0; channel < analysis->channels; channel++) {
        const int32_t *const ring = analysis->history + channel * fft->size;
        int32_t *const frame = spectra + channel * PH_STFT_SPECTRUM_WORDS(fft->size);
        apply_window(fft->isa, ring + oldest, analysis->window_q30, before_wrap, shift, frame);
        apply_window(fft->isa, ring, analysis->window_q30 + before_wrap, oldest, shift, frame + before_wrap);
        ph_fft_forward(fft, frame, analysis->scratch);
    }
    return fft->log2_size - shift;
}

int32_t ph_stft_analyse(ph_stft_analysis *analysis, const int32_t *samples, int32_t *spectra)
{
    push(analysis, samples);
    return transform(analysis, spectra);
}

/* ---- Synthesis ---- */

void ph_stft_synthesis_init(ph_stft_synthesis *synthesis, int32_t *words, const ph_stft_analysis *analysis)
{
    const int32_t span = PH_STFT_SPAN(analysis->fft.size, analysis->hop, analysis->window);
    *synthesis = (ph_stft_synthesis){analysis, span, 0, words, words + span, words + 2 * span};
    fill_synthesis_window(analysis, span, synthesis->window_q30);
    clear(synthesis->overlap, span);
}

void ph_stft_synthesise(ph_stft_synthesis *synthesis, const int32_t *spectrum, int32_t exponent,
                        int32_t *samples)
{
    const ph_fft *const fft = &synthesis->analysis->fft;
    const int32_t words = PH_STFT_SPECTRUM_WORDS(fft->size), hop = synthesis->analysis->hop;
    const int32_t span = synthesis->span, oldest = synthesis->oldest, before_wrap = span - oldest;
    const int32_t raise = PH_FFT_INVERSE_BITS - ph_block_bits(fft->isa, spectrum, words);
    const int32_t shift = ph_min(ph_clamp(exponent, -64, 64) - raise - 1, PH_STFT_MAX_GAIN_BITS);

    if (shift > -31) { /* Anything quieter rounds to silence. */
        const int32_t *const frame = synthesis->frame + fft->size - span;
        const int32_t *const window = synthesis->window_q30;
        ph_block_shift(fft->isa, spectrum, words, raise, synthesis->frame);
        ph_fft_inverse(fft, synthesis->frame, synthesis->analysis->scratch);
        overlap_add(fft->isa, frame, window, before_wrap, shift, synthesis->overlap + oldest);
        overlap_add(fft->isa, frame + before_wrap, window + before_wrap, oldest, shift, synthesis->overlap);
    }
    const int32_t first = ph_min(hop, before_wrap);
    drain(fft->isa, synthesis->overlap + oldest, first, samples);
    drain(fft->isa, synthesis->overlap, hop - first, samples + first);
    synthesis->oldest = advance(oldest, hop, span);
}
