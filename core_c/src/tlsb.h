/* The paper's soft masks: tandem local spectrogram blocks (equation 16) through its network, then its
 * softmax (18) or its SVM (20, 21). At 6.2 GMAC/s this is for a phone, not a microcontroller. */
#ifndef PH_TLSB_H
#define PH_TLSB_H

#include "layers.h"
#include "sensor.h"

#define PH_TLSB_REACH 5 /* B and C; also the frames by which a mask lags */
#define PH_TLSB_SIDE (2 * PH_TLSB_REACH + 1)
#define PH_TLSB_STRIDE (PH_TLSB_SIDE * PH_LOCATOR_CHANNELS)
#define PH_TLSB_INPUTS (PH_TLSB_SIDE * PH_TLSB_STRIDE)
#define PH_TLSB_HIDDEN 512
/* A feature is a quarter of the log2 of a power, over the running mean of that. */
#define PH_TLSB_FEATURE_BITS 5
#define PH_TLSB_MEAN_FRAMES 128

/* The model: three hidden layers, then both heads. Its constants are the heads' thresholds, in Q15. */
#define PH_TLSB_SOFTMAX 3
#define PH_TLSB_SVM 4
#define PH_TLSB_LAYERS 5
#define PH_TLSB_CONSTANTS 2
extern const ph_model ph_model_tlsb;

/* Starts as zeros, which is the mean level. So are bins beyond the spectrum, and digital silence. */
typedef struct {
    int32_t mean_q16, frames;
    /* [bin][frame][channel], so that the block of bin k is simply the bytes from k * PH_TLSB_STRIDE on. */
    int8_t features[(PH_SENSOR_BINS + 2 * PH_TLSB_REACH) * PH_TLSB_STRIDE + PH_TILE_INPUTS];
} ph_tlsb;

typedef struct {
    int8_t hidden[2][PH_SENSOR_BINS * PH_TLSB_HIDDEN];
    int16_t scores[2 * PH_SENSOR_BINS];
} ph_tlsb_scratch;

/* Takes ph_sensor's spectra under a Hamming window. */
void ph_tlsb_push(ph_tlsb *tlsb, const int32_t *spectra, int32_t exponent);

/* The mask of each bin of the middle frame. `head` is PH_TLSB_SOFTMAX or PH_TLSB_SVM. */
ph_status ph_tlsb_mask(ph_isa isa, const ph_tlsb *tlsb, const ph_model *model, int32_t head,
                       ph_tlsb_scratch *scratch, int16_t *mask_q15);

#endif
