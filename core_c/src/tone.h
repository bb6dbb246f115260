/* Keeps a held tone from passing for a talker. The locator's network takes one for a vowel, and the splash
 * of its start or end for a consonant. Levels are those of intensity.h. */
#ifndef PH_TONE_H
#define PH_TONE_H

#include "intensity.h"

/* A band holds a tone once its level has stayed within 1 dB for 192 ms. Speech hardly ever does. */
#define PH_TONE_WOBBLE 85
#define PH_TONE_FRAMES 12
/* The loudest tone ends when it falls by 3 dB, and one that much louder is new. The frames around the moment
 * when either is noticed are no evidence. */
#define PH_TONE_STEP 256
#define PH_TONE_FRAMES_BEFORE 20
#define PH_TONE_FRAMES_AFTER 4
/* A band 45 dB below that tone holds only its leakage and distortion. */
#define PH_TONE_DEPTH (15 * 256)
/* The most for the sigmoid behind a covered band's vote: too little to count, but found on request. */
#define PH_TONE_MAX_WEIGHT_Q15 512

/* Starts as zeros. */
typedef struct {
    int16_t level[PH_INTENSITY_BANDS];  /* where each band's steady run began, */
    int16_t frames[PH_INTENSITY_BANDS]; /* and its length, up to PH_TONE_FRAMES */
    int32_t is_held, held_band, held_level; /* the loudest tone */
    int32_t frames_after, place, evidence_q16[PH_TONE_FRAMES_BEFORE];
} ph_tone;

void ph_tone_listen(ph_tone *tone, const ph_intensity_band *bands);

/* 1 if band `index` holds a tone, or lies under one. */
int ph_tone_covers(const ph_tone *tone, const ph_intensity_band *bands, int32_t index);

/* Takes the frame's evidence, which is below 2^22. Returns how much of the recent evidence is void. */
int32_t ph_tone_void_evidence(ph_tone *tone, int32_t evidence_q16);

#endif
