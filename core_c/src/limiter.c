#include "limiter.h"

#include "arith.h"
#include "samples.h"

#define UNITY_Q30 (1 << 30)

void ph_limiter_init(ph_limiter *limiter, int32_t ceiling)
{
    const int32_t int16_step = 1 << PH_INT16_SHIFT;
    limiter->ceiling = ph_clamp(ceiling, PH_MIN_CEILING, PH_CEILING) / int16_step * int16_step;
    limiter->gain_q30 = UNITY_Q30;
}

PH_INLINE int32_t magnitude(int32_t sample) { return sample ^ (sample >> 31); }

/* The gain moves in a line to what the piece's peak allows; a fall ends by the first sample that needs it.
 * The clamp only takes up rounding, but it is what makes the ceiling a guarantee. No gain is above
 * 1, so any int32 sample is safe. */
static void limit_piece(ph_limiter *limiter, int32_t *samples, int32_t count)
{
    const int32_t ceiling = limiter->ceiling, start = limiter->gain_q30;
    int32_t peak = 0;
    for (int32_t n = 0; n < count; n++)
        peak = ph_max(peak, magnitude(samples[n]));
    if (start == UNITY_Q30 && peak < ceiling)
        return;

    const int32_t allowed = ph_exp2(ph_min(ph_log2_q16(ceiling) - ph_log2_q16(peak), 0) + (30 << 16));
    const int32_t end = ph_min(allowed, start + (start >> PH_LIMITER_RELEASE_SHIFT));
    int32_t ramp = 1;
    while (ramp < count && (end >= start || ph_mul(magnitude(samples[ramp - 1]), start, 30) <= ceiling))
        ramp++;
    const int32_t step = ph_abs(end - start) / ramp * (end < start ? -1 : 1);
    for (int32_t n = 0; n < count; n++) {
        const int32_t gain = end - step * ph_max(ramp - 1 - n, 0);
        samples[n] = ph_clamp(ph_mul_round(samples[n], gain, 30), -ceiling, ceiling);
    }
    limiter->gain_q30 = end;
}

void ph_limiter_process(ph_limiter *limiter, int32_t *samples, size_t frames)
{
    for (size_t done = 0; done < frames; done += PH_LIMITER_PIECE) {
        const size_t left = frames - done;
        limit_piece(limiter, samples + done, left < PH_LIMITER_PIECE ? (int32_t)left : PH_LIMITER_PIECE);
    }
}
