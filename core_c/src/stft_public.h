#ifndef PH_STFT_PUBLIC_H
#define PH_STFT_PUBLIC_H

#include "pyhearing.h"

/* ---- Streaming STFT ---- */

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

#endif
