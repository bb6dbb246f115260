/* A voice detector: speech is a level well above the lowest of the last 1.2 to 1.6 seconds.
 * Levels are log2 of energy in Q16, so one is 3 dB. */
#ifndef PH_VAD_H
#define PH_VAD_H

#include "pyhearing.h"

/* Differences over this many samples take out rumble, and peak at 2 kHz. */
#define PH_VAD_SPAN 4
#define PH_VAD_BLOCKS 4
#define PH_VAD_BLOCK_HOPS 20
#define PH_VAD_MARGIN_Q16 (7 << 14)
#define PH_VAD_HANGOVER_HOPS 2
#define PH_VAD_SILENCE (-(1 << 24))

typedef struct {
    int32_t started, smooth_q16;
    int32_t place;                  /* hops into the ring of blocks */
    int32_t lowest[PH_VAD_BLOCKS];  /* of the smoothed level in each */
    int32_t hangover;
} ph_vad;

/* The level of a hop of `samples` * 2^exponent, or PH_VAD_SILENCE. */
int32_t ph_vad_level(const int16_t *samples, int32_t exponent);

/* 1 for speech. `vad` starts zeroed. Digital silence says nothing about the noise, and is passed over. */
int32_t ph_vad_update(ph_vad *vad, int32_t level_q16);

#endif
