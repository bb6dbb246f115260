#include "guided_guard.h"

#include "guided_bins.h"
#include "guided_post.h"
#include "pyhearing.h"

#define PERIOD PH_GUIDED_GUARD_PERIOD

PH_STATIC_ASSERT(the_phase_repeats,
                 PERIOD *PH_GUIDED_HOP % PH_GUIDED_SIZE == 0 && PH_GUIDED_BINS == 4 * PERIOD);

void ph_guided_guard_init(ph_guided_guard *guard)
{
    for (uint32_t bin = 0; bin < PERIOD; bin++) {
        const uint32_t phase = bin * (PH_GUIDED_SIZE - PH_GUIDED_HOP) * (UINT32_MAX / PH_GUIDED_SIZE + 1);
        guard->cosine_q22[bin] = ph_cos_q30(phase) >> 8;
        guard->sine_q22[bin] = ph_sin_q30(phase) >> 8;
    }
}

PH_INLINE int32_t folded(const int32_t *x, int32_t step)
{
    return x[0] + x[step] + x[2 * step] + x[3 * step];
}

/* The analytic signal at that sample, over 2^shift * 2^-22. Bins are within 2^28, so the sums are within
 * 2^58. */
PH_INLINE void sample_of(const ph_guided_guard *guard, const int32_t *re, const int32_t *im, int32_t stride,
                         int32_t shift, int32_t *sample)
{
    int64_t sum_re = 0, sum_im = 0;
    PH_SHORT_LOOP
    for (int32_t bin = 0; bin < PERIOD; bin++) {
        const int32_t a = folded(re + bin * stride, PERIOD * stride),
                      b = folded(im + bin * stride, PERIOD * stride);
        sum_re = sum_re + ph_wide(a, guard->cosine_q22[bin]) + ph_wide(-b, guard->sine_q22[bin]);
        sum_im = sum_im + ph_wide(a, guard->sine_q22[bin]) + ph_wide(b, guard->cosine_q22[bin]);
    }
    sample[0] = ph_take(sum_re, shift);
    sample[1] = ph_take(sum_im, shift);
}

/* The input's sample is within 2^28 and the output's within 2^30, so the products are within 2^59. */
void ph_guided_guard_listen(ph_guided_guard *guard, const ph_guided_spectrum *first, const int32_t *out,
                            int32_t floor_q15)
{
    int32_t x[2], y[2];
    sample_of(guard, first->re, first->im, 1, 30, x);
    sample_of(guard, out, out + 1, 2, 30 - (PH_GUIDED_OUT_EXPONENT - PH_GUIDED_EXPONENT), y);
    const int64_t power = ph_wide(x[0], x[0]) + ph_wide(x[1], x[1]);
    const int64_t shared = ph_wide(y[0] - ph_mul(x[0], guard->extra_q15, 15), x[0]) +
                           ph_wide(y[1] - ph_mul(x[1], guard->extra_q15, 15), x[1]);
    guard->power += (power - guard->power) >> PH_GUIDED_GUARD_MEMORY_BITS;
    guard->shared += (shared - guard->shared) >> PH_GUIDED_GUARD_MEMORY_BITS;

    const int32_t shift = ph_max(ph_bit_length64(guard->power) - 15, 0),
                  divisor = ph_take(guard->power >> shift, 0);
    const int32_t kept = ph_clamp(ph_sat32(guard->shared >> shift), 0, divisor);
    const int32_t aim_q15 =
        floor_q15 + (ph_min(floor_q15, INT16_MAX - floor_q15) >> PH_GUIDED_GUARD_MARGIN_BITS);
    guard->extra_q15 = divisor ? ph_max(aim_q15 - (kept << 15) / divisor, 0) : 0;
}
