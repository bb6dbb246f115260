#ifndef PH_LOCATOR_PUBLIC_H
#define PH_LOCATOR_PUBLIC_H

#include "pyhearing.h"

/* ---- Locator: the directions of several talkers, from one vector sensor or Ambisonic microphone ----
 *
 *     static uint64_t memory[PH_LOCATOR_BYTES / 8];
 *     const ph_locator_config config = {&ph_layout_ambix, &ph_model_locator};
 *     ph_locator *locator;
 *     ph_locator_init(memory, sizeof memory, &config, &locator);
 *     ph_locator_process_s16(locator, block, frames);      as audio arrives
 *
 *     ph_talker talkers[PH_LOCATOR_MAX_TALKERS];           whenever an answer is wanted
 *     int32_t found = ph_locator_talkers(locator, PH_LOCATOR_COUNT, talkers);
 *     ph_locator_forget(locator, 1);                       if the talkers may come, go or move
 */

#define PH_LOCATOR_RATE_HZ 8000
#define PH_LOCATOR_CHANNELS 4
#define PH_LOCATOR_HOP 128
#define PH_LOCATOR_MAX_TALKERS 12
#define PH_LOCATOR_BYTES 49152
#define PH_LOCATOR_COUNT 0
#define PH_LOCATOR_FORGET_ALL 63

/* What each channel holds. */
typedef struct {
    uint8_t channel[PH_LOCATOR_CHANNELS]; /* Those of the x, y and z dipoles, then of the pressure. */
    int32_t dipole_gain_q30;              /* Up to 1. Brings a dipole's peak to the pressure's level. */
} ph_layout;
extern const ph_layout ph_layout_avs;   /* u, v, w, o */
extern const ph_layout ph_layout_ambix; /* W, Y, Z, X; SN3D */
extern const ph_layout ph_layout_fuma;  /* W, X, Y, Z; W at -3 dB */

extern const ph_model ph_model_locator;

typedef struct {
    const ph_layout *layout;
    const ph_model *model;
} ph_locator_config;

typedef struct {
    int32_t azimuth_cdeg;   /* Anticlockwise from +x, -18000 to 18000. */
    int32_t elevation_cdeg; /* Up from the horizon, -9000 to 9000. */
    int32_t weight_q15;     /* This talker's share among those found. */
} ph_talker;

typedef struct ph_locator ph_locator;

size_t ph_locator_size(const ph_locator_config *config);

/* Also the reset. The layout is copied; the model must outlive the locator. */
ph_status ph_locator_init(void *memory, size_t bytes, const ph_locator_config *config, ph_locator **locator);

/* Any number of interleaved frames. How they are split into calls changes nothing. */
void ph_locator_process_s16(ph_locator *locator, const int16_t *samples, size_t frames);
void ph_locator_process_s32(ph_locator *locator, const int32_t *samples, size_t frames);

/* Writes the talkers heard so far, strongest first, and returns their number: `wanted`, or for
 * PH_LOCATOR_COUNT as many as stand out. Digital silence has none. `talkers` must have room for them.
 * Returns PH_ERROR_SETTING if `wanted` is out of range. Must not interrupt a process call, or be
 * interrupted by one: they share their scratch memory. */
int32_t ph_locator_talkers(ph_locator *locator, int32_t wanted, ph_talker *talkers);

/* Halves the weight of everything heard so far, that many times. */
void ph_locator_forget(ph_locator *locator, int32_t halvings);

/* The most frames that can wait in the buffer before they count. */
int32_t ph_locator_delay(const ph_locator *locator);

#endif
