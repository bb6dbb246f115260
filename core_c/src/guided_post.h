/* The guided method's post-filter: complex gains mix three signals, a mask that follows their level from hop
 * to hop scales the mix, and enough of the first microphone is added to keep the attenuation limit. */
#ifndef PH_GUIDED_POST_H
#define PH_GUIDED_POST_H

#include "guided_types.h"

#define PH_GUIDED_MIXED 3    /* `filtered`, `first` and `blocked` */
#define PH_GUIDED_MAX_RISE 4 /* of a level within a frame, in log2 of power */
#define PH_GUIDED_OUT_EXPONENT (PH_GUIDED_EXPONENT + 2)

typedef struct {
    ph_guided_spectrum gains[PH_GUIDED_MIXED], mix;
    /* A band may write up to three bins too far, which the next band overwrites. */
    int32_t mask_q30[PH_GUIDED_BINS + 4], direct_q30[PH_GUIDED_BINS + 4];
    int32_t decided_levels[PH_GUIDED_BANDS][2]; /* of the mix and of `first`, when the network last looked */
    int32_t along_q12[PH_GUIDED_BANDS];         /* how much of `first` the mix holds */
    int16_t masks[PH_GUIDED_BANDS];
} ph_guided_post;

/* Takes a band's new decisions, for the bins from `low` to before `high`. */
void ph_guided_post_set(ph_guided_post *post, int32_t low, int32_t high, const int16_t *decisions);

/* How much of `first` is in the output. The gain that adds it stops at 2. */
typedef struct {
    int32_t floor_q15; /* at least this in each band */
    int32_t dry_q15;   /* this share is left untouched */
    int32_t extra_q15; /* and this is added */
} ph_guided_limits;

/* Every hop. `phase` counts the hops of a frame. `out` is interleaved, within 2^28, and has the exponent
 * PH_GUIDED_OUT_EXPONENT. */
void ph_guided_post_run(ph_isa isa, ph_guided_post *post, const ph_guided_signals *signals,
                        const int32_t *edges, const int16_t *decisions, int32_t phase,
                        ph_guided_limits limits, int32_t *out);

#endif
