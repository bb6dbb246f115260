/* Cross-correlation of one hop, plain or whitened, at the 13 whole lags of a 13 cm pair. For another spacing
 * the 13 points keep their angles, and so fall between lags. */
#ifndef PH_GCC_H
#define PH_GCC_H

#include "correlation.h"
#include "fft.h"
#include "pyhearing.h"

#define PH_GCC_POINTS 13
#define PH_GCC_WHOLE_LAG_SPACING_UM 130000
/* Points between lags are read off the polynomial through this many. */
#define PH_GCC_TAPS 8
/* The furthest lag that the widest pair needs. */
#define PH_GCC_REACH (PH_GCC_POINTS / 2 * PH_MAX_SPACING_UM / PH_GCC_WHOLE_LAG_SPACING_UM + PH_GCC_TAPS / 2)
#define PH_GCC_SAMPLE_BITS 14
#define PH_GCC_WEIGHT_BITS 27
#define PH_GCC_FFT 512
/* A bin 54 dB under the loudest holds only leakage, which whitening would make a peak of at lag 0. */
#define PH_GCC_EMPTY_BITS 18

typedef struct {
    ph_isa isa;
    int32_t reach;                /* lags from -reach to reach are needed */
    int32_t first[PH_GCC_POINTS]; /* each point's first tap, as an index into `lags` */
    int32_t weights[PH_GCC_POINTS][PH_GCC_TAPS];
    int32_t exponents[2]; /* samples * 2^exponent are the input's units */
    /* Each channel of the hop without its mean, between two runs of PH_GCC_REACH zeros. */
    int16_t samples[2][PH_TRACKER_HOP + 2 * PH_GCC_REACH];
    int64_t sums[2 * PH_GCC_REACH + 1];
    /* Correlation coefficients. Past the middle, the second channel is the later one. */
    int32_t lags[2 * PH_GCC_REACH + 1], points[PH_GCC_POINTS];
} ph_gcc;

/* What the phase transform needs besides. */
typedef struct {
    ph_fft fft;
    int32_t twiddles[PH_FFT_TWIDDLE_WORDS(PH_GCC_FFT)], spectra[2][PH_GCC_FFT + 2], scratch[PH_GCC_FFT + 2];
} ph_phat;

/* `gcc` is zeroed. */
void ph_gcc_init(ph_gcc *gcc, ph_isa isa, int32_t spacing_um);
void ph_gcc_load(ph_gcc *gcc, const int32_t *hop);

/* Fills `sums`, which are exact, and `points`. */
void ph_gcc_plain(ph_gcc *gcc);

/* The phase transform in parts of like cost: a spectrum for each channel, whitening, and then `points`. */
void ph_phat_init(ph_phat *phat, ph_isa isa);
void ph_phat_spectrum(ph_phat *phat, const ph_gcc *gcc, int32_t channel);
void ph_phat_whiten(ph_phat *phat);
void ph_phat_points(ph_phat *phat, ph_gcc *gcc);

#endif
