#include "guided_features.h"

#include "guided_bins.h"

#define ONE_Q16 65536

void ph_guided_features_init(ph_guided_features *features, const int32_t *edges, int32_t phase_step)
{
    features->frames = 1;
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++) {
        const int32_t twice_centre = edges[band] + edges[band + 1] - 1;
        features->aperture[band] =
            ph_log2_q16(ph_wide(phase_step, twice_centre * PH_GUIDED_TWO_PI_Q16)) - 49 * ONE_Q16;
    }
}

/* x / 2^range_bits as a feature. Levels are below 2^22. */
PH_INLINE int8_t of_level(int32_t x_q16, int32_t range_bits)
{
    const int32_t shift = 16 + range_bits - PH_GUIDED_FEATURE_BITS;
    return (int8_t)PH_SATURATE((x_q16 + (1 << (shift - 1))) >> shift, 8);
}

/* (re, im) / 2^level as two features. The divisor is brought below 2^15 and the dividend within 2^23. */
PH_INLINE void of_ratio(int32_t re, int32_t im, int32_t level_q16, int8_t *out)
{
    const int32_t shift = ph_max((level_q16 >> 16) - 14, 0),
                  divisor = ph_size_of(level_q16 - shift * ONE_Q16);
    out[0] = (int8_t)PH_SATURATE(ph_shl(PH_SATURATE(re >> shift, 17), PH_GUIDED_FEATURE_BITS) / divisor, 8);
    out[1] = (int8_t)PH_SATURATE(ph_shl(PH_SATURATE(im >> shift, 17), PH_GUIDED_FEATURE_BITS) / divisor, 8);
}

typedef struct {
    int64_t power, re, im;
} band_sums;

/* The power of `a`, and the sum of a[k] * conj(b[k - lag]). */
PH_INLINE band_sums sums_of(const ph_guided_spectrum *a, const ph_guided_spectrum *b, int32_t lag,
                            int32_t low, int32_t high)
{
    band_sums sums = {0, 0, 0};
    PH_SHORT_LOOP
    for (int32_t bin = low; bin < high; bin++) {
        sums.power = ph_add_dot(sums.power, a, bin, a, bin);
        sums.re = ph_add_dot(sums.re, a, bin, b, bin - lag);
        sums.im = sums.im + ph_wide(a->im[bin], b->re[bin - lag]) + ph_wide(-a->re[bin], b->im[bin - lag]);
    }
    return sums;
}

void ph_guided_measure(ph_guided_features *features, const ph_guided_signals *signals, const int32_t *edges,
                       int32_t band, int32_t cosine_q15)
{
    const ph_guided_spectrum *x = &signals->first, *y = &signals->filtered;
    const int32_t low = edges[band], high = edges[band + 1];
    const band_sums yx = sums_of(y, x, 0, low, high), bx = sums_of(&signals->blocked, x, 0, low, high);
    /* The phase from bin to bin tells where in the window the energy lies. */
    const band_sums next = sums_of(y, y, 1, ph_max(low, 1), high);
    const int64_t xx = sums_of(x, x, 0, low, high).power,
                  ss = sums_of(&signals->second, x, 0, low, high).power;
    /* A quarter of the power of x - y, which is no more than the larger of theirs. */
    const int64_t quarter = (((xx + yx.power) >> 1) - yx.re) >> 1;

    const int64_t reach = (next.re ^ (next.re >> 63)) | (next.im ^ (next.im >> 63));
    const int32_t shift = ph_band_shift(xx | ss | yx.power | bx.power | reach), offset = shift << 16;
    const int32_t first = ph_level_q16(ph_take(xx, shift)) + offset;
    const int32_t filtered = ph_level_q16(ph_take(yx.power, shift)) + offset;
    const int32_t blocked = ph_level_q16(ph_take(bx.power, shift)) + offset;
    const int32_t balance = ph_level_q16(ph_take(ss, shift)) + offset - first;
    const int32_t removed = ph_level_q16(ph_take(quarter, shift)) + offset + 2 * ONE_Q16;
    const int32_t first_mean = features->first_mean[band] +=
        (first - features->first_mean[band]) / features->frames;
    const int32_t filtered_mean = features->filtered_mean[band] +=
        (filtered - features->filtered_mean[band]) / features->frames;
    features->balance_mean[band] += (balance - features->balance_mean[band]) / features->frames;

    int8_t *out = features->values + (1 + band) * PH_GUIDED_FEATURES;
    out[0] = of_level(first - first_mean, 3);
    out[1] = of_level(filtered - filtered_mean, 3);
    out[2] = of_level(filtered - first + 4 * ONE_Q16, 3);
    out[3] = of_level(blocked - first + 2 * ONE_Q16, 3);
    out[4] = of_level(removed - first + 4 * ONE_Q16, 3);
    out[5] = of_level(first - features->overall_level, 4);
    out[6] = of_level(balance - features->balance, 2);
    out[7] = of_level(filtered_mean - first_mean + 4 * ONE_Q16, 3);
    out[8] = of_level(features->aperture[band], 3);
    out[9] = of_level(cosine_q15, 0);
    of_ratio(ph_take(bx.re, shift), ph_take(bx.im, shift), ((blocked + first) >> 1) - offset, out + 10);
    of_ratio(ph_take(yx.re, shift), ph_take(yx.im, shift), ((filtered + first) >> 1) - offset, out + 12);
    of_ratio(ph_take(next.re, shift), ph_take(next.im, shift), filtered + ONE_Q16 - offset, out + 14);
}

void ph_guided_features_advance(ph_guided_features *features, int32_t restart)
{
    int32_t level = 0, balance = 0;
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++) {
        level += features->first_mean[band];
        balance += features->balance_mean[band];
    }
    features->overall_level = level / PH_GUIDED_BANDS;
    features->balance = ph_clamp(balance / PH_GUIDED_BANDS, -PH_GUIDED_MAX_BALANCE * ONE_Q16,
                                 PH_GUIDED_MAX_BALANCE * ONE_Q16);
    features->frames = restart ? 1 : ph_min(features->frames + 1, PH_GUIDED_MEAN_FRAMES);
}
