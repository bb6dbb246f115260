/* The guided method's sizes, and the data that its stages pass to each other. */
#ifndef PH_GUIDED_TYPES_H
#define PH_GUIDED_TYPES_H

#include "isa.h"

#define PH_GUIDED_SIZE 256
#define PH_GUIDED_BINS (PH_GUIDED_SIZE / 2) /* The last bin of the DFT is left out. */

/* The bands' edges are the model's constants. One group of bands is looked at in each hop, and a last hop
 * for what they share completes a frame. */
#define PH_GUIDED_BANDS 32
#define PH_GUIDED_WIDEST_BAND 24
#define PH_GUIDED_GROUPS 4
#define PH_GUIDED_GROUP_BANDS (PH_GUIDED_BANDS / PH_GUIDED_GROUPS)
#define PH_GUIDED_FRAME_HOPS (PH_GUIDED_GROUPS + 1)

/* A bin is the DFT over 2^PH_GUIDED_EXPONENT, clipped where a sine is 4 dB over full scale. The scale is
 * fixed because the filter mixes hops; its rounding noise is near -115 dBFS. */
#define PH_GUIDED_EXPONENT 6
#define PH_GUIDED_BIN_BITS 29 /* with the sign */
/* Whatever multiplies a bin is Q27. The filter's weights and the network's gains are within 8. */
#define PH_GUIDED_WEIGHT_BITS 27
#define PH_GUIDED_MAX_WEIGHT 8
#define PH_GUIDED_LOG_BEND_Q16 22715 /* log2(1 + t) is near t + 0.3466 t (1 - t) */

typedef struct {
    int32_t re[PH_GUIDED_BINS], im[PH_GUIDED_BINS];
} ph_guided_spectrum;

/* One hop. Both differences are equalised to the first microphone's level. */
typedef struct {
    ph_guided_spectrum first, second;
    ph_guided_spectrum difference; /* first - second */
    ph_guided_spectrum blocked;    /* the same, steered so that the look direction cancels */
    ph_guided_spectrum filtered;   /* the adaptive filter's output */
} ph_guided_signals;

/* What the network decides for a band: indices into its int16 outputs, Q10. The first PH_GUIDED_SHARES are
 * logits. */
#define PH_GUIDED_MASK 0          /* of the post-filter */
#define PH_GUIDED_TRUST 1         /* how much this frame counts in the filter's statistics, as an amplitude */
#define PH_GUIDED_FROM_FIRST 2    /* the filter is taught this much of `first`... */
#define PH_GUIDED_FROM_FILTERED 3 /* ...plus this much of `filtered` */
#define PH_GUIDED_KEEP 4          /* how much of its statistics the filter keeps */
#define PH_GUIDED_SHARES 5
#define PH_GUIDED_GAINS_RE 5 /* complex gains of `filtered`, `first` and `blocked` */
#define PH_GUIDED_GAINS_IM 8
#define PH_GUIDED_SLOPES 11 /* of the mask's logit within a frame, against two levels and time */
#define PH_GUIDED_DECISIONS 14

#endif
