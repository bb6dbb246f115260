/* The chain around a method: monitor, offset, tracker, analysis, method, synthesis, amplifier. */
#ifndef PH_ENHANCER_H
#define PH_ENHANCER_H

#include "amplifier.h"
#include "method.h"
#include "monitor.h"
#include "offset.h"

struct ph_enhancer {
    int64_t hops, adapted_hops;
    const ph_method *method;
    void *method_state;
    ph_tracker *tracker;
    int32_t *pair, *spectra, *enhanced, *voice, *output; /* one hop each, in the order that they are made */
    ph_stft_analysis analysis;
    ph_stft_synthesis synthesis;
    ph_amplifier amplifier;
    ph_offset offsets[2];
    ph_monitor monitor;
    ph_steering steering;
    int32_t spacing_um, look_cdeg;
    int32_t filled; /* frames of `pair` taken in, and of `output` given out */
};

#endif
