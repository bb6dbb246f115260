/* The chance that the talker is at each of 37 angles: a hidden Markov filter. The talker may drift to the
 * next angle or jump to any, and each band votes for the angles that explain its phase. */
#ifndef PH_BELIEF_H
#define PH_BELIEF_H

#include "cues.h"

#define PH_BELIEF_ANGLES 37
#define PH_BELIEF_STEP_CDEG 500
/* Chances in one hop, as 2^-shift: of moving to either neighbour, and of jumping to each angle. */
#define PH_BELIEF_DRIFT_SHIFT 7
#define PH_BELIEF_JUMP_SHIFT 17
/* A vote's length is in log2 of likelihood. */
#define PH_BELIEF_VOTE_BITS 9
#define PH_BELIEF_PHASOR_BITS 14
/* A measured device's phases, [angle][band], count this many bits to a turn. */
#define PH_BELIEF_PHASE_BITS 16
#define PH_BELIEF_PHASES (PH_BELIEF_ANGLES * PH_CUES_BANDS)

typedef struct {
    ph_isa isa;
    int32_t chances_q30[PH_BELIEF_ANGLES];
    int16_t phasors[PH_BELIEF_ANGLES][2 * PH_CUES_BANDS]; /* re, im of the coherence that each angle gives */
} ph_belief;

/* Without `phases`, the microphones are in free air. Writes each band's mean phasor to `diffuse_q14`. */
void ph_belief_init(ph_belief *belief, ph_isa isa, int32_t spacing_um, const int32_t *phases,
                    int32_t *diffuse_q14);

/* `votes` holds re, im for each band. */
void ph_belief_update(ph_belief *belief, const int16_t *votes);

#endif
