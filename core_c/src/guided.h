/* The guided method. It runs its stages so that every hop of a frame costs about the same. */
#ifndef PH_GUIDED_H
#define PH_GUIDED_H

#include "guided_guard.h"
#include "guided_network.h"
#include "guided_post.h"
#include "pyhearing.h"
#include "guided_wiener.h"
#include "method.h"

/* The attenuation limit and the untouched share move by at most this much a hop. */
#define PH_GUIDED_FADE_Q15 1024
/* From this confidence in the look direction, nothing is held back. */
#define PH_GUIDED_SURE_Q15 8192
/* What the STFT gives for digital silence. */
#define PH_GUIDED_SILENT_EXPONENT (8 - PH_STFT_SPECTRUM_BITS)

typedef struct {
    ph_isa isa;
    int32_t started;
    int32_t aimed;        /* whether this frame has a look direction */
    int32_t phase, frame; /* the hop within a frame, and the frame within PH_GUIDED_SOLVE_FRAMES */
    int32_t stale_frames; /* left until every bin has dropped the statistics from before a microphone fault */
    int32_t restart;      /* whether this frame held a fault's end or digital silence */
    int32_t floor_q15, dry_q15;
    const ph_model *model;
    ph_guided_signals signals;
    ph_guided_steering steering;
    ph_guided_features features;
    ph_guided_network network;
    ph_guided_wiener wiener;
    ph_guided_post post;
    ph_guided_guard guard;
} ph_guided;

#endif
