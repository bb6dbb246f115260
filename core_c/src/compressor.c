#include "compressor.h"

#include "arith.h"

#define LEVEL_STEP_Q8 (PH_FITTING_STEP_DB << 8)
#define TOP_LEVEL_Q8 ((PH_FITTING_LEVELS - 1) * LEVEL_STEP_Q8 - 1)

static int is_in_range(const ph_fitting *fitting)
{
    int fits = fitting->ceiling >= PH_MIN_CEILING && fitting->ceiling <= PH_CEILING;
    fits &= fitting->unity_gain_q20 > 0;
    for (int band = 0; band < PH_FITTING_BANDS; band++) {
        const int32_t offset_db_q8 = fitting->level_offset_db_q8[band];
        fits &= offset_db_q8 > -(1 << 20) && offset_db_q8 < 1 << 20;
        for (const ph_ear_fitting *ear = fitting->ears; ear < fitting->ears + PH_EARS; ear++) {
            fits &= ear->attack_q15[band] > 0 && ear->release_q15[band] > 0;
            for (int level = 0; level < PH_FITTING_LEVELS; level++)
                fits &= ear->gain_db_q8[band][level] >= PH_FITTING_MIN_GAIN_DB * 256 &&
                        ear->gain_db_q8[band][level] <= PH_FITTING_MAX_GAIN_DB * 256;
        }
    }
    return fits;
}

static int32_t target_log2_q16(const int16_t *gain_db_q8, int32_t level_db_q8)
{
    const int32_t level = ph_clamp(level_db_q8, 0, TOP_LEVEL_Q8);
    const int32_t knot = level / LEVEL_STEP_Q8, past = level % LEVEL_STEP_Q8;
    const int32_t weighted = gain_db_q8[knot] * (LEVEL_STEP_Q8 - past) + gain_db_q8[knot + 1] * past;
    return ph_mul(weighted, PH_LOG2_PER_DB_Q24 * 256 / LEVEL_STEP_Q8, 24);
}

ph_status ph_compressor_init(ph_compressor *compressor, const ph_fitting *fitting)
{
    if (!is_in_range(fitting))
        return PH_ERROR_SETTING;
    compressor->fitting = fitting;
    for (int32_t band = 0; band < PH_COMPRESSOR_SHELVES; band++) {
        const int32_t ratio_q24 = ph_exp2((24 << 16) + band * 32768 + 16384);
        const int32_t cycles_q30 = ph_mul(ratio_q24, (PH_COMPRESSOR_FIRST_CENTRE_HZ << 16) / PH_RATE_HZ, 10);
        const uint32_t half_phase = (uint32_t)cycles_q30 * 2;
        compressor->end_bin[band] = ph_mul(cycles_q30, PH_COMPRESSOR_SIZE, 30) + 1;
        compressor->corner_log2_q16[band] =
            ph_log2_q16(ph_sin_q30(half_phase)) - ph_log2_q16(ph_cos_q30(half_phase));
    }
    compressor->end_bin[PH_COMPRESSOR_SHELVES] = PH_COMPRESSOR_SIZE / 2;
    for (int ear = 0; ear < PH_EARS; ear++)
        for (int band = 0; band < PH_FITTING_BANDS; band++)
            compressor->ears[ear].gain_log2_q16[band] =
                target_log2_q16(fitting->ears[ear].gain_db_q8[band], 0);
    return PH_OK;
}

/* Any int32 bins: each square is cut to 56 bits, and a band has fewer than 64 bins. */
void ph_compressor_measure(ph_compressor *compressor, const int32_t *spectrum, int32_t exponent)
{
    int32_t *level = compressor->level_db_q8;
    for (int32_t band = 0, i = 2 * PH_COMPRESSOR_FIRST_BIN; band < PH_FITTING_BANDS; band++) {
        int64_t power = 0;
        for (; i < 2 * compressor->end_bin[band]; i++)
            power += ph_wide(spectrum[i] >> 3, spectrum[i] >> 3);
        const int32_t log2_q16 = ph_log2_q16(power) + ph_shl(ph_clamp(exponent + 3, -64, 64), 17);
        level[band] =
            ph_mul(log2_q16, PH_DB_PER_LOG2_Q16, 25) + compressor->fitting->level_offset_db_q8[band];
    }
    for (int band = 1; band < PH_FITTING_BANDS; band++)
        level[band] = ph_max(level[band], level[band - 1] - (PH_COMPRESSOR_SPREAD_DB << 8));
    for (int band = PH_FITTING_BANDS - 2; band >= 0; band--)
        level[band] = ph_max(level[band], level[band + 1] - (PH_COMPRESSOR_SPREAD_DB << 8));
}

static void follow_levels(const ph_compressor *compressor, const ph_ear_fitting *fitting, int32_t count,
                          int32_t *gain_log2_q16)
{
    for (int band = 0; band < PH_FITTING_BANDS; band++) {
        const int32_t target = target_log2_q16(fitting->gain_db_q8[band], compressor->level_db_q8[band]);
        int32_t way = target - gain_log2_q16[band];
        way -= ph_clamp(way, 0, PH_COMPRESSOR_SLACK_LOG2_Q16);
        const int32_t share_q15 = way < 0 ? fitting->attack_q15[band] : fitting->release_q15[band];
        gain_log2_q16[band] += ph_mul_round(way, share_q15 * count / PH_AMPLIFIER_HOP, 15);
    }
}

/* sum / 2^shift to nearest, within the signal's bits. Only the high word is clipped, which costs a third as
 * much on a 32-bit core. */
PH_INLINE int32_t take_signal(int64_t sum, int32_t shift)
{
    const int64_t rounded = sum + (1 << (shift - 1));
    const int32_t limit = 1 << (PH_COMPRESSOR_SIGNAL_BITS + shift - 32);
    const int32_t high = ph_clamp(ph_take(rounded, 32), -limit, limit - 1);
    return ph_shl(high, 32 - shift) + (int32_t)((uint32_t)rounded >> shift);
}

/* The first band's gain, ramped, on everything but DC. It is below 2^30 in Q16. */
static void apply_base_gain(ph_compressor_ear *ear, const int32_t *input, int32_t count, int32_t *output)
{
    const int32_t end = ph_exp2(ear->gain_log2_q16[0] + (16 << 16));
    const int32_t step = ph_mul(end - ear->base_gain_q16, 65536 / count, 16);
    for (int32_t n = 0; n < count; n++) {
        const int32_t varying = input[n] - ear->dc, gain = end - step * (count - 1 - n);
        const int64_t sum = ph_wide(varying, gain) + ph_wide(ear->dc, 1 << 16);
        output[n] = take_signal(sum, 16 + PH_COMPRESSOR_HEADROOM_BITS);
        ear->dc += ph_shr_round(varying, PH_COMPRESSOR_DC_SHIFT);
    }
    ear->base_gain_q16 = end;
}

/* A high shelf of gain r as a trapezoidal state-variable filter, which stays stable while it is retuned.
 * Within a call the integrators start below 2^28, their norm only decays, and the input adds at most
 * 5 * 2^27, so they, band and low stay below 2^30. */
static void apply_shelf(int32_t *integrators, int32_t corner_log2_q16, int32_t r_log2_q16, int32_t *samples,
                        int32_t count)
{
    const int32_t g_q28 = ph_exp2(corner_log2_q16 + (r_log2_q16 >> 2) + (28 << 16));
    const int64_t divisor_q56 = ((int64_t)1 << 56) + ph_wide(g_q28, g_q28 + PH_COMPRESSOR_DAMPING_Q28);
    const int32_t keep_q28 = ph_exp2((84 << 16) - ph_log2_q16(divisor_q56));
    const int32_t feed_q28 = ph_mul(g_q28, keep_q28, 28);
    const int32_t r_q26 = ph_exp2(r_log2_q16 + (26 << 16)), low_q26 = (1 << 26) - r_q26;
    const int32_t root_q26 = ph_exp2((r_log2_q16 >> 1) + (26 << 16));
    const int32_t band_q26 = ph_mul(root_q26 - r_q26, PH_COMPRESSOR_DAMPING_Q28, 28);
    const int32_t limit = 1 << PH_COMPRESSOR_SIGNAL_BITS;
    int32_t first = ph_clamp(integrators[0], -2 * limit, 2 * limit);
    int32_t second = ph_clamp(integrators[1], -2 * limit, 2 * limit);
    for (int32_t n = 0; n < count; n++) {
        const int32_t band =
            ph_take_round(ph_wide(keep_q28, first) + ph_wide(feed_q28, samples[n] - second), 28);
        const int32_t low = second + ph_mul_round(g_q28, band, 28);
        first = 2 * band - first;
        second = 2 * low - second;
        const int64_t sum = ph_wide(r_q26, samples[n]) + ph_wide(band_q26, band) + ph_wide(low_q26, low);
        samples[n] = take_signal(sum, 26);
    }
    integrators[0] = first;
    integrators[1] = second;
}

void ph_compressor_apply(ph_compressor *compressor, int32_t ear, const int32_t *input, int32_t count,
                         int32_t *output)
{
    ph_compressor_ear *state = &compressor->ears[ear];
    follow_levels(compressor, &compressor->fitting->ears[ear], count, state->gain_log2_q16);
    apply_base_gain(state, input, count, output);

    const int32_t max_step = PH_COMPRESSOR_MAX_STEP_LOG2 << 16;
    int32_t reached = state->gain_log2_q16[0];
    for (int shelf = 0; shelf < PH_COMPRESSOR_SHELVES; shelf++) {
        const int32_t step = ph_clamp(state->gain_log2_q16[shelf + 1] - reached, -max_step, max_step);
        apply_shelf(state->integrators[shelf], compressor->corner_log2_q16[shelf], step, output, count);
        reached += step;
    }
    /* Last, so that a loud receiver's attenuation does not sink the sound into the cascade's rounding. */
    const int32_t unity_q20 = compressor->fitting->unity_gain_q20;
    for (int32_t n = 0; n < count; n++)
        output[n] = ph_sat32(ph_wide(output[n], unity_q20) >> (20 - PH_COMPRESSOR_HEADROOM_BITS));
}
