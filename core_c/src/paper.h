/* The trackers of Reddy et al.: in each hop of speech, the 13-8-7 network or the peak of the correlation. */
#ifndef PH_PAPER_H
#define PH_PAPER_H

#include "gcc.h"
#include "layers.h"

#define PH_PAPER_HIDDEN 8
#define PH_PAPER_CLASSES 7
#define PH_PAPER_CLASS_CDEG 3000
#define PH_PAPER_INPUT_BITS 7
#define PH_PAPER_SCORE_BITS 8
#define PH_PAPER_LOG2_E_Q8 369
#define PH_PAPER_PHAT_STEPS 5
/* A microphone this far below the other (30 dB) is dead. */
#define PH_PAPER_DEAD_Q16 (10 << 16)

/* Each sets the angle and the confidence from the 13 points. */
void ph_paper_peak(const int32_t *points, ph_direction *direction);
void ph_paper_classify(ph_isa isa, const ph_model *model, const int32_t *points, ph_direction *direction);

#endif
