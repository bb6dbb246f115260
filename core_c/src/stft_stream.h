/* The public STFT processors: any block length, either sample format, checked settings. */
#ifndef PH_STFT_STREAM_H
#define PH_STFT_STREAM_H

#include "stft.h"

/* In both, the stages' words follow the struct. */
struct ph_stft {
    ph_stft_analysis analysis;
    int32_t *pending; /* One hop of interleaved samples. */
    int32_t pending_frames;
};

struct ph_istft {
    ph_stft tables; /* Of one channel. Its `pending` holds each channel's output in turn. */
    ph_stft_synthesis syntheses[PH_STFT_MAX_CHANNELS];
    int32_t channels;
};

#endif
