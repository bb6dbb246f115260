/* Where to face. The focus follows the belief while someone speaks and rests in pauses. A new direction must
 * hold the belief for a time, which grows while directions keep contending: one jump is followed at once, and
 * two talkers at a time do not make it flip. */
#ifndef PH_FOCUS_H
#define PH_FOCUS_H

#include "belief.h"

/* A peak takes in this many angles to either side. */
#define PH_FOCUS_HALF_WIDTH 2
/* A peak further off than this is another direction. */
#define PH_FOCUS_NEAR_CDEG 2000
/* The chances of speech needed to refine the direction, to take a first one, and to challenge a settled one.
 * The last also raises the speech flag. */
#define PH_FOCUS_FAINT_Q15 8192
#define PH_FOCUS_FIRST_Q15 16384
#define PH_FOCUS_SURE_Q15 22938
/* Times are in hops of sure speech. */
#define PH_FOCUS_LEAST_PATIENCE_Q15 (4 << 15)
#define PH_FOCUS_MOST_DOUBT_Q15 (100 << 15)
#define PH_FOCUS_SWITCH_DOUBT_Q15 (8 << 15)
#define PH_FOCUS_DOUBT_GAIN 3
/* Means forget over 2^shift of them. */
#define PH_FOCUS_DOUBT_SHIFT 8
#define PH_FOCUS_GLIDE_SHIFT 3

typedef struct {
    int32_t support_q15;   /* how long the present direction has been borne out; 0 before there is one */
    int32_t challenge_q15; /* by how much other directions are ahead of it */
    int32_t doubt_q15;     /* patience added by earlier challenges */
    int32_t angle_cdeg;
    int32_t confidence_q15;
} ph_focus;

/* `focus` starts zeroed. Sets the angle and the confidence of `direction`. */
void ph_focus_update(ph_focus *focus, const int32_t *chances_q30, int32_t speech_q15,
                     ph_direction *direction);

#endif
