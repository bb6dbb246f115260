/* Streaming STFT in block floating point, one hop a call. The states point into the caller's `words`.
 *
 * spectrum * 2^exponent is the plain DFT of the windowed last `size` samples. */
#ifndef PH_STFT_H
#define PH_STFT_H

#include "fft.h"
#include "pyhearing.h"

#define PH_STFT_HAMMING_MEAN_Q30 579820585
/* A frame is clipped here before its synthesis window. Overlapping windows sum to 2 at most, so the
 * overlap cannot wrap. */
#define PH_STFT_FRAME_LIMIT ((1 << 30) - (1 << 16))
/* A frame that needs more gain than this is far beyond the limit already. */
#define PH_STFT_MAX_GAIN_BITS 20

#define PH_STFT_ANALYSIS_WORDS(size, hop, channels)                                                       \
    (PH_FFT_TWIDDLE_WORDS(size) + (2 + (channels)) * (size) + 2 + (size) / (hop) + 1)
/* The length of the synthesis window. */
#define PH_STFT_SPAN(size, hop, window) ((window) == PH_WINDOW_LOW_DELAY ? 2 * (hop) : (size))
#define PH_STFT_SYNTHESIS_WORDS(size, span) ((size) + 2 + 2 * (span))

typedef struct {
    ph_fft fft;
    int32_t hop, window, channels;
    int32_t oldest;                /* Position in each channel's ring of `size` samples. */
    int32_t hops, oldest_hop;      /* The same for `hop_bits`. */
    int32_t *window_q30, *history; /* One ring after the other. */
    int32_t *hop_bits;             /* ph_block_bits of each hop that the frame reaches into. */
    int32_t *scratch;
} ph_stft_analysis;

typedef struct {
    const ph_stft_analysis *analysis; /* Lends its twiddles and scratch. */
    int32_t span;                     /* The output lags the input by span - hop. */
    int32_t oldest;                   /* Position in the ring of `span` samples. */
    int32_t *window_q30, *overlap, *frame;
} ph_stft_synthesis;

/* `size` is a power of two. `hop` is 1 to size / 2; without synthesis, a symmetric window allows `size`. */
void ph_stft_analysis_init(ph_stft_analysis *analysis, int32_t *words, ph_isa isa, int32_t size, int32_t hop,
                           int32_t window, int32_t channels);

/* Takes one hop of interleaved samples within PH_SAMPLE_LIMIT. Writes one spectrum after the other and
 * returns their common exponent, from log2(size) - 30 for silence to log2(size). The loudest sample is
 * raised to 30 bits, and no window's mean exceeds 0.67. */
int32_t ph_stft_analyse(ph_stft_analysis *analysis, const int32_t *samples, int32_t *spectra);

/* One channel. An analysis may serve any number of syntheses, on one thread. */
void ph_stft_synthesis_init(ph_stft_synthesis *synthesis, int32_t *words, const ph_stft_analysis *analysis);

/* Takes any spectrum with any exponent, and writes one hop of samples clipped to PH_SAMPLE_LIMIT. */
void ph_stft_synthesise(ph_stft_synthesis *synthesis, const int32_t *spectrum, int32_t exponent,
                        int32_t *samples);

#endif
