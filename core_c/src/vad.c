#include "vad.h"

#include "arith.h"

/* The energy is under 2^41, and exponents are within 17, so levels are under 2^23. */
int32_t ph_vad_level(const int16_t *samples, int32_t exponent)
{
    int64_t energy = 0;
    for (int32_t n = PH_VAD_SPAN; n < PH_TRACKER_HOP; n++) {
        const int32_t change = samples[n] - samples[n - PH_VAD_SPAN];
        energy += ph_wide(change, change);
    }
    return energy ? ph_log2_q16(energy) + ph_shl(exponent, 17) : PH_VAD_SILENCE;
}

int32_t ph_vad_update(ph_vad *vad, int32_t level_q16)
{
    if (level_q16 == PH_VAD_SILENCE)
        return vad->hangover = 0;
    if (!vad->started) {
        vad->started = 1;
        vad->smooth_q16 = level_q16;
        for (int32_t block = 0; block < PH_VAD_BLOCKS; block++)
            vad->lowest[block] = level_q16;
    }
    vad->smooth_q16 += (level_q16 - vad->smooth_q16) >> 1;
    int32_t *lowest = &vad->lowest[vad->place / PH_VAD_BLOCK_HOPS];
    *lowest = vad->place % PH_VAD_BLOCK_HOPS ? ph_min(*lowest, vad->smooth_q16) : vad->smooth_q16;
    vad->place = (vad->place + 1) % (PH_VAD_BLOCKS * PH_VAD_BLOCK_HOPS);

    int32_t floor_q16 = vad->smooth_q16;
    for (int32_t block = 0; block < PH_VAD_BLOCKS; block++)
        floor_q16 = ph_min(floor_q16, vad->lowest[block]);
    const int is_loud = vad->smooth_q16 > floor_q16 + PH_VAD_MARGIN_Q16;
    vad->hangover = is_loud ? PH_VAD_HANGOVER_HOPS + 1 : ph_max(vad->hangover - 1, 0);
    return vad->hangover > 0;
}
