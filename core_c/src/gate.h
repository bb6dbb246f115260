/* When IVA may adapt: at start-up, after the talker has moved, and after a microphone fault. */
#ifndef PH_GATE_H
#define PH_GATE_H

#include "method.h"

/* Counts are in IVA frames of 64 ms. */
#define PH_GATE_LEARNING_FRAMES 86 /* speech frames of adaptation after each restart */
#define PH_GATE_HANGOVER_FRAMES 8  /* gaps this short count as speech: they show the noise alone */
#define PH_GATE_VOTES 6            /* the lead that a new direction needs over all others */
#define PH_GATE_MOVE_CDEG 2800     /* a move of 30 degrees, less a tracker's error */
#define PH_GATE_SAME_CDEG 1500

typedef enum { PH_GATE_WAIT, PH_GATE_REST, PH_GATE_ADAPT, PH_GATE_RESTART } ph_gate_order;

/* All zero at start-up. */
typedef struct {
    int32_t started;
    int32_t look_cdeg; /* the direction that the filter is for */
    int32_t candidate_cdeg, votes_q15;
    int32_t learning_frames, hangover_frames;
} ph_gate;

/* PH_GATE_WAIT until a direction is known. PH_GATE_RESTART: start afresh towards look_cdeg, and adapt. */
ph_gate_order ph_gate_update(ph_gate *gate, const ph_steering *steering);

#endif
