#include "guided_wiener.h"

#include "guided_bins.h"

#define LANES PH_GUIDED_PANEL_BINS
#ifdef __GNUC__
#define UNROLLED _Pragma("GCC unroll 32")
#define NOT_INLINE __attribute__((noinline))
#else
#define UNROLLED
#define NOT_INLINE
#endif
#define LEAST_LOAD (1 << (2 * PH_GUIDED_SAMPLE_BITS - PH_GUIDED_LEAST_LOAD_BITS))

void ph_guided_wiener_init(ph_guided_wiener *wiener)
{
    for (int32_t lane = 0; lane < LANES; lane++) {
        wiener->long_weights[0].re[lane] = 1 << PH_GUIDED_WEIGHT_BITS;
        for (int32_t panel = 0; panel < PH_GUIDED_SHORT_PANELS; panel++)
            wiener->short_weights[panel][0].re[lane] = 1 << PH_GUIDED_WEIGHT_BITS;
    }
}

/* ---- Filtering. Each product is within 2^26, and a bin adds 24 of them. ---- */

PH_INLINE void add_tap(ph_products *sum, const ph_guided_panel *w, const ph_guided_panel *x, int32_t lane)
{
    ph_add_product(sum, w->re + lane, w->im + lane, ph_load(x->re + lane), ph_load(x->im + lane));
}

/* The products of a bin's first stage. */
PH_INLINE ph_products first_stage(const ph_guided_panel *w, int32_t lane, const ph_guided_signals *signals,
                                  int32_t bin)
{
    const ph_guided_spectrum *x = &signals->first, *d = &signals->difference;
    ph_products sum = ph_product(w[0].re + lane, w[0].im + lane, ph_load(x->re + bin), ph_load(x->im + bin));
    ph_add_product(&sum, w[1].re + lane, w[1].im + lane, ph_load(d->re + bin), ph_load(d->im + bin));
    return sum;
}

PH_INLINE void filter_body(const ph_guided_wiener *restrict wiener, ph_guided_signals *restrict signals)
{
    for (int32_t lane = 0; lane < LANES; lane += PH_LANES) {
        ph_products sum = first_stage(wiener->long_weights, lane, signals, lane);
        UNROLLED
        for (int32_t stage = 1; stage < PH_GUIDED_STAGES; stage++) {
            const ph_guided_panel *old = wiener->history[wiener->stages[stage]];
            add_tap(&sum, wiener->long_weights + 2 * stage, old, lane);
            add_tap(&sum, wiener->long_weights + 2 * stage + 1, old + 1, lane);
        }
        ph_store_products(&signals->filtered, lane, &sum);
    }
    for (int32_t panel = 0; panel < PH_GUIDED_SHORT_PANELS; panel++)
        for (int32_t lane = 0; lane < LANES; lane += PH_LANES) {
            const int32_t bin = (panel + 1) * LANES + lane;
            const ph_products sum = first_stage(wiener->short_weights[panel], lane, signals, bin);
            ph_store_products(&signals->filtered, bin, &sum);
        }
}
PH_VECTORISED(filter, (const ph_guided_wiener *wiener, ph_guided_signals *signals), (wiener, signals))

void ph_guided_filter(ph_isa isa, ph_guided_wiener *wiener, ph_guided_signals *signals)
{
    const int32_t newest = (wiener->stages[0] + 1) % PH_GUIDED_HISTORY_HOPS;
    for (int32_t stage = 0; stage < PH_GUIDED_STAGES; stage++) {
        const int32_t hop = newest - stage * PH_GUIDED_STAGE_HOPS;
        wiener->stages[stage] = hop < 0 ? hop + PH_GUIDED_HISTORY_HOPS : hop;
    }
    ph_guided_panel *now = wiener->history[newest];
    for (int32_t lane = 0; lane < LANES; lane += PH_LANES) {
        ph_store(now[0].re + lane, ph_load(signals->first.re + lane));
        ph_store(now[0].im + lane, ph_load(signals->first.im + lane));
        ph_store(now[1].re + lane, ph_load(signals->difference.re + lane));
        ph_store(now[1].im + lane, ph_load(signals->difference.im + lane));
    }
    filter(isa, wiener, signals);
}

/* ---- Statistics. A product of two samples is below 1.6 * 2^22, and 256 frames' worth at most are kept. */

/* A sixteenth of the energy in a band's taps: at most 24 bins of 12 taps of 2^53. */
static int64_t energy_of(const ph_guided_wiener *wiener, const ph_guided_signals *signals, int32_t low,
                         int32_t high)
{
    const ph_guided_spectrum *x = &signals->first, *d = &signals->difference;
    int64_t now = 1 << PH_GUIDED_LEAST_ENERGY_BITS, before = 0;
    PH_SHORT_LOOP
    for (int32_t bin = low; bin < high; bin++)
        now = ph_add_dot(ph_add_dot(now, x, bin, x, bin), d, bin, d, bin);
    PH_SHORT_LOOP
    for (int32_t bin = low; bin < ph_min(high, LANES); bin++) {
        int64_t sum = 0;
        for (int32_t stage = 1; stage < PH_GUIDED_STAGES; stage++) {
            const ph_guided_panel *old = wiener->history[wiener->stages[stage]];
            sum = sum + ph_wide(old[0].re[bin], old[0].re[bin]) + ph_wide(old[0].im[bin], old[0].im[bin]) +
                  ph_wide(old[1].re[bin], old[1].re[bin]) + ph_wide(old[1].im[bin], old[1].im[bin]);
        }
        before += sum >> 4;
    }
    return (now >> 4) + before;
}

PH_INLINE int32_t packed(int32_t re, int32_t im)
{
    return (int32_t)(((uint32_t)re & 0xFFFF) | (uint32_t)im << 16);
}

/* Each part times 2^up is within 1.1 * 2^30, because the band's energy includes it. */
PH_INLINE int32_t sample_of(int32_t re, int32_t im, int32_t up, int32_t scale)
{
    return packed(ph_high_round(ph_shl(re, up), scale), ph_high_round(ph_shl(im, up), scale));
}

/* `filtered` may exceed the band's energy, so the target is clipped. */
PH_INLINE int32_t target_of(int32_t half, int32_t up, int32_t scale)
{
    const int32_t largest = (INT32_MAX >> 1) >> up;
    return PH_SATURATE(ph_high_round(ph_shl(ph_clamp(half, -largest, largest), up + 1), scale),
                       PH_GUIDED_SAMPLE_BITS + 1);
}

void ph_guided_observe(ph_guided_wiener *wiener, const ph_guided_signals *signals, int32_t low, int32_t high,
                       const int16_t *shares_q15)
{
    const ph_guided_spectrum *x = &signals->first, *d = &signals->difference, *y = &signals->filtered;
    const int64_t energy = energy_of(wiener, signals, low, high);
    const int32_t shift = ph_band_shift(energy);
    const int32_t size_q16 = (ph_level_q16(ph_take(energy, shift)) + ((shift + 4) << 16)) >> 1;
    const int32_t up = ph_max(29 - (size_q16 >> 16), 0);
    const int32_t full_scale = ph_size_of(((PH_GUIDED_SAMPLE_BITS + 32 - up) << 16) - size_q16);
    const int32_t scale = (full_scale * shares_q15[PH_GUIDED_TRUST]) >> 15;
    const int32_t from_first = shares_q15[PH_GUIDED_FROM_FIRST] << 16,
                  from_filtered = shares_q15[PH_GUIDED_FROM_FILTERED] << 16;
    PH_SHORT_LOOP
    for (int32_t bin = low; bin < high; bin++) {
        const int32_t re = x->re[bin], im = x->im[bin];
        wiener->first_samples[bin] = sample_of(re, im, up, scale);
        wiener->difference_samples[bin] = sample_of(d->re[bin], d->im[bin], up, scale);
        const int32_t half_re = ph_add_high(ph_high(re, from_first), y->re[bin], from_filtered);
        const int32_t half_im = ph_add_high(ph_high(im, from_first), y->im[bin], from_filtered);
        wiener->target_samples[bin] = packed(target_of(half_re, up, scale), target_of(half_im, up, scale));
    }
    PH_SHORT_LOOP
    for (int32_t bin = low; bin < ph_min(high, LANES); bin++)
        for (int32_t stage = 1; stage < PH_GUIDED_STAGES; stage++) {
            const ph_guided_panel *old = wiener->history[wiener->stages[stage]];
            wiener->old_samples[2 * stage - 2][bin] = sample_of(old[0].re[bin], old[0].im[bin], up, scale);
            wiener->old_samples[2 * stage - 1][bin] = sample_of(old[1].re[bin], old[1].im[bin], up, scale);
        }
    const int32_t keep = shares_q15[PH_GUIDED_KEEP];
    PH_SHORT_LOOP
    for (int32_t bin = low; bin < high; bin++)
        wiener->keep_q15[bin] = (int16_t)(keep - (keep >> PH_GUIDED_FORGET_BITS));
}

PH_INLINE void add_panel(ph_guided_panel *restrict sum, const int32_t *restrict a, const int32_t *restrict b)
{
#if PH_TUNED_DSP || PH_TUNED_HELIUM /* Elsewhere the compiler vectorises it. */
    UNROLLED
#endif
    for (int32_t lane = 0; lane < LANES; lane += PH_LANES)
        ph_lanes_add_packed(sum->re + lane, sum->im + lane, ph_load(a + lane), ph_load(b + lane));
}

/* `rows` points to each tap's samples, then the target's. */
PH_INLINE void add_products_body(const int32_t *const *rows, int32_t taps, ph_guided_panel *sum)
{
    for (int32_t i = 0; i <= taps; i++) {
        PH_SHORT_LOOP
        for (int32_t j = 0; j <= i && j < taps; j++)
            add_panel(sum++, rows[i], rows[j]);
    }
}
PH_VECTORISED(add_products, (const int32_t *const *rows, int32_t taps, ph_guided_panel *sum),
              (rows, taps, sum))

void ph_guided_wiener_advance(ph_isa isa, ph_guided_wiener *wiener)
{
    const int32_t *rows[PH_GUIDED_TAPS + 1];
    for (int32_t tap = 2; tap < PH_GUIDED_TAPS; tap++)
        rows[tap] = wiener->old_samples[tap - 2];
    for (int32_t panel = 0; panel <= PH_GUIDED_SHORT_PANELS; panel++) {
        const int32_t taps = panel ? 2 : PH_GUIDED_TAPS;
        rows[0] = wiener->first_samples + panel * LANES;
        rows[1] = wiener->difference_samples + panel * LANES;
        rows[taps] = wiener->target_samples + panel * LANES;
        add_products(isa, rows, taps, panel ? wiener->short_sums[panel - 1] : wiener->long_sums);
    }
}

/* ---- Solving, by Cholesky's method ----
 *
 * The sums are exact products, so they are positive semi-definite but for the rounding in forgetting, which
 * the load exceeds. The factor of the sums times 2^30 therefore has rows no longer than 2^30.5, which bounds
 * its entries and every partial sum. In place of a diagonal entry it holds a shift and 1 / mantissa in Q28.
 */

PH_INLINE int32_t over_pivot(int64_t x, const int32_t *pivot)
{
    return ph_mul(ph_take(x, pivot[0] & 31), pivot[1], 28);
}

PH_INLINE int32_t load_of(int32_t energy) { return (energy >> PH_GUIDED_RELATIVE_LOAD_BITS) + LEAST_LOAD; }

/* Returns a sum, and leaves the part of it that is kept. */
PH_INLINE int32_t use(int32_t *sum, int32_t keep_q31)
{
    const int32_t whole = *sum;
    *sum = 2 * ph_high(whole, keep_q31);
    return whole;
}

/* Writes row[j] from its sum and the rows' earlier entries. It is a function of its own so that its loop has
 * the registers to itself. */
NOT_INLINE static void eliminate(int32_t *row, const int32_t *above, int32_t j, int32_t sum_re,
                                 int32_t sum_im)
{
    int64_t minus_re = ph_wide(sum_re, -(1 << 30)), im = ph_wide(sum_im, 1 << 30);
    row[2 * j] = row[2 * j + 1] = 0;
    ph_add_conjugate_products(&minus_re, &im, row, above, j);
    row[2 * j] = over_pivot(-minus_re, above + 2 * j);
    row[2 * j + 1] = over_pivot(im, above + 2 * j);
}

/* The target's row goes through the same steps, which is the forward substitution. */
static void factorise(ph_guided_panel *sum, int32_t lane, int32_t taps, int32_t keep_q31, int32_t *factor)
{
    const int32_t pull = load_of(sum->re[lane]);
    int32_t *row = factor;
    for (int32_t i = 0;; row += 2 * ++i, sum++) {
        const int32_t *above = factor;
        int32_t extra = i == taps ? pull : 0;
        PH_SHORT_LOOP
        for (int32_t j = 0; j < i; above += 2 * ++j, sum++, extra = 0)
            eliminate(row, above, j, ph_add(use(sum->re + lane, keep_q31), extra),
                      use(sum->im + lane, keep_q31));
        if (i == taps)
            return;
        const int32_t energy = use(sum->re + lane, keep_q31);
        int64_t minus_pivot = ph_wide(ph_add(energy, load_of(energy)), -(1 << 30));
        PH_SHORT_LOOP
        for (int32_t k = 0; k < 2 * i; k += 2)
            minus_pivot = minus_pivot + ph_wide(row[k], row[k]) + ph_wide(row[k + 1], row[k + 1]);
        row[2 * i] = (ph_bit_length64(-minus_pivot) + 1) >> 1;
        row[2 * i + 1] = ph_rsqrt_q28(ph_scale64(-minus_pivot, 30 - 2 * row[2 * i]));
    }
}

/* Weights are held within 2^27 in Q24, so twelve products fit. */
PH_INLINE int32_t weight_of(int64_t x, const int32_t *pivot)
{
    const int32_t mantissa = PH_SATURATE(ph_sat32(x >> (pivot[0] & 31)), PH_GUIDED_SOLVED_BITS + 4);
    return PH_SATURATE(ph_mul(mantissa, pivot[1], 28), PH_GUIDED_SOLVED_BITS + 4);
}

void ph_guided_solve(ph_guided_wiener *wiener, int32_t bin, int32_t remember)
{
    const int32_t panel = bin / LANES, lane = bin % LANES, taps = panel ? 2 : PH_GUIDED_TAPS;
    ph_guided_panel *weights = panel ? wiener->short_weights[panel - 1] : wiener->long_weights;
    ph_guided_panel *sums = panel ? wiener->short_sums[panel - 1] : wiener->long_sums;
    factorise(sums, lane, taps, remember ? wiener->keep_q15[bin] << 16 : 0, wiener->factor);

    /* Back substitution. Each weight takes the place of the target's entry that it came from. */
    int32_t *solved = wiener->factor + taps * (taps + 1);
    for (int32_t i = taps - 1; i >= 0; i--) {
        const int32_t *pivot = wiener->factor + i * (i + 3), *entry = pivot;
        int64_t re = ph_wide(solved[2 * i], 1 << PH_GUIDED_SOLVED_BITS),
                im = ph_wide(solved[2 * i + 1], -(1 << PH_GUIDED_SOLVED_BITS));
        PH_SHORT_LOOP
        for (int32_t j = i + 1; j < taps; j++) {
            entry += 2 * j;
            const int32_t a = -entry[0], b = entry[1];
            re = re + ph_wide(a, solved[2 * j]) + ph_wide(-b, solved[2 * j + 1]);
            im = im + ph_wide(a, solved[2 * j + 1]) + ph_wide(b, solved[2 * j]);
        }
        solved[2 * i] = weight_of(re, pivot);
        solved[2 * i + 1] = weight_of(im, pivot);
        weights[i].re[lane] = ph_shl(solved[2 * i], PH_GUIDED_WEIGHT_BITS - PH_GUIDED_SOLVED_BITS);
        weights[i].im[lane] = ph_shl(solved[2 * i + 1], PH_GUIDED_WEIGHT_BITS - PH_GUIDED_SOLVED_BITS);
    }
}
