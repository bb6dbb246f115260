/* From the STFT's two spectra to the guided method's signals: the microphones and their two differences. */
#ifndef PH_GUIDED_STEERING_H
#define PH_GUIDED_STEERING_H

#include "guided_types.h"

/* A difference is raised by at most this, over the half that it gets where the pair is wide. */
#define PH_GUIDED_MAX_BOOST 20
/* The look direction's cosine moves by at most this much a frame. */
#define PH_GUIDED_SLEW_Q15 8192
#define PH_GUIDED_TWO_PI_Q16 411775
#define PH_GUIDED_PHASE_PER_CDEG 119305 /* 2^32 / 36000 */

typedef struct {
    int32_t phase_step; /* between the microphones for sound along their axis, from bin to bin; 2^32 a turn */
    int32_t cosine_q15; /* of the look direction */
    int32_t equaliser[PH_GUIDED_BINS];
    ph_guided_spectrum aligner_q29; /* makes the look direction at the second microphone equal the first */
} ph_guided_steering;

void ph_guided_steering_init(ph_guided_steering *steering, int32_t spacing_um);

/* Turns towards `look_cdeg`, at once if `jump`. `balance_q16` is log2 of the second microphone's power over
 * the first's, within 2. */
void ph_guided_steer(ph_guided_steering *steering, int32_t look_cdeg, int32_t balance_q16, int32_t jump);

/* Fills all of `signals` but `filtered`. May overwrite `spectra`. */
void ph_guided_split(ph_isa isa, const ph_guided_steering *steering, int32_t *spectra, int32_t exponent,
                     ph_guided_signals *signals);

#endif
