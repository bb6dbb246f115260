#include "tone.h"

#include "arith.h"

/* Levels are within 2^15. */
void ph_tone_listen(ph_tone *tone, const ph_intensity_band *bands)
{
    int32_t loudest = 0;
    for (int32_t i = 0; i < PH_INTENSITY_BANDS; i++) {
        if (ph_abs(bands[i].level - tone->level[i]) > PH_TONE_WOBBLE) {
            tone->level[i] = (int16_t)bands[i].level;
            tone->frames[i] = 0;
        } else if (tone->frames[i] < PH_TONE_FRAMES) {
            tone->frames[i]++;
        }
        loudest = bands[i].level > bands[loudest].level ? i : loudest;
    }
    const int32_t level = bands[loudest].level;
    const int is_new = !tone->is_held || level > tone->held_level + PH_TONE_STEP;
    const int starts = tone->frames[loudest] == PH_TONE_FRAMES && is_new;
    const int ends = tone->is_held && bands[tone->held_band].level < tone->held_level - PH_TONE_STEP;
    tone->frames_after = starts || ends ? PH_TONE_FRAMES_AFTER : ph_max(tone->frames_after - 1, 0);
    if (starts || ends) {
        tone->is_held = starts;
        tone->held_band = loudest;
        tone->held_level = level;
    }
}

int ph_tone_covers(const ph_tone *tone, const ph_intensity_band *bands, int32_t index)
{
    return tone->frames[index] == PH_TONE_FRAMES ||
           (tone->is_held && bands[index].level < tone->held_level - PH_TONE_DEPTH);
}

int32_t ph_tone_void_evidence(ph_tone *tone, int32_t evidence_q16)
{
    int32_t void_q16 = 0;
    tone->evidence_q16[tone->place] = evidence_q16;
    tone->place = (tone->place + 1) % PH_TONE_FRAMES_BEFORE;
    for (int32_t i = 0; tone->frames_after && i < PH_TONE_FRAMES_BEFORE; i++) {
        void_q16 += tone->evidence_q16[i];
        tone->evidence_q16[i] = 0;
    }
    return void_q16;
}
