/* What the steered tracker hears in each band of a hop: how its level stands against its past, and how
 * steadily the two microphones agree. No cue depends on either microphone's gain. */
#ifndef PH_CUES_H
#define PH_CUES_H

#include "correlation.h"
#include "fft.h"
#include "pyhearing.h"

#define PH_CUES_FFT 256
#define PH_CUES_BANDS 32
#define PH_CUES_FIRST_BIN 2
/* Bands are 2, then 4, then 6 bins wide, with this many of each width. */
#define PH_CUES_BANDS_PER_WIDTH 12
#define PH_CUES_COUNT 16
#define PH_CUES_BITS 4
/* The cue that is a quarter of the band's level over the mean of all. */
#define PH_CUES_SHAPE 5

/* Running means forget over 2^shift hops. */
#define PH_CUES_FAST_SHIFT 2
#define PH_CUES_RECENT_SHIFT 3
#define PH_CUES_SLOW_SHIFT 6
/* Levels are log2 of power. These are their steps in one hop. */
#define PH_CUES_FLOOR_RISE_Q16 2048
#define PH_CUES_PEAK_FALL_Q16 1536
/* Squared distances between coherences under 2^-12 count as that. */
#define PH_CUES_NEAREST_BITS 12
/* log2(1 + t) is near t + t (1 - t) times this. */
#define PH_CUES_BOW_Q5 11
/* A microphone this many bits (30 dB) below the other is dead. */
#define PH_CUES_DEAD_BITS 5
/* A band 51 dB under the loudest holds only leakage, whose coherence is false: it gets that of hiss. */
#define PH_CUES_EMPTY_Q16 (17 << 16)

/* A complex coherence with PH_COEFFICIENT_BITS. */
typedef struct {
    int32_t re, im;
} ph_coherence;

/* Levels are in Q16. `balance` is the first microphone's level less the second's. */
typedef struct {
    int32_t level, last, fast, slow, floor, peak, balance, usual_balance;
    ph_coherence now, previous, recent, usual;
} ph_cue_band;

typedef struct {
    ph_fft fft;
    int32_t live; /* microphones that gave sound in this hop; a dead one is replaced by the other */
    int32_t seen; /* hops so far, until the slow means have started */
    int32_t exponents[2];
    int32_t twiddles[PH_FFT_TWIDDLE_WORDS(PH_CUES_FFT)];
    int32_t spectra[2][PH_CUES_FFT + 2], scratch[PH_CUES_FFT + 2];
    ph_cue_band bands[PH_CUES_BANDS];
    int16_t window_q15[PH_TRACKER_HOP];
    int8_t values[PH_CUES_BANDS][PH_CUES_COUNT];
} ph_cues;

/* The first bin of a band, or for PH_CUES_BANDS the end of the last. */
int32_t ph_cues_edge(int32_t band);

/* `cues` is zeroed. `diffuse_q14` is each band's coherence for sound from all round. */
void ph_cues_init(ph_cues *cues, ph_isa isa, const int32_t *diffuse_q14);

/* Call these in turn for each hop, the last two only if `live`. Afterwards `values`, `now`, `recent` and
 * `usual` hold until ph_cues_remember, which takes the hop into the running means. */
void ph_cues_transform(ph_cues *cues, const int32_t *hop);
void ph_cues_measure(ph_cues *cues);
void ph_cues_remember(ph_cues *cues);

#endif
