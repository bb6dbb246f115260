/* What the network is told about each band: levels against each other and against their running means, and
 * coherences. None depends on the input's level. */
#ifndef PH_GUIDED_FEATURES_H
#define PH_GUIDED_FEATURES_H

#include "guided_steering.h"

#define PH_GUIDED_FEATURES 16 /* int8, Q7 */
#define PH_GUIDED_FEATURE_BITS 7
#define PH_GUIDED_MEAN_FRAMES 64
#define PH_GUIDED_MAX_BALANCE 2

/* Levels are log2 of a band's power, Q16. */
typedef struct {
    int32_t frames; /* in the running means so far, this one included */
    int32_t overall_level, balance;
    int32_t first_mean[PH_GUIDED_BANDS], filtered_mean[PH_GUIDED_BANDS], balance_mean[PH_GUIDED_BANDS];
    int32_t aperture[PH_GUIDED_BANDS]; /* log2 of the largest phase between the microphones, in radians */
    int8_t values[(PH_GUIDED_BANDS + 2) * PH_GUIDED_FEATURES]; /* with a band of zeros at either end */
} ph_guided_features;

void ph_guided_features_init(ph_guided_features *features, const int32_t *edges, int32_t phase_step);

/* Writes the values of one band. */
void ph_guided_measure(ph_guided_features *features, const ph_guided_signals *signals, const int32_t *edges,
                       int32_t band, int32_t cosine_q15);

/* After the last band of each frame. With `restart`, the means begin anew. */
void ph_guided_features_advance(ph_guided_features *features, int32_t restart);

#endif
