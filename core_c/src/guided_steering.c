#include "guided_steering.h"

#include "guided_lanes.h"
#include "stft.h"

#define SPECTRUM_WORDS PH_STFT_SPECTRUM_WORDS(PH_GUIDED_SIZE)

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
    const int32_t turn =
        (ph_cos_q30((uint32_t)look_cdeg * PH_GUIDED_PHASE_PER_CDEG) >> 15) - steering->cosine_q15;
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

/* The aligned bin is within 2 * sqrt(2) * 2^28, so each difference is within 2^30. */
PH_INLINE void split_body(const ph_guided_steering *restrict steering, const int32_t *restrict spectra,
                          int32_t down, ph_guided_signals *restrict x)
{
    for (int32_t bin = 0; bin < PH_GUIDED_BINS; bin += PH_LANES) {
        ph_lanes first_re, first_im, re, im;
        ph_load_bins(spectra + 2 * bin, down, &first_re, &first_im);
        ph_load_bins(spectra + SPECTRUM_WORDS + 2 * bin, down, &re, &im);
        ph_store(x->first.re + bin, first_re = PH_LANES_SATURATE(first_re, PH_GUIDED_BIN_BITS));
        ph_store(x->first.im + bin, first_im = PH_LANES_SATURATE(first_im, PH_GUIDED_BIN_BITS));
        ph_store(x->second.re + bin, re = PH_LANES_SATURATE(re, PH_GUIDED_BIN_BITS));
        ph_store(x->second.im + bin, im = PH_LANES_SATURATE(im, PH_GUIDED_BIN_BITS));
        const ph_lanes equaliser = ph_load(steering->equaliser + bin);
        ph_store(x->difference.re + bin, ph_to_bin(ph_lanes_high(first_re - re, equaliser)));
        ph_store(x->difference.im + bin, ph_to_bin(ph_lanes_high(first_im - im, equaliser)));
        const ph_products eighth =
            ph_product(steering->aligner_q29.re + bin, steering->aligner_q29.im + bin, re, im);
        ph_store(x->blocked.re + bin,
                 ph_to_bin(ph_lanes_high(first_re - (eighth.plus - eighth.minus) * 8, equaliser)));
        ph_store(x->blocked.im + bin, ph_to_bin(ph_lanes_high(first_im - eighth.im * 8, equaliser)));
    }
}
PH_VECTORISED(split,
              (const ph_guided_steering *steering, const int32_t *spectra, int32_t down,
               ph_guided_signals *x),
              (steering, spectra, down, x))

void ph_guided_split(ph_isa isa, const ph_guided_steering *steering, int32_t *spectra, int32_t exponent,
                     ph_guided_signals *signals)
{
    const int32_t down = PH_GUIDED_EXPONENT - exponent;
    if (down < 0) /* Only for samples 6 dB or more over full scale. */
        for (int32_t i = 0; i < 2 * SPECTRUM_WORDS; i++)
            spectra[i] = ph_shl(PH_SATURATE(spectra[i], PH_GUIDED_BIN_BITS), -down);
    split(isa, steering, spectra, ph_max(down, 0), signals);
}
