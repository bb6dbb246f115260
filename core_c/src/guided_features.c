#include "guided_features.h"

#include "guided_bins.h"

#define ONE_Q16 65536

void ph_guided_features_init(ph_guided_features *features, const int32_t *edges, int32_t phase_step)
{
    features->frames = 1;
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++) {
        const int32_t twice_centre = edges[band] + edges[band + 1] - 1;
        features->aperture[band] = ph_log2_q16(ph_wide(phase_step, twice_centre * PH_GUIDED_TWO_PI_Q16)) - 49 * ONE_Q16;
    }
}

/* x / 2^range_bits as a feature. Levels are below 2^22. */
static int8_t of_level(int32_t x_q16, int32_t range_bits)
{
    const int32_t shift = 16 + range_bits - PH_GUIDED_FEATURE_BITS;
    return ph_sat8((x_q16 + (1 << (shift - 1))) >> shift);
}

/* (re, im) / 2^level as two features. The divisor is brought below 2^15 and the dividend within 2^23. */
static void of_ratio(int64_t re, int64_t im, int32_t level_q16, int8_t *out)
{
    const int32_t shift = ph_max((level_q16 >> 16) - 14, 0), divisor = ph_exp2(level_q16 - shift * ONE_Q16);
    const int32_t parts[2] = {ph_sat32(re >> shift), ph_sat32(im >> shift)};
    for (int32_t i = 0; i < 2; i++)
        out[i] = ph_sat8(ph_shl(ph_sat16(parts[i]), PH_GUIDED_FEATURE_BITS) / divisor);
}

/* Im(a[i] * conj(b[j])). */
PH_INLINE int64_t cross(const ph_guided_spectrum *a, int32_t i, const ph_guided_spectrum *b, int32_t j)
{
    return ph_wide(a->im[i], b->re[j]) + ph_wide(-a->re[i], b->im[j]);
}

void ph_guided_measure(ph_guided_features *features, const ph_guided_signals *signals, const int32_t *edges,
                       int32_t band, int32_t cosine_q15)
{
    const ph_guided_spectrum *x = &signals->first, *y = &signals->filtered, *b = &signals->blocked;
    const int32_t low = edges[band], high = edges[band + 1];
    int64_t xx = 0, yy = 0, yx_re = 0, yx_im = 0, bb = 0, bx_re = 0, bx_im = 0, ss = 0, next_re = 0, next_im = 0;
    for (int32_t bin = low; bin < high; bin++) {
        xx += ph_guided_dot(x, x, bin);
        yy += ph_guided_dot(y, y, bin);
        yx_re += ph_guided_dot(y, x, bin);
        yx_im += cross(y, bin, x, bin);
    }
    for (int32_t bin = low; bin < high; bin++) {
        bb += ph_guided_dot(b, b, bin);
        bx_re += ph_guided_dot(b, x, bin);
        bx_im += cross(b, bin, x, bin);
        ss += ph_guided_dot(&signals->second, &signals->second, bin);
    }
    /* The phase from bin to bin tells where in the window the energy lies. */
    for (int32_t bin = ph_max(low, 1); bin < high; bin++) {
        next_re += ph_wide(y->re[bin], y->re[bin - 1]) + ph_wide(y->im[bin], y->im[bin - 1]);
        next_im += cross(y, bin, y, bin - 1);
    }

    const int32_t first = ph_log2_q16(xx), filtered = ph_log2_q16(yy), blocked = ph_log2_q16(bb);
    const int32_t balance = ph_log2_q16(ss) - first;
    /* Half the power of x - y, which is never negative and fits where the whole would not. */
    const int32_t removed = ph_log2_q16((xx + yy) / 2 - yx_re) + ONE_Q16;
    const int32_t first_mean = features->first_mean[band] += (first - features->first_mean[band]) / features->frames;
    const int32_t filtered_mean = features->filtered_mean[band] += (filtered - features->filtered_mean[band]) / features->frames;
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
    of_ratio(bx_re, bx_im, (blocked + first) >> 1, out + 10);
    of_ratio(yx_re, yx_im, (filtered + first) >> 1, out + 12);
    of_ratio(next_re, next_im, filtered + ONE_Q16, out + 14);
}

void ph_guided_features_advance(ph_guided_features *features, int32_t restart)
{
    int32_t level = 0, balance = 0;
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++) {
        level += features->first_mean[band];
        balance += features->balance_mean[band];
    }
    features->overall_level = level / PH_GUIDED_BANDS;
    features->balance = ph_clamp(balance / PH_GUIDED_BANDS, -PH_GUIDED_MAX_BALANCE * ONE_Q16, PH_GUIDED_MAX_BALANCE * ONE_Q16);
    features->frames = restart ? 1 : ph_min(features->frames + 1, PH_GUIDED_MEAN_FRAMES);
}
