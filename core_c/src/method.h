/* What an enhancement method owes the enhancer: one spectrum made from the pair's two, hop by hop. */
#ifndef PH_METHOD_H
#define PH_METHOD_H

#include "isa.h"
#include "pyhearing.h"

#define PH_BROADSIDE_CDEG 9000
#define PH_RECOVERED_SIGNAL 1   /* the method was bypassed meanwhile */
#define PH_RECOVERED_POLARITY 2 /* the method has been hearing an inverted microphone */

typedef struct {
    int32_t look_cdeg;      /* 0 to 18000; broadside while unknown */
    int32_t confidence_q15; /* full when the user gave the direction, 0 while it is unknown */
    int32_t speech;         /* 1 if the hop held speech, or no tracker listened */
    int32_t floor_q15;      /* the attenuation limit, as an amplitude */
    int32_t recovered;      /* 0, or PH_RECOVERED_* on the first hop after a microphone fault */
} ph_steering;

struct ph_method {
    int32_t size, hop, window; /* its STFT, which the enhancer runs; the hop is a multiple of 8 */
    size_t state_bytes;
    /* `state` is zeroed. */
    ph_status (*init)(void *state, int32_t spacing_um, const ph_model *model, ph_isa isa);
    /* `spectra` may be overwritten. Returns the exponent of `out`. */
    int32_t (*enhance)(void *state, int32_t *spectra, int32_t exponent, const ph_steering *steering,
                       int32_t *out);
    /* Only for a gated method, else null: whether the last hop adapted. The tracker then always runs, for
     * its speech flag. */
    int32_t (*adapted)(const void *state);
};

#endif
