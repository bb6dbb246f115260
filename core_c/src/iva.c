#include "iva.h"

#include "arith.h"
#include "stft.h"

#define SECOND_CHANNEL PH_STFT_SPECTRUM_WORDS(PH_IVA_SIZE)
/* Filtering divides by 2^FILTER_SHIFT, which leaves room for any filter's gain. */
#define FILTER_SHIFT (31 - PH_DEMIXING_FILTER_BITS)

PH_INLINE int64_t power_of(int32_t re, int32_t im) { return ph_wide(re, re) + ph_wide(im, im); }

PH_INLINE void gather(const int32_t *spectra, int32_t bin, int32_t *x)
{
    x[0] = spectra[2 * bin];
    x[1] = spectra[2 * bin + 1];
    x[2] = spectra[SECOND_CHANNEL + 2 * bin];
    x[3] = spectra[SECOND_CHANNEL + 2 * bin + 1];
}

/* Equation 4 for the talker. Taps below 2^29.6 times |x0| + |x1| < 2^31.1 give less than 2^29.7. */
PH_INLINE void filter(const int32_t *w, const int32_t *x, int32_t *y)
{
    y[0] = ph_take(ph_wide(w[0], x[0]) - ph_wide(w[1], x[1]) + ph_wide(w[2], x[2]) - ph_wide(w[3], x[3]), 31);
    y[1] = ph_take(ph_wide(w[0], x[1]) + ph_wide(w[1], x[0]) + ph_wide(w[2], x[3]) + ph_wide(w[3], x[2]), 31);
}

static void steer(ph_iva *iva)
{
    const int32_t turn_per_cdeg = (int32_t)(((int64_t)1 << 32) / 36000);
    const int32_t turn_per_um_q16 =
        (int32_t)(((int64_t)PH_RATE_HZ << 48) / PH_IVA_SIZE / (PH_SOUND_MM_PER_S * 1000));
    const int32_t cosine = ph_cos_q30((uint32_t)iva->gate.look_cdeg * (uint32_t)turn_per_cdeg);
    const uint32_t lag_per_bin = (uint32_t)ph_mul(ph_mul(iva->spacing_um, turn_per_um_q16, 16), cosine, 30);
    for (uint32_t bin = 0; bin < PH_IVA_BINS; bin++) {
        iva->bins[bin].steering[0] = ph_cos_q30(bin * lag_per_bin);
        iva->bins[bin].steering[1] = -ph_sin_q30(bin * lag_per_bin);
    }
    iva->steered_cdeg = iva->gate.look_cdeg;
}

static void restart(ph_iva *iva)
{
    steer(iva);
    for (int32_t bin = 0; bin < PH_IVA_BINS; bin++) {
        ph_demixing *demixing = &iva->bins[bin];
        const int32_t on_axis_q30[4] = {1 << 30, 1 << 30, demixing->steering[0], -demixing->steering[1]};
        ph_demixing_point(demixing);
        for (int i = 0; i < 4; i++) {
            demixing->covariance[0][i] = 0;
            demixing->covariance[1][i] =
                ph_wide(on_axis_q30[i], 1 << (PH_IVA_COVARIANCE_BITS - 30 - PH_IVA_PRIOR_SHIFT));
        }
        iva->power_q30[bin] = 0;
        iva->power_scale[bin] = INT8_MIN;
    }
    iva->frames = 0;
    iva->level_in = iva->level_out = 0;
}

/* Divides x by the root of its bin's running power, to Q27. That power holds at least a sixteenth of x's
 * own, so the result's norm is at most 4. */
PH_INLINE void whiten_bin(ph_iva *iva, int32_t bin, int32_t exponent, int32_t share_q16, int32_t *x)
{
    const int64_t power = power_of(x[0], x[1]) + power_of(x[2], x[3]) + 1;
    const int32_t old_scale = iva->power_scale[bin];
    const int32_t top = ph_max(((ph_bit_length64(power) + 1) >> 1) + exponent, old_scale);
    const int32_t fresh = ph_scale64(power, ph_max(30 - 2 * (top - exponent), -63));
    const int32_t old = iva->power_q30[bin] >> ph_min(2 * (top - old_scale), 31);
    const int32_t mean = old + ph_mul(fresh - old, share_q16, 16);
    const int32_t spare = (30 - ph_bit_length((uint32_t)mean)) >> 1;
    iva->power_q30[bin] = ph_shl(mean, 2 * spare);
    iva->power_scale[bin] = (int8_t)(top - spare);

    const int32_t gain_q28 = ph_rsqrt_q28(iva->power_q30[bin]);
    const int32_t shift = ph_max(exponent - (top - spare) - 1, -63);
    for (int i = 0; i < 4; i++)
        x[i] = ph_scale64(ph_wide(x[i], gain_q28), shift);
}

/* Whitens the spectra in place and measures both outputs on them. */
PH_INLINE void whiten_body(ph_iva *iva, int32_t *spectra, int32_t exponent)
{
    iva->frames = ph_min(iva->frames + 1, PH_IVA_POWER_FRAMES);
    const int32_t share_q16 = 65536 / iva->frames;
    for (int32_t block = 0, bin = 0; block < PH_IVA_BLOCKS; block++) {
        int64_t talker = 0, rest = 0;
        for (; bin < (block + 1) * PH_IVA_BLOCK_BINS; bin++) {
            int32_t x[4], y[2];
            gather(spectra, bin, x);
            whiten_bin(iva, bin, exponent, share_q16, x);
            for (int i = 0; i < 2; i++) {
                spectra[2 * bin + i] = x[i];
                spectra[SECOND_CHANNEL + 2 * bin + i] = x[2 + i];
            }
            filter(iva->bins[bin].filter, x, y); /* Q21 */
            talker += power_of(y[0], y[1]) >> 18;
            rest += power_of((x[0] >> FILTER_SHIFT) - y[0], (x[1] >> FILTER_SHIFT) - y[1]) >> 18;
        }
        iva->block_power[0][block] = talker;
        iva->block_power[1][block] = rest;
    }
}
PH_VECTORISED(whiten, (ph_iva * iva, int32_t *spectra, int32_t exponent), (iva, spectra, exponent))

/* 1 / variance of a source around two blocks, Q30 at the variance floor: a quarter from all bins, as in the
 * paper, and the rest from the nearest four blocks. */
static int32_t precision_q30(const int64_t *block_power, int64_t total, int32_t first_block)
{
    int64_t near = 0;
    for (int32_t block = first_block - 1; block <= first_block + 2; block++)
        near += block_power[ph_clamp(block, 0, PH_IVA_BLOCKS - 1)];
    const int32_t floor_bits = 24 - PH_IVA_VARIANCE_FLOOR_SHIFT;
    const int64_t variance =
        total / (4 * PH_IVA_BINS) + 3 * near / (16 * PH_IVA_BLOCK_BINS) + (1 << floor_bits);
    return ph_exp2(((30 + floor_bits) << 16) - ph_log2_q16(variance));
}

/* The root of (a floor + the share of x that a null on the look direction passes), Q14: 0.31 to 1.05. */
PH_INLINE int32_t off_axis_q14(const int32_t *x, const int32_t *steering)
{
    const int32_t re = ph_take(ph_wide(x[0], steering[0]) - ph_wide(x[1], steering[1]), 30) - x[2];
    const int32_t im = ph_take(ph_wide(x[0], steering[1]) + ph_wide(x[1], steering[0]), 30) - x[3];
    const int64_t total = 2 * (power_of(x[0], x[1]) + power_of(x[2], x[3])) + 65536;
    const int32_t shift = ph_bit_length64(total) - 15;
    const int32_t share_q15 = ph_shl(ph_narrow(power_of(re, im) >> shift), 15) / ph_narrow(total >> shift);
    return ph_sqrt(ph_shl(share_q15 + PH_IVA_OFF_AXIS_FLOOR_Q15, 13));
}

/* Each row nulls what its covariance holds most of: the talker's row is shown off-axis sound, and the
 * other row on-axis sound. */
PH_INLINE void adapt_body(ph_iva *iva, const int32_t *whitened)
{
    int64_t totals[2] = {0, 0};
    for (int32_t block = 0; block < PH_IVA_BLOCKS; block++)
        for (int source = 0; source < 2; source++)
            totals[source] += iva->block_power[source][block];

    for (int32_t block = 0; block < PH_IVA_BLOCKS; block += 2) {
        const int32_t first_bin = block * PH_IVA_BLOCK_BINS;
        const int32_t talker_q30 = precision_q30(iva->block_power[0], totals[0], block);
        const int32_t rest_q30 = precision_q30(iva->block_power[1], totals[1], block);
        for (int32_t i = 0; i < 2 * PH_IVA_BLOCK_BINS; i++) {
            ph_observation *seen = &iva->observations[i];
            gather(whitened, first_bin + i, seen->x);
            const int32_t off_axis = off_axis_q14(seen->x, iva->bins[first_bin + i].steering);
            seen->weights[0] = ph_mul(talker_q30, off_axis, 15);
            seen->weights[1] = ph_mul(rest_q30, (1 << 27) / off_axis, 15);
        }
        ph_demixing_adapt(iva->isa, iva->bins + first_bin, iva->observations, 2 * PH_IVA_BLOCK_BINS);
    }
}
PH_VECTORISED(adapt, (ph_iva * iva, const int32_t *whitened), (iva, whitened))

/* Of the bins that count as level, each divided by 2^shift first: below 2^57 for a shift of 6. */
PH_INLINE int64_t energy_of(const int32_t *spectrum, int32_t shift)
{
    int64_t energy = 0;
    for (int32_t i = 2 * PH_IVA_LEVEL_FIRST_BIN; i < 2 * PH_IVA_BINS; i += 2)
        energy += power_of(spectrum[i] >> shift, spectrum[i + 1] >> shift) >> 6;
    return energy;
}

/* From a frame's energy to one scale for all frames, at most 2^46. */
PH_INLINE int64_t absolute(int64_t energy, int32_t exponent)
{
    return energy >> ph_min(22 - 2 * exponent, 63);
}

/* The beam and the null assume equal microphones: find the gain that brings the second to the first. */
static void follow_balance(ph_iva *iva, const int32_t *spectra, int32_t exponent)
{
    for (int channel = 0; channel < 2; channel++) {
        const int64_t energy =
            absolute(energy_of(spectra + channel * SECOND_CHANNEL, FILTER_SHIFT), exponent);
        iva->energies[channel] += (energy * 32768 - iva->energies[channel]) >> PH_IVA_LEVEL_SHIFT;
    }
    const int32_t gain_q16 = (ph_log2_q16(iva->energies[0]) - ph_log2_q16(iva->energies[1])) >> 1;
    iva->balance_q28 =
        ph_exp2(ph_clamp(gain_q16, -PH_IVA_MAX_BALANCE_LOG2_Q16, PH_IVA_MAX_BALANCE_LOG2_Q16) + (28 << 16));
}

/* The other output takes some of the talker's reflections. Restore that level, judging mostly by the frames
 * that lose least, which are the talker's. */
static void follow_level(ph_iva *iva, const int32_t *first, const int32_t *out, int32_t exponent)
{
    const int64_t heard = energy_of(first, FILTER_SHIFT);
    int64_t kept = energy_of(out, 0);
    kept = kept < heard ? kept : heard;
    const int32_t weight_q15 = ph_exp2(2 * ph_min(ph_log2_q16(kept) - ph_log2_q16(heard), 0) + (15 << 16));
    iva->level_in += (absolute(heard, exponent) * weight_q15 - iva->level_in) >> PH_IVA_LEVEL_SHIFT;
    iva->level_out += (absolute(kept, exponent) * weight_q15 - iva->level_out) >> PH_IVA_LEVEL_SHIFT;
    const int32_t loss_q16 = (ph_log2_q16(iva->level_in) - ph_log2_q16(iva->level_out)) >> 1;
    iva->level_q28 = ph_exp2(ph_clamp(loss_q16, 0, PH_IVA_MAX_LEVEL_LOG2_Q16) + (28 << 16));
}

/* The talker's output, with `floor_q15` of the other output left in. */
PH_INLINE void demix_body(const ph_iva *iva, const int32_t *spectra, int32_t floor_q15, int32_t *restrict out)
{
    for (int32_t bin = 0; bin < PH_IVA_BINS; bin++) {
        int32_t x[4], y[2];
        gather(spectra, bin, x);
        filter(iva->bins[bin].filter, x, y);
        for (int i = 0; i < 2; i++)
            out[2 * bin + i] = y[i] + ph_mul((x[i] >> FILTER_SHIFT) - y[i], floor_q15, 15);
    }
    out[2 * PH_IVA_BINS] = out[2 * PH_IVA_BINS + 1] = 0;
}
PH_VECTORISED(demix, (const ph_iva *iva, const int32_t *spectra, int32_t floor_q15, int32_t *out),
              (iva, spectra, floor_q15, out))

PH_INLINE void amplify_body(int32_t *spectrum, int32_t gain_q28)
{
    for (int32_t i = 0; i < 2 * PH_IVA_BINS; i++)
        spectrum[i] = ph_mul(spectrum[i], gain_q28, 28);
}
PH_VECTORISED(amplify, (int32_t * spectrum, int32_t gain_q28), (spectrum, gain_q28))

static int32_t run(ph_iva *iva, ph_gate_order order, int32_t *spectra, int32_t exponent, int32_t floor_q15,
                   int32_t *out)
{
    iva->adapted = order >= PH_GATE_ADAPT;
    if (order == PH_GATE_WAIT) {
        for (int32_t i = 0; i < SECOND_CHANNEL; i++)
            out[i] = spectra[i];
        return exponent;
    }
    if (order == PH_GATE_RESTART)
        restart(iva);
    if (iva->adapted)
        follow_balance(iva, spectra, exponent);
    amplify(iva->isa, spectra + SECOND_CHANNEL, iva->balance_q28);
    demix(iva->isa, iva, spectra, floor_q15, out);
    if (iva->adapted) {
        if (iva->steered_cdeg != iva->gate.look_cdeg)
            steer(iva);
        follow_level(iva, spectra, out, exponent);
        whiten(iva->isa, iva, spectra, exponent);
        adapt(iva->isa, iva, spectra);
    }
    amplify(iva->isa, out, iva->level_q28);
    return exponent + FILTER_SHIFT;
}

static int32_t enhance_gated(void *state, int32_t *spectra, int32_t exponent, const ph_steering *steering,
                             int32_t *out)
{
    ph_iva *iva = state;
    return run(iva, ph_gate_update(&iva->gate, steering), spectra, exponent, steering->floor_q15, out);
}

static int32_t enhance_ungated(void *state, int32_t *spectra, int32_t exponent, const ph_steering *steering,
                               int32_t *out)
{
    ph_iva *iva = state;
    const ph_gate_order order = ph_gate_update(&iva->gate, steering);
    return run(iva, order == PH_GATE_REST ? PH_GATE_ADAPT : order, spectra, exponent, steering->floor_q15,
               out);
}

static ph_status init(void *state, int32_t spacing_um, const ph_model *model, ph_isa isa)
{
    ph_iva *iva = state;
    iva->isa = isa;
    iva->spacing_um = spacing_um;
    return model ? PH_ERROR_MODEL : PH_OK;
}

static int32_t adapted(const void *state) { return ((const ph_iva *)state)->adapted; }

const ph_method ph_method_iva = {PH_IVA_SIZE, PH_IVA_HOP, PH_WINDOW_SINE, sizeof(ph_iva),
                                 init,        enhance_gated, adapted};
const ph_method ph_method_iva_ungated = {PH_IVA_SIZE, PH_IVA_HOP, PH_WINDOW_SINE, sizeof(ph_iva),
                                         init,        enhance_ungated, adapted};
