/* Keeps the attenuation limit in the samples that are heard. The post-filter keeps it over the whole analysis
 * window, but only that window's end is synthesised, and a predictable sound such as a siren can cancel
 * there. So the input and the output are compared at the middle of the synthesis window, over about 70 ms. */
#ifndef PH_GUIDED_GUARD_H
#define PH_GUIDED_GUARD_H

#include "guided_types.h"

/* The phase of that sample goes back 5 turns in this many bins. */
#define PH_GUIDED_GUARD_PERIOD 32
#define PH_GUIDED_GUARD_MEMORY_BITS 4
/* It aims 2^-4 above the limit, because it answers late. */
#define PH_GUIDED_GUARD_MARGIN_BITS 4

typedef struct {
    int64_t power,
        shared;        /* of the input, and between it and the output as it would be without `extra_q15` */
    int32_t extra_q15; /* the share of the first microphone to add to every band */
    int32_t cosine_q22[PH_GUIDED_GUARD_PERIOD], sine_q22[PH_GUIDED_GUARD_PERIOD];
} ph_guided_guard;

void ph_guided_guard_init(ph_guided_guard *guard);

/* Renews `extra_q15` from a hop's input and the output of the post-filter. */
void ph_guided_guard_listen(ph_guided_guard *guard, const ph_guided_spectrum *first, const int32_t *out,
                            int32_t floor_q15);

#endif
