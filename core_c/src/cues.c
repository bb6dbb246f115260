#include "cues.h"

#include "arith.h"

#define ONE_Q16 65536
#define SQUARE_BITS (2 * PH_COEFFICIENT_BITS)
#define FOLDED (PH_TRACKER_HOP - 1 - PH_CUES_FFT)

int32_t ph_cues_edge(int32_t band)
{
    const int32_t wider = ph_max(band - PH_CUES_BANDS_PER_WIDTH, 0);
    return PH_CUES_FIRST_BIN + 2 * (band + wider + ph_max(wider - PH_CUES_BANDS_PER_WIDTH, 0));
}

/* Inputs are under 2^25, so the rounding cannot overflow. */
PH_INLINE int8_t to_cue(int32_t x, int32_t bits)
{
    const int32_t shift = bits - PH_CUES_BITS;
    return ph_sat8(ph_add(x, 1 << (shift - 1)) >> shift);
}

void ph_cues_init(ph_cues *cues, ph_isa isa, const int32_t *diffuse_q14)
{
    ph_fft_init(&cues->fft, cues->twiddles, isa, PH_CUES_FFT);
    for (uint32_t n = 0; n < PH_TRACKER_HOP - 1; n++)
        cues->window_q15[n] = ph_sat16(ph_sin_q30((n + 1) * (0x80000000u / PH_TRACKER_HOP)) >> 15);
    for (int32_t band = 0; band < PH_CUES_BANDS; band++) {
        cues->values[band][PH_CUES_COUNT - 2] = to_cue(diffuse_q14[band], 13);
        cues->values[band][PH_CUES_COUNT - 1] = (int8_t)(2 * band - PH_CUES_BANDS);
    }
}

/* Differences flatten the spectrum and drop any offset; they fit int32, and are halved with the window.
 * The end of the hop is folded onto its start, where the two weights add up to under one. */
PH_INLINE void taper_body(const int32_t *restrict x, const int16_t *restrict window_q15,
                          int32_t *restrict out)
{
    for (int32_t n = 0; n < PH_CUES_FFT; n++)
        out[n] = ph_mul(x[n + 1] - x[n], window_q15[n], 16);
    for (int32_t n = PH_CUES_FFT; n < PH_CUES_FFT + FOLDED; n++)
        out[n - PH_CUES_FFT] += ph_mul(x[n + 1] - x[n], window_q15[n], 16);
}
PH_VECTORISED(taper, (const int32_t *x, const int16_t *window_q15, int32_t *out), (x, window_q15, out))

void ph_cues_transform(ph_cues *cues, const int32_t *hop)
{
    const ph_isa isa = cues->fft.isa;
    int32_t bits[2];
    for (int32_t channel = 0; channel < 2; channel++) {
        taper(isa, hop + channel * PH_TRACKER_HOP, cues->window_q15, cues->spectra[channel]);
        bits[channel] = ph_block_bits(isa, cues->spectra[channel], PH_CUES_FFT);
    }
    const int32_t louder = bits[1] > bits[0];
    const int is_dead = !bits[!louder] || bits[louder] - bits[!louder] > PH_CUES_DEAD_BITS;
    cues->live = bits[louder] ? 2 - is_dead : 0;
    if (cues->live == 1) {
        ph_block_shift(isa, cues->spectra[louder], PH_CUES_FFT, 0, cues->spectra[!louder]);
        bits[!louder] = bits[louder];
    }
    for (int32_t channel = 0; channel < 2 && cues->live; channel++) {
        int32_t *data = cues->spectra[channel];
        cues->exponents[channel] = bits[channel] - (PH_FFT_FORWARD_BITS - 1);
        ph_block_shift(isa, data, PH_CUES_FFT, -cues->exponents[channel], data);
        ph_fft_forward(&cues->fft, data, cues->scratch);
    }
}

/* Bins are under 2^29, so sums over six of them are under 2^61. Levels are under 2^23. */
static void sum_band(ph_cues *cues, int32_t index)
{
    const int32_t *a = cues->spectra[0], *b = cues->spectra[1];
    const int32_t end = 2 * ph_cues_edge(index + 1);
    int64_t power_a = 0, power_b = 0, re = 0, im = 0;
    for (int32_t n = 2 * ph_cues_edge(index); n < end; n += 2) {
        power_a += ph_wide(a[n], a[n]) + ph_wide(a[n + 1], a[n + 1]);
        power_b += ph_wide(b[n], b[n]) + ph_wide(b[n + 1], b[n + 1]);
        re += ph_wide(a[n], b[n]) + ph_wide(a[n + 1], b[n + 1]);
        im += ph_wide(a[n + 1], b[n]) + ph_wide(-a[n], b[n + 1]);
    }
    const int32_t log_a = ph_log2_q16(power_a), log_b = ph_log2_q16(power_b), norm = (log_a + log_b) >> 1;
    ph_cue_band *band = &cues->bands[index];
    band->now.re = ph_coefficient(re, norm);
    band->now.im = ph_coefficient(im, norm);
    band->level = norm + (cues->exponents[0] + cues->exponents[1]) * ONE_Q16;
    band->balance = log_a - log_b + (cues->exponents[0] - cues->exponents[1]) * 2 * ONE_Q16;
    if (!cues->seen) {
        band->last = band->fast = band->slow = band->floor = band->peak = band->level;
        band->usual_balance = band->balance;
    }
}

/* Coherences are no longer than one, so their products are under 2^57 and squared distances under 2^59. */
PH_INLINE int64_t dot(ph_coherence a, ph_coherence b) { return ph_wide(a.re, b.re) + ph_wide(a.im, b.im); }

PH_INLINE ph_coherence turn(ph_coherence from, ph_coherence to)
{
    const int64_t im = ph_wide(to.im, from.re) - ph_wide(to.re, from.im);
    return (ph_coherence){ph_take(dot(from, to), PH_COEFFICIENT_BITS), ph_take(im, PH_COEFFICIENT_BITS)};
}

/* -log2(square) / 2 - 1. A parabola gives the logarithm within 0.01, a tenth of a cue's step. */
PH_INLINE int8_t nearness(int64_t square)
{
    const int32_t least = 1 << (PH_COEFFICIENT_BITS - PH_CUES_NEAREST_BITS);
    const int32_t units = ph_max(ph_take(square, PH_COEFFICIENT_BITS), 0) + least;
    const int32_t whole = ph_bit_length((uint32_t)units | 1) - 1;
    const int32_t rest_q16 = (units >> (whole - 16)) - ONE_Q16;
    const int32_t bow_q16 = (rest_q16 * (ONE_Q16 - rest_q16) >> 21) * PH_CUES_BOW_Q5;
    const int32_t log_q16 = whole * ONE_Q16 + rest_q16 + bow_q16;
    return (int8_t)(((PH_COEFFICIENT_BITS - 2) * ONE_Q16 - log_q16 + (1 << 12)) >> (17 - PH_CUES_BITS));
}

PH_INLINE int8_t nearness_to_one(ph_coherence a, ph_coherence b)
{
    return nearness(((int64_t)1 << SQUARE_BITS) - dot(a, b));
}

PH_INLINE int8_t nearness_between(ph_coherence a, ph_coherence b)
{
    const ph_coherence gap = {a.re - b.re, a.im - b.im};
    return nearness(dot(gap, gap));
}

void ph_cues_measure(ph_cues *cues)
{
    int32_t total = 0, loudest = INT32_MIN;
    for (int32_t index = 0; index < PH_CUES_BANDS; index++) {
        sum_band(cues, index);
        total += cues->bands[index].level;
        loudest = ph_max(loudest, cues->bands[index].level);
    }
    for (ph_cue_band *band = cues->bands; band < cues->bands + PH_CUES_BANDS; band++)
        if (band->level < loudest - PH_CUES_EMPTY_Q16)
            band->now.re = band->now.im = 0;
    for (int32_t index = 0; index < PH_CUES_BANDS; index++) {
        const ph_cue_band *band = &cues->bands[index];
        const ph_cue_band *below = band - (index > 0), *above = band + (index < PH_CUES_BANDS - 1);
        int8_t *out = cues->values[index];
        out[0] = to_cue(band->level - band->slow, 17);
        out[1] = to_cue(band->level - band->fast, 17);
        out[2] = to_cue(band->level - band->last, 17);
        out[3] = to_cue(band->level - band->floor - 2 * ONE_Q16, 17);
        out[4] = to_cue(band->level - band->peak + 4 * ONE_Q16, 17);
        out[5] = to_cue(band->level - total / PH_CUES_BANDS, 18);
        out[6] = to_cue(below->level - below->fast + above->level - above->fast, 18);
        out[7] = to_cue(ph_abs(band->balance - band->usual_balance) - ONE_Q16, 16);
        out[8] = nearness_to_one(band->now, band->now);
        out[9] = nearness_between(band->now, band->previous);
        out[10] = nearness_between(band->now, band->recent);
        out[11] = nearness_between(band->now, band->usual);
        out[12] = nearness_to_one(band->usual, band->usual);
        out[13] = nearness_to_one(turn(below->now, band->now), turn(band->now, above->now));
    }
}

PH_INLINE void approach(int32_t *mean, int32_t x, int32_t shift) { *mean += (x - *mean) >> shift; }

void ph_cues_remember(ph_cues *cues)
{
    /* The slow means start fast, so that they forget their first hop. */
    const int32_t shift = ph_bit_length((uint32_t)cues->seen);
    cues->seen += shift < PH_CUES_SLOW_SHIFT;
    for (ph_cue_band *band = cues->bands; band < cues->bands + PH_CUES_BANDS; band++) {
        approach(&band->slow, band->level, shift);
        approach(&band->usual_balance, band->balance, shift);
        approach(&band->usual.re, band->now.re, PH_CUES_SLOW_SHIFT);
        approach(&band->usual.im, band->now.im, PH_CUES_SLOW_SHIFT);
        approach(&band->recent.re, band->now.re, PH_CUES_RECENT_SHIFT);
        approach(&band->recent.im, band->now.im, PH_CUES_RECENT_SHIFT);
        approach(&band->fast, band->level, PH_CUES_FAST_SHIFT);
        band->floor = ph_min(band->fast, band->floor + PH_CUES_FLOOR_RISE_Q16);
        band->peak = ph_max(band->level, band->peak - PH_CUES_PEAK_FALL_Q16);
        band->last = band->level;
        band->previous = band->now;
    }
}
