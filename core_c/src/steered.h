/* The default tracker. A small network reads the cues, and says whether someone speaks and how far to trust
 * each band's phase. The bands then vote on the belief, and the focus decides where to face. */
#ifndef PH_STEERED_H
#define PH_STEERED_H

#include "belief.h"
#include "focus.h"
#include "layers.h"

#define PH_STEERED_STEPS 5

/* Widths. Each band is squeezed for the context that all share, and has a hidden layer of its own. */
#define PH_STEERED_SQUEEZED 4
#define PH_STEERED_CONTEXT 24
#define PH_STEERED_HIDDEN 12
/* A band's trust: log2 of its weight, and how much of its usual and its recent coherence to take off. */
#define PH_STEERED_TRUSTS 3
/* The context adds to the first two of those, [2][bands], and ends with the log odds of speech. */
#define PH_STEERED_HINTS (2 * PH_CUES_BANDS + 1)
#define PH_STEERED_MAX_LOG2_WEIGHT 4
/* A band this many steps of PH_CUES_SHAPE (42 dB) under the loudest holds only what the window leaks from
 * others, as above 4 kHz in telephone audio. It has no vote. */
#define PH_STEERED_EMPTY_STEPS 56

/* The layers, in the model's order. The GRU has two. */
#define PH_STEERED_SQUEEZE 0
#define PH_STEERED_EMBED 1
#define PH_STEERED_GRU 2
#define PH_STEERED_HINT 4
#define PH_STEERED_BAND 5
#define PH_STEERED_TRUST 6
#define PH_STEERED_LAYERS 7

typedef struct {
    const ph_model *model;
    ph_cues cues;
    ph_belief belief;
    ph_focus focus;
    int16_t memory[PH_STEERED_CONTEXT], gates[PH_GRU_SCRATCH(PH_STEERED_CONTEXT, 1)];
    int16_t trusts[PH_CUES_BANDS][PH_STEERED_TRUSTS], votes[2 * PH_CUES_BANDS];
    int8_t squeezed[PH_CUES_BANDS * PH_STEERED_SQUEEZED];
    int8_t embedded[PH_PADDED(PH_STEERED_CONTEXT)], context[PH_PADDED(PH_STEERED_CONTEXT)];
    int8_t hidden[PH_CUES_BANDS * PH_PADDED(PH_STEERED_HIDDEN)];
    int16_t hints[PH_STEERED_HINTS];
} ph_steered;

#endif
