/* Talkers from a direction map: lobes over a uniform floor, added one at a time and fitted by EM.
 *
 * At an angle a from its centre, a lobe is the cube of its closeness, WIDTH / (WIDTH + 1 - cos a): Student's
 * distribution on the sphere, at half its height 8 degrees out. */
#ifndef PH_MIXTURE_H
#define PH_MIXTURE_H

#include "direction_map.h"
#include "pyhearing.h"

#define PH_MIXTURE_WIDTH_Q15 1311
#define PH_MIXTURE_HEIGHT 100      /* over the uniform density: 4 / WIDTH */
#define PH_MIXTURE_REACH_Q15 16384 /* of 1 - cos a; beyond it a lobe is zero */
#define PH_MIXTURE_MIN_FLOOR_Q15 33
#define PH_MIXTURE_SEEDS 12
#define PH_MIXTURE_STEPS 4
/* For a given count, this many more are fitted, and those that matter least are then dropped. */
#define PH_MIXTURE_SPARE_LOBES 2
#define PH_MIXTURE_MAX_LOBES (PH_LOCATOR_MAX_TALKERS + PH_MIXTURE_SPARE_LOBES)

/* To count as a talker, a lobe raises the mean log2 likelihood by MIN_GAIN, and by MIN_BITS / evidence. */
#define PH_MIXTURE_MIN_GAIN_Q16 5200
#define PH_MIXTURE_MIN_BITS 27

/* The dipoles' log gains shrink towards zero as if this many bands had voted for that. */
#define PH_MIXTURE_GAIN_PRIOR 100
#define PH_MIXTURE_MAX_LOG_GAIN_Q12 1600
#define PH_MIXTURE_LOG2_E_Q4 23

typedef struct {
    int16_t direction[3]; /* Q14 */
    uint16_t share_q15;
    int32_t stray; /* The share that no lobe explains, in Q20, above the point's index in 10 bits. */
} ph_mixture_point;

typedef struct {
    ph_mixture_point points[PH_DIRECTION_MAP_CELLS];
} ph_mixture_scratch;

/* As ph_locator_talkers, for `wanted` in range. */
int32_t ph_mixture_fit(const int64_t *map, int32_t wanted, ph_mixture_scratch *scratch, ph_talker *talkers);

#endif
