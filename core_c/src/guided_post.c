#include "guided_post.h"

#include "guided_bins.h"
#include "layers.h"

#define ONE_Q15 32768

PH_STATIC_ASSERT(gains_and_rises_fit_their_bits, PH_GUIDED_MAX_WEIGHT == 8 && PH_GUIDED_MAX_RISE == 4);

PH_INLINE int32_t gain_of(int32_t decision)
{
    return ph_shl(PH_SATURATE(decision, PH_LOGIT_BITS + 4), PH_GUIDED_WEIGHT_BITS - PH_LOGIT_BITS);
}

void ph_guided_post_set(ph_guided_post *post, int32_t low, int32_t high, const int16_t *decisions)
{
    for (int32_t i = 0; i < PH_GUIDED_MIXED; i++) {
        const int32_t re = gain_of(decisions[PH_GUIDED_GAINS_RE + i]),
                      im = gain_of(decisions[PH_GUIDED_GAINS_IM + i]);
        PH_SHORT_LOOP
        for (int32_t bin = low; bin < high; bin++) {
            post->gains[i].re[bin] = re;
            post->gains[i].im[bin] = im;
        }
    }
}

/* Six products within 2^26 each. */
PH_INLINE void mix_body(ph_guided_post *restrict post, const ph_guided_signals *restrict signals)
{
    const ph_guided_spectrum *g = post->gains, *y = &signals->filtered, *x = &signals->first,
                             *b = &signals->blocked;
    for (int32_t k = 0; k < PH_GUIDED_BINS; k += PH_LANES) {
        ph_products sum = ph_product(g[0].re + k, g[0].im + k, ph_load(y->re + k), ph_load(y->im + k));
        ph_add_product(&sum, g[1].re + k, g[1].im + k, ph_load(x->re + k), ph_load(x->im + k));
        ph_add_product(&sum, g[2].re + k, g[2].im + k, ph_load(b->re + k), ph_load(b->im + k));
        ph_store_products(&post->mix, k, &sum);
    }
}
PH_VECTORISED(mix, (ph_guided_post * post, const ph_guided_signals *signals), (post, signals))

/* From a change of level in Q16 to Q10. */
PH_INLINE int32_t rise_of(int32_t change_q16) { return PH_SATURATE(change_q16 >> 6, PH_LOGIT_BITS + 3); }

/* `age` counts the hops since the group's decisions. Writes each band's logit into `masks`, and `along_q12`,
 * which is clipped from 8 on. */
static void measure(ph_guided_post *post, const ph_guided_spectrum *first, const int32_t *edges,
                    const int16_t *decisions, int32_t group, int32_t age)
{
    const int32_t low = group * PH_GUIDED_GROUP_BANDS;
    decisions += low * PH_GUIDED_DECISIONS;
    PH_SHORT_LOOP
    for (int32_t band = low; band < low + PH_GUIDED_GROUP_BANDS; band++, decisions += PH_GUIDED_DECISIONS) {
        int64_t mix_sum = 0, first_sum = 0, shared_sum = 0;
        PH_SHORT_LOOP
        for (int32_t bin = edges[band], left = edges[band + 1] - bin; left > 0;
             bin += PH_LANES, left -= PH_LANES) {
            const ph_lanes a = ph_load_some(post->mix.re + bin, left),
                           c = ph_load_some(first->re + bin, left);
            const ph_lanes b = ph_load_some(post->mix.im + bin, left),
                           d = ph_load_some(first->im + bin, left);
            mix_sum = ph_lanes_add_wide(ph_lanes_add_wide(mix_sum, a, a), b, b);
            first_sum = ph_lanes_add_wide(ph_lanes_add_wide(first_sum, c, c), d, d);
            shared_sum = ph_lanes_add_wide(ph_lanes_add_wide(shared_sum, a, c), b, d);
        }
        const int32_t shift = ph_band_shift(mix_sum | first_sum), power = ph_take(first_sum, shift);
        const int32_t mix_level = ph_rough_level_q16(ph_take(mix_sum, shift)) + (shift << 16);
        const int32_t first_level = ph_rough_level_q16(power) + (shift << 16);
        const int32_t down = ph_bit_length((uint32_t)power >> 15 | 1);
        const int32_t dividend = ph_shl(PH_SATURATE(ph_take(shared_sum, shift) >> down, 19), 12);
        post->along_q12[band] = PH_SATURATE(dividend / (power >> down | 1), 16);

        int32_t *decided = post->decided_levels[band];
        if (age == 0) {
            decided[0] = mix_level;
            decided[1] = first_level;
        }
        const int16_t *slopes = decisions + PH_GUIDED_SLOPES;
        const int32_t change = slopes[0] * rise_of(mix_level - decided[0]) +
                               slopes[1] * rise_of(first_level - decided[1]) +
                               slopes[2] * (age << (PH_LOGIT_BITS - 1));
        post->masks[band] = (int16_t)PH_SATURATE(decisions[PH_GUIDED_MASK] + (change >> PH_LOGIT_BITS), 16);
    }
}

PH_INLINE void scale_body(const ph_guided_post *restrict post, const ph_guided_spectrum *restrict first,
                          int32_t *restrict out)
{
    for (int32_t k = 0; k < PH_GUIDED_BINS; k += PH_LANES) {
        const ph_lanes mask = ph_load(post->mask_q30 + k), direct = ph_load(post->direct_q30 + k);
        const ph_lanes re =
            ph_lanes_add_high(ph_lanes_high(ph_load(post->mix.re + k), mask), ph_load(first->re + k), direct);
        const ph_lanes im =
            ph_lanes_add_high(ph_lanes_high(ph_load(post->mix.im + k), mask), ph_load(first->im + k), direct);
        ph_store_bins(out + 2 * k, re, im);
    }
}
PH_VECTORISED(scale, (const ph_guided_post *post, const ph_guided_spectrum *first, int32_t *out),
              (post, first, out))

void ph_guided_post_run(ph_isa isa, ph_guided_post *post, const ph_guided_signals *signals,
                        const int32_t *edges, const int16_t *decisions, int32_t phase,
                        ph_guided_limits limits, int32_t *out)
{
    const ph_guided_spectrum *first = &signals->first;
    mix(isa, post, signals);
    PH_SHORT_LOOP
    for (int32_t group = 0; group < PH_GUIDED_GROUPS; group++)
        measure(post, first, edges, decisions, group,
                phase - group + (phase < group ? PH_GUIDED_FRAME_HOPS : 0));
    ph_sigmoid(isa, post->masks, PH_GUIDED_BANDS);
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++) {
        const int32_t mask_q30 = post->masks[band] * (ONE_Q15 - limits.dry_q15);
        const int32_t lacking_q15 = limits.floor_q15 - (((mask_q30 >> 15) * post->along_q12[band]) >> 12);
        const int32_t direct_q30 =
            ph_min(ph_max(lacking_q15, limits.dry_q15) + limits.extra_q15, 2 * ONE_Q15 - 1) << 15;
        PH_SHORT_LOOP
        for (int32_t bin = edges[band], end = edges[band + 1]; bin < end; bin += PH_LANES) {
            ph_store(post->mask_q30 + bin, ph_splat(mask_q30));
            ph_store(post->direct_q30 + bin, ph_splat(direct_q30));
        }
    }
    scale(isa, post, first, out);
}
