/* The default locator: sensor, intensity, tone, network, direction map, mixture. */
#ifndef PH_LOCATOR_H
#define PH_LOCATOR_H

#include "pyhearing.h"

#define PH_LOCATOR_LAYERS 4
#define PH_LOCATOR_HIDDEN 64
#define PH_LOCATOR_LAST_HIDDEN 32

/* The network's outputs for a band, in Q10. First comes a factor for each of its vectors: the candidates
 * mix into its direction, and the rest into its estimate of the dipoles' log gains. Then: */
#define PH_LOCATOR_LIFT 15        /* A quarter of this is added upwards, against the floor's reflection. */
#define PH_LOCATOR_WEIGHT 16      /* The vote's evidence is the square of this one's sigmoid. */
#define PH_LOCATOR_GAIN_WEIGHT 17 /* The sigmoid of this weighs the gains. */
#define PH_LOCATOR_OUTPUTS 18

/* A vote's weight is its evidence times this power of its energy, so that near talkers outvote a crowd
 * behind them. The offset brings the highest level, 80 in log2, to 2^25. */
#define PH_LOCATOR_LOUDNESS_Q8 112
#define PH_LOCATOR_LOUDNESS_OFFSET_Q16 (10 << 16)

/* The direction map inside, for a host that draws it or adds maps up. */
int64_t *ph_locator_map(ph_locator *locator);

#endif
