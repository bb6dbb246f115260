#ifndef PH_STFT_PUBLIC_H
#define PH_STFT_PUBLIC_H

#include "pyhearing.h"

/* ---- Streaming STFT and its inverse ----
 *
 * Spectra are block floating point. spectrum * 2^exponent is the plain DFT of the windowed last `size`
 * samples, taken as int32 samples. int16 audio comes back from the pair exactly. */

#define PH_STFT_MIN_SIZE 16
#define PH_STFT_MAX_SIZE 2048
#define PH_STFT_MAX_CHANNELS 4

#define PH_WINDOW_SINE 0
#define PH_WINDOW_HANN 1
#define PH_WINDOW_HAMMING 2
/* Rises slowly and falls within one hop. Synthesis spans only the last two hops. */
#define PH_WINDOW_LOW_DELAY 3

/* One channel's spectrum is re, im of bins 0 to size / 2. Analysis keeps magnitudes below 2^30. */
#define PH_STFT_SPECTRUM_WORDS(size) ((size) + 2)
#define PH_STFT_SPECTRUM_BITS 30

typedef struct {
    int32_t size;     /* A power of two. */
    int32_t hop;      /* 1 to size / 2. */
    int32_t window;   /* PH_WINDOW_* */
    int32_t channels; /* Interleaved. They share one exponent. */
} ph_stft_config;

typedef struct ph_stft ph_stft;
typedef struct ph_istft ph_istft;

#define PH_STFT_BYTES(size, hop, channels)                                                                \
    (128 + 14 * (size) + 4 * (channels) * ((size) + (hop)) + 4 * ((size) / (hop)))
#define PH_ISTFT_BYTES(size, hop, channels)                                                               \
    (PH_STFT_BYTES(size, hop, 1) + 256 + (channels) * (12 * (size) + 8))

/* The sizes are 0 for a null or unsupported config. Init is also the reset. */
size_t ph_stft_size(const ph_stft_config *config);
size_t ph_istft_size(const ph_stft_config *config);
ph_status ph_stft_init(void *memory, size_t bytes, const ph_stft_config *config, ph_stft **out);
ph_status ph_istft_init(void *memory, size_t bytes, const ph_stft_config *config, ph_istft **out);

/* Takes any number of frames, and returns how many hops they completed: frames / hop + 1 at most. For each
 * it writes one exponent, and one spectrum for each channel. */
size_t ph_stft_process_s16(ph_stft *stft, const int16_t *in, size_t frames, int32_t *spectra,
                           int32_t *exponents);
size_t ph_stft_process_s32(ph_stft *stft, const int32_t *in, size_t frames, int32_t *spectra,
                           int32_t *exponents);

/* Takes any values in that layout, and writes hops * hop frames, clipped to their range. */
void ph_istft_process_s16(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                          int16_t *out);
void ph_istft_process_s32(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                          int32_t *out);

/* Samples from the window's peak to the end of the hop that gave the spectrum. */
int32_t ph_stft_delay(const ph_stft *stft);

/* Samples by which the inverse's output lags the STFT's input. */
int32_t ph_istft_delay(const ph_istft *istft);

#endif
