#include "guided_post.h"

#include "guided_bins.h"
#include "layers.h"

#define ONE_Q15 32768

static int32_t gain_of(int32_t decision)
{
    const int32_t limit = PH_GUIDED_MAX_WEIGHT << PH_GATE_BITS;
    return ph_shl(ph_clamp(decision, -limit, limit - 1), PH_GUIDED_WEIGHT_BITS - PH_GATE_BITS);
}

void ph_guided_post_set(ph_guided_post *post, int32_t low, int32_t high, const int16_t *decisions)
{
    for (int32_t i = 0; i < PH_GUIDED_MIXED; i++) {
        const int32_t re = gain_of(decisions[PH_GUIDED_GAINS_RE + i]), im = gain_of(decisions[PH_GUIDED_GAINS_IM + i]);
        for (int32_t bin = low; bin < high; bin++) {
            post->gains[i].re[bin] = re;
            post->gains[i].im[bin] = im;
        }
    }
}

/* Six products within 2^26 each. */
PH_INLINE void mix_body(ph_guided_post *restrict post, const ph_guided_signals *restrict signals)
{
    const ph_guided_spectrum *g = post->gains, *y = &signals->filtered, *x = &signals->first, *b = &signals->blocked;
    for (int32_t k = 0; k < PH_GUIDED_BINS; k++) {
        post->mix.re[k] = ph_guided_bin(ph_mul_re(g[0].re[k], g[0].im[k], y->re[k], y->im[k]) +
                                        ph_mul_re(g[1].re[k], g[1].im[k], x->re[k], x->im[k]) +
                                        ph_mul_re(g[2].re[k], g[2].im[k], b->re[k], b->im[k]));
        post->mix.im[k] = ph_guided_bin(ph_mul_im(g[0].re[k], g[0].im[k], y->re[k], y->im[k]) +
                                        ph_mul_im(g[1].re[k], g[1].im[k], x->re[k], x->im[k]) +
                                        ph_mul_im(g[2].re[k], g[2].im[k], b->re[k], b->im[k]));
    }
}
PH_VECTORISED(mix, (ph_guided_post *post, const ph_guided_signals *signals), (post, signals))

/* Brings `power` to 2^15 or more and below 2^16 by `shift` bits, unless it is less already. */
PH_INLINE int32_t shift_of(int64_t power) { return ph_max(ph_bit_length64(power) - 16, 0); }

/* log2 in Q10, less a constant, within 0.01: a parabola on the mantissa. Flat below the rounding noise. */
PH_INLINE int32_t level_of(int32_t mantissa, int32_t shift)
{
    const int32_t t = ph_max(mantissa - ONE_Q15, 0);
    return (shift << PH_GATE_BITS) + ((t * (PH_GUIDED_LOG_SLOPE_Q15 - ((t * (PH_GUIDED_LOG_SLOPE_Q15 - ONE_Q15)) >> 15))) >> 20);
}

PH_INLINE int32_t rise_of(int32_t change)
{
    return ph_clamp(change, -(PH_GUIDED_MAX_RISE << PH_GATE_BITS), (PH_GUIDED_MAX_RISE << PH_GATE_BITS) - 1);
}

/* Writes each band's logit into `masks`, and `along_q12`, which is clipped at 8. */
static void measure(ph_guided_post *post, const ph_guided_spectrum *first, const int32_t *edges,
                    const int16_t *decisions, int32_t phase)
{
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++, decisions += PH_GUIDED_DECISIONS) {
        int64_t mix_power = 0, first_power = 0, shared = 0;
        for (int32_t bin = edges[band]; bin < edges[band + 1]; bin++) {
            mix_power += ph_guided_dot(&post->mix, &post->mix, bin);
            first_power += ph_guided_dot(first, first, bin);
            shared += ph_guided_dot(&post->mix, first, bin);
        }
        const int32_t mix_shift = shift_of(mix_power), first_shift = shift_of(first_power);
        const int32_t divisor = (int32_t)(first_power >> first_shift);
        const int32_t dividend = ph_clamp(ph_sat32(shared >> first_shift), -8 * divisor, 8 * divisor);
        post->along_q12[band] = ph_shl(dividend, 12) / ph_max(divisor, 1);

        const int32_t mix_level = level_of((int32_t)(mix_power >> mix_shift), mix_shift);
        const int32_t first_level = level_of(divisor, first_shift);
        const int32_t late = phase - band / PH_GUIDED_GROUP_BANDS, age = late < 0 ? late + PH_GUIDED_FRAME_HOPS : late;
        int32_t *decided = post->decided_levels[band];
        if (age == 0) {
            decided[0] = mix_level;
            decided[1] = first_level;
        }
        const int16_t *slopes = decisions + PH_GUIDED_SLOPES;
        const int32_t change = slopes[0] * rise_of(mix_level - decided[0]) + slopes[1] * rise_of(first_level - decided[1]) +
                               slopes[2] * (age << (PH_GATE_BITS - 1));
        post->masks[band] = ph_sat16(decisions[PH_GUIDED_MASK] + (change >> PH_GATE_BITS));
    }
}

PH_INLINE void scale_body(const ph_guided_post *restrict post, const ph_guided_spectrum *restrict first,
                          int32_t *restrict out)
{
    for (int32_t bin = 0; bin < PH_GUIDED_BINS; bin++) {
        const int32_t mask = post->mask_q30[bin], direct = post->direct_q30[bin];
        out[2 * bin] = ph_mul_high(post->mix.re[bin], mask) + ph_mul_high(first->re[bin], direct);
        out[2 * bin + 1] = ph_mul_high(post->mix.im[bin], mask) + ph_mul_high(first->im[bin], direct);
    }
}
PH_VECTORISED(scale, (const ph_guided_post *post, const ph_guided_spectrum *first, int32_t *out), (post, first, out))

void ph_guided_post_run(ph_isa isa, ph_guided_post *post, const ph_guided_signals *signals, const int32_t *edges,
                        const int16_t *decisions, int32_t phase, int32_t floor_q15, int32_t dry_q15, int32_t *out)
{
    mix(isa, post, signals);
    measure(post, &signals->first, edges, decisions, phase);
    ph_sigmoid(isa, post->masks, PH_GUIDED_BANDS);
    for (int32_t band = 0; band < PH_GUIDED_BANDS; band++) {
        const int32_t mask_q30 = post->masks[band] * (ONE_Q15 - dry_q15);
        const int32_t lacking_q15 = floor_q15 - (((mask_q30 >> 15) * post->along_q12[band]) >> 12);
        const int32_t direct_q30 = ph_clamp(lacking_q15, dry_q15, 2 * ONE_Q15 - 1) << 15;
        for (int32_t bin = edges[band]; bin < edges[band + 1]; bin++) {
            post->mask_q30[bin] = mask_q30;
            post->direct_q30[bin] = direct_q30;
        }
    }
    scale(isa, post, &signals->first, out);
}
