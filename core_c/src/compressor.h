/* Wide-dynamic-range compression. Band levels come from the low-delay STFT. The gains are applied to the
 * samples, by a cascade of minimum-phase shelves: applied to the bins, a steep prescription would raise each
 * frame's leakage into audible distortion. */
#ifndef PH_COMPRESSOR_H
#define PH_COMPRESSOR_H

#include "pyhearing.h"

#define PH_COMPRESSOR_SIZE 256
#define PH_COMPRESSOR_FIRST_CENTRE_HZ 250
#define PH_COMPRESSOR_FIRST_BIN 3 /* clear of DC */
#define PH_COMPRESSOR_SHELVES (PH_FITTING_BANDS - 1)
/* A band counts as at most this much quieter than its neighbour, since a shelf also lifts the next band. */
#define PH_COMPRESSOR_SPREAD_DB 6
#define PH_COMPRESSOR_DAMPING_Q28 214748365 /* 1/Q = 0.8: steeper than Butterworth, for 1 dB of overshoot */
#define PH_COMPRESSOR_MAX_STEP_LOG2 4       /* 24 dB from band to band */
#define PH_COMPRESSOR_SLACK_LOG2_Q16 2721    /* 0.25 dB: a steady tone's ripple moves no gain */
#define PH_COMPRESSOR_DC_SHIFT 7            /* below 20 Hz nothing is amplified */
/* Inside the cascade full scale is 2^22, and the signal clips 30 dB above it. */
#define PH_COMPRESSOR_HEADROOM_BITS 5
#define PH_COMPRESSOR_SIGNAL_BITS 27

typedef struct {
    int32_t gain_log2_q16[PH_FITTING_BANDS];
    int32_t base_gain_q16, dc;
    int32_t integrators[PH_COMPRESSOR_SHELVES][2];
} ph_compressor_ear;

typedef struct {
    const ph_fitting *fitting;
    int32_t end_bin[PH_FITTING_BANDS];
    int32_t corner_log2_q16[PH_COMPRESSOR_SHELVES]; /* of tan(pi f / rate) at each band edge */
    int32_t level_db_q8[PH_FITTING_BANDS];
    ph_compressor_ear ears[PH_EARS];
} ph_compressor;

/* `compressor` is zeroed. Refuses a fitting that is out of range. */
ph_status ph_compressor_init(ph_compressor *compressor, const ph_fitting *fitting);

/* Takes the band levels from a PH_COMPRESSOR_SIZE spectrum that ends with the samples to be applied next. */
void ph_compressor_measure(ph_compressor *compressor, const int32_t *spectrum, int32_t exponent);

/* Up to PH_AMPLIFIER_HOP samples for one ear, within PH_SAMPLE_LIMIT. A limiter must follow. */
void ph_compressor_apply(ph_compressor *compressor, int32_t ear, const int32_t *input, int32_t count,
                         int32_t *output);

#endif
