#include "guided_steering.h"

#include "guided_bins.h"
#include "stft.h"

void ph_guided_steering_init(ph_guided_steering *steering, int32_t spacing_um)
{
    const int64_t turns_q32 = (int64_t)spacing_um * PH_RATE_HZ * (((int64_t)1 << 32) / PH_GUIDED_SIZE);
    steering->phase_step = ph_narrow(turns_q32 / ((int64_t)PH_SOUND_MM_PER_S * 1000));
    const int32_t radians_q20 = ph_mul(steering->phase_step, PH_GUIDED_TWO_PI_Q16, 28);
    for (int32_t bin = 0; bin < PH_GUIDED_BINS; bin++) {
        const int32_t aperture_q20 = ph_clamp(bin * radians_q20, (1 << 20) / PH_GUIDED_MAX_BOOST, 1 << 20);
        steering->equaliser[bin] = ph_narrow(((int64_t)1 << (PH_GUIDED_WEIGHT_BITS + 19)) / aperture_q20);
    }
}

/* The aligner's magnitude is at most 2, and turning it 128 times adds under 1e-6. */
void ph_guided_steer(ph_guided_steering *steering, int32_t look_cdeg, int32_t balance_q16, int32_t jump)
{
    const int32_t turn = (ph_cos_q30((uint32_t)look_cdeg * PH_GUIDED_PHASE_PER_CDEG) >> 15) - steering->cosine_q15;
    steering->cosine_q15 += jump ? turn : ph_clamp(turn, -PH_GUIDED_SLEW_Q15, PH_GUIDED_SLEW_Q15);
    const uint32_t phase = (uint32_t)ph_mul(steering->phase_step, steering->cosine_q15, 15);
    const int32_t cosine = ph_cos_q30(phase), sine = ph_sin_q30(phase);
    int32_t re = ph_exp2((29 << 16) - (balance_q16 >> 1)), im = 0;
    for (int32_t bin = 0; bin < PH_GUIDED_BINS; bin++) {
        steering->aligner_q29.re[bin] = re;
        steering->aligner_q29.im[bin] = im;
        const int32_t next = ph_take(ph_wide(re, cosine) + ph_wide(im, -sine), 30);
        im = ph_take(ph_wide(re, sine) + ph_wide(im, cosine), 30);
        re = next;
    }
}

PH_INLINE void take_body(const int32_t *restrict bins, int32_t shift, ph_guided_spectrum *restrict out)
{
    const int32_t up = ph_max(shift, 0), down = ph_max(-shift, 0), limit = PH_GUIDED_BIN_LIMIT >> up;
    for (int32_t bin = 0; bin < PH_GUIDED_BINS; bin++) {
        out->re[bin] = ph_shl(ph_clamp(bins[2 * bin] >> down, -limit, limit), up);
        out->im[bin] = ph_shl(ph_clamp(bins[2 * bin + 1] >> down, -limit, limit), up);
    }
}
PH_VECTORISED(take, (const int32_t *bins, int32_t shift, ph_guided_spectrum *out), (bins, shift, out))

/* The aligned bin is within 2 * sqrt(2) * 2^28, so each difference is within 2^30. */
PH_INLINE void subtract_body(const ph_guided_steering *restrict steering, ph_guided_signals *restrict x)
{
    for (int32_t bin = 0; bin < PH_GUIDED_BINS; bin++) {
        const int32_t re = x->second.re[bin], im = x->second.im[bin], equaliser = steering->equaliser[bin];
        const int32_t cosine = steering->aligner_q29.re[bin], sine = steering->aligner_q29.im[bin];
        const int32_t aligned_re = ph_shl(ph_mul_re(re, im, cosine, sine), 3);
        const int32_t aligned_im = ph_shl(ph_mul_im(re, im, cosine, sine), 3);
        x->difference.re[bin] = ph_guided_bin(ph_mul_high(x->first.re[bin] - re, equaliser));
        x->difference.im[bin] = ph_guided_bin(ph_mul_high(x->first.im[bin] - im, equaliser));
        x->blocked.re[bin] = ph_guided_bin(ph_mul_high(x->first.re[bin] - aligned_re, equaliser));
        x->blocked.im[bin] = ph_guided_bin(ph_mul_high(x->first.im[bin] - aligned_im, equaliser));
    }
}
PH_VECTORISED(subtract, (const ph_guided_steering *steering, ph_guided_signals *x), (steering, x))

void ph_guided_split(ph_isa isa, const ph_guided_steering *steering, const int32_t *spectra, int32_t exponent,
                     ph_guided_signals *signals)
{
    take(isa, spectra, exponent - PH_GUIDED_EXPONENT, &signals->first);
    take(isa, spectra + PH_STFT_SPECTRUM_WORDS(PH_GUIDED_SIZE), exponent - PH_GUIDED_EXPONENT, &signals->second);
    subtract(isa, steering, signals);
}
