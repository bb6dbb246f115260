/* What the default locator's network sees of each band of two bins: candidate directions and features.
 *
 * A candidate is an intensity vector over its energy, in Q14: of length 1 for a lone plane wave, shorter in
 * a diffuse field. A level is the log2 of an energy, in Q8. No feature depends on the input's level. */
#ifndef PH_INTENSITY_H
#define PH_INTENSITY_H

#include "sensor.h"

#define PH_INTENSITY_FIRST_BIN 4
#define PH_INTENSITY_BANDS 60
#define PH_INTENSITY_FEATURES 48
#define PH_INTENSITY_FEATURE_BITS 5
#define PH_INTENSITY_VECTOR_BITS 14
#define PH_INTENSITY_MANTISSA_BITS 12

/* A band's vectors. First come five views of it: whole, each bin, and each half of the window. */
#define PH_INTENSITY_WHOLE 0
#define PH_INTENSITY_LOW 1
#define PH_INTENSITY_HIGH 2
#define PH_INTENSITY_EARLY 3
#define PH_INTENSITY_LATE 4
#define PH_INTENSITY_REACTIVE 5  /* Along the line from the direct sound to a reflection. */
#define PH_INTENSITY_LAST 6      /* WHOLE, a frame ago. */
#define PH_INTENSITY_LAST_LATE 7 /* LATE, a frame ago. */
#define PH_INTENSITY_SLOW 8      /* The mean of WHOLE over 16 frames. */
#define PH_INTENSITY_TRAIL 9     /* Its mean, weighted by rise, over 8 frames, */
#define PH_INTENSITY_NEAR 10     /* over three bands each side, */
#define PH_INTENSITY_WIDE 11     /* and over all bands. */
#define PH_INTENSITY_RECENT 12   /* The mean of WIDE over 4 frames. */
#define PH_INTENSITY_CANDIDATES 13
/* Evidence of the dipoles' gains: each one's share of the energy, and the squares of WHOLE. */
#define PH_INTENSITY_POWER 13
#define PH_INTENSITY_FLOW 14
#define PH_INTENSITY_VECTORS 15

/* In levels, of which 256 are 3 dB; the first three are for each frame. */
#define PH_INTENSITY_FLOOR_RISE 2
#define PH_INTENSITY_PEAK_FALL 64
#define PH_INTENSITY_TOP_FALL 3
#define PH_INTENSITY_FLOOR_MARGIN 256
#define PH_INTENSITY_MAX_RISE 1024
/* Added to a sum of rises, so that a mean of little evidence is short. */
#define PH_INTENSITY_TRAIL_PRIOR 64
#define PH_INTENSITY_NEAR_PRIOR 256
#define PH_INTENSITY_WIDE_PRIOR 1024
#define PH_INTENSITY_NEAR_BANDS 3

typedef struct {
    int32_t level, late_level;
    int32_t smooth, floor, peak, top; /* The level's mean over 4 frames, its minimum, and two maxima. */
    int32_t rise;                     /* How far the level is over both its mean and the floor. */
    int32_t trail_rise;               /* The decaying sum of past rises. */
    int32_t dryness_q14;              /* The mean squared length of WHOLE over 8 frames. */
    int32_t onset;                    /* The first feature, a frame ago. */
    int16_t vectors[PH_INTENSITY_VECTORS][3];
} ph_intensity_band;

/* Starts as zeros. */
typedef struct {
    ph_intensity_band bands[PH_INTENSITY_BANDS];
    int32_t started;
} ph_intensity;

/* Takes ph_sensor's spectra under a Hann window, and writes each band's features.
 * A frame of digital silence gives 0 and no features, and the levels then start afresh. */
int ph_intensity_analyse(ph_intensity *state, const int32_t *spectra, int32_t exponent, int8_t *features);

#endif
