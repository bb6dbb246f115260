/* From blocks of four-channel audio in any layout to spectra of u, v, w and o: equation 2 of the paper. */
#ifndef PH_SENSOR_H
#define PH_SENSOR_H

#include "pyhearing.h"
#include "stft.h"

#define PH_SENSOR_FFT_SIZE 256
#define PH_SENSOR_BINS (PH_SENSOR_FFT_SIZE / 2 + 1)
#define PH_SENSOR_WORDS (2 * PH_SENSOR_BINS) /* of one channel's spectrum */
#define PH_SENSOR_SILENT_EXPONENT (8 - PH_STFT_SPECTRUM_BITS) /* of a frame of digital silence */
#define PH_SENSOR_FUMA_GAIN_Q30 759250125                     /* 1 / sqrt(2) */

typedef struct {
    ph_stft_analysis analysis;
    ph_layout layout;
    int32_t filled; /* Frames in `hop`. */
    int32_t exponent;
    int32_t hop[PH_LOCATOR_HOP * PH_LOCATOR_CHANNELS];
    int32_t spectra[PH_LOCATOR_CHANNELS * PH_SENSOR_WORDS];
    int32_t words[PH_STFT_ANALYSIS_WORDS(PH_SENSOR_FFT_SIZE, PH_LOCATOR_HOP, PH_LOCATOR_CHANNELS)];
} ph_sensor;

ph_status ph_sensor_init(ph_sensor *sensor, ph_isa isa, const ph_layout *layout, int32_t window);

/* Takes frames until the hop is full, and returns how many it took. */
size_t ph_sensor_fill_s16(ph_sensor *sensor, const int16_t *samples, size_t frames);
size_t ph_sensor_fill_s32(ph_sensor *sensor, const int32_t *samples, size_t frames);

/* If the hop is full: empties it, sets `spectra` and `exponent`, and returns 1. */
int ph_sensor_analyse(ph_sensor *sensor);

#endif
