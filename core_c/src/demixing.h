/* One frequency bin of IVA: its demixing matrix W, the natural-gradient step, and the filter that results. */
#ifndef PH_DEMIXING_H
#define PH_DEMIXING_H

#include "isa.h"

#define PH_DEMIXING_FILTER_BITS 25
#define PH_DEMIXING_ROW_BITS 28
#define PH_DEMIXING_FORGET_SHIFT 6 /* covariances remember 64 frames */
#define PH_DEMIXING_LOAD_SHIFT 13  /* diagonal loading against the trace; it bounds the noise gain */
#define PH_DEMIXING_STEP_SHIFT 1   /* half of the step that would zero the gradient */
#define PH_DEMIXING_GAIN_BITS 3    /* filters with a gain much above 8 are refused */

/* Complex numbers are re,im pairs throughout. */
typedef struct {
    int64_t covariance[2][4]; /* V of each source: |x0|^2, |x1|^2, x0 conj(x1), at any one scale */
    int32_t rows[2][4];       /* W. A row's scale is free: its largest part has PH_DEMIXING_ROW_BITS */
    int32_t filter[4];        /* row 0 projected back to the first microphone, Q25, each tap below 23 */
    int32_t steering[2];      /* the second microphone over the first, for the look direction, Q30 */
} ph_demixing;

/* Makes W a beam and a null towards `steering`, which fixes the order of the outputs. */
void ph_demixing_point(ph_demixing *bin);

/* One frame of one bin: both microphones, with a norm below 2^30, and a weight below 2^30 for each source. */
typedef struct {
    int32_t x[4], weights[2];
} ph_observation;

/* Each of `count` bins takes in its observation and steps W. A step that would swap the outputs or make W
 * singular points it afresh. */
void ph_demixing_adapt(ph_isa isa, ph_demixing *bins, const ph_observation *observations, int32_t count);

#endif
