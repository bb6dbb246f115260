#include "guided_wiener.h"

#include "guided_bins.h"

#define LANES PH_GUIDED_PANEL_BINS
#define SAMPLE_LIMIT ((1 << PH_GUIDED_SAMPLE_BITS) - 1)
#define LEAST_LOAD (1 << (2 * PH_GUIDED_SAMPLE_BITS - PH_GUIDED_LEAST_LOAD_BITS))

void ph_guided_wiener_init(ph_guided_wiener *wiener)
{
    for (int32_t lane = 0; lane < LANES; lane++) {
        wiener->long_weights[0].re[lane] = 1 << PH_GUIDED_WEIGHT_BITS;
        for (int32_t panel = 0; panel < PH_GUIDED_SHORT_PANELS; panel++)
            wiener->short_weights[panel][0].re[lane] = 1 << PH_GUIDED_WEIGHT_BITS;
    }
}

static const ph_guided_panel *stage_at(const ph_guided_wiener *wiener, int32_t stage)
{
    const int32_t hop = wiener->newest - stage * PH_GUIDED_STAGE_HOPS;
    return wiener->history[hop < 0 ? hop + PH_GUIDED_HISTORY_HOPS : hop];
}

/* ---- Filtering. Each product is within 2^26, and a bin adds 24 of them. ---- */

PH_INLINE int32_t product_re(const ph_guided_panel *w, int32_t lane, int32_t re, int32_t im)
{
    return ph_mul_re(w->re[lane], w->im[lane], re, im);
}

PH_INLINE int32_t product_im(const ph_guided_panel *w, int32_t lane, int32_t re, int32_t im)
{
    return ph_mul_im(w->re[lane], w->im[lane], re, im);
}

PH_INLINE void add_stage(const ph_guided_panel *restrict w, const ph_guided_panel *restrict x,
                         ph_guided_spectrum *restrict y)
{
    for (int32_t lane = 0; lane < LANES; lane++) {
        const int32_t a = x[0].re[lane], b = x[0].im[lane], c = x[1].re[lane], d = x[1].im[lane];
        y->re[lane] += product_re(w, lane, a, b) + product_re(w + 1, lane, c, d);
        y->im[lane] += product_im(w, lane, a, b) + product_im(w + 1, lane, c, d);
    }
}

PH_INLINE void filter_body(ph_guided_wiener *restrict wiener, ph_guided_signals *restrict signals)
{
    const ph_guided_spectrum *first = &signals->first, *difference = &signals->difference;
    ph_guided_spectrum *y = &signals->filtered;
    ph_guided_panel *now = wiener->history[wiener->newest];
    for (int32_t lane = 0; lane < LANES; lane++) {
        now[0].re[lane] = first->re[lane];
        now[0].im[lane] = first->im[lane];
        now[1].re[lane] = difference->re[lane];
        now[1].im[lane] = difference->im[lane];
        y->re[lane] = y->im[lane] = 0;
    }
    for (int32_t stage = 0; stage < PH_GUIDED_STAGES; stage++)
        add_stage(wiener->long_weights + 2 * stage, stage_at(wiener, stage), y);
    for (int32_t lane = 0; lane < LANES; lane++) {
        y->re[lane] = ph_guided_bin(y->re[lane]);
        y->im[lane] = ph_guided_bin(y->im[lane]);
    }
    for (int32_t panel = 0; panel < PH_GUIDED_SHORT_PANELS; panel++) {
        const ph_guided_panel *w = wiener->short_weights[panel];
        for (int32_t lane = 0; lane < LANES; lane++) {
            const int32_t bin = (panel + 1) * LANES + lane;
            const int32_t a = first->re[bin], b = first->im[bin], c = difference->re[bin], d = difference->im[bin];
            y->re[bin] = ph_guided_bin(product_re(w, lane, a, b) + product_re(w + 1, lane, c, d));
            y->im[bin] = ph_guided_bin(product_im(w, lane, a, b) + product_im(w + 1, lane, c, d));
        }
    }
}
PH_VECTORISED(filter, (ph_guided_wiener *wiener, ph_guided_signals *signals), (wiener, signals))

void ph_guided_filter(ph_isa isa, ph_guided_wiener *wiener, ph_guided_signals *signals)
{
    wiener->newest = (wiener->newest + 1) % PH_GUIDED_HISTORY_HOPS;
    filter(isa, wiener, signals);
}

/* ---- Statistics. A product of two samples is below 1.6 * 2^22, and at most 256 frames' worth are kept. ---- */

/* A sixteenth of the energy, so that 24 bins of 12 taps fit. */
PH_INLINE int64_t energy_of(int32_t re, int32_t im)
{
    return ph_wide(re >> 2, re >> 2) + ph_wide(im >> 2, im >> 2);
}

/* x * 2^up is within 1.1 * 2^30, because the band's energy includes x. */
PH_INLINE int16_t sample_of(int32_t x, int32_t up, int32_t scale)
{
    return (int16_t)ph_mul_round(ph_shl(x, up), scale, 32);
}

void ph_guided_observe(ph_guided_wiener *wiener, const ph_guided_signals *signals, int32_t low, int32_t high,
                       const int16_t *shares_q15)
{
    const ph_guided_spectrum *x = &signals->first, *d = &signals->difference, *y = &signals->filtered;
    const int32_t long_end = ph_min(high, LANES);
    int64_t energy = 1 << (PH_GUIDED_LEAST_ENERGY_BITS - 4);
    for (int32_t bin = low; bin < high; bin++)
        energy += energy_of(x->re[bin], x->im[bin]) + energy_of(d->re[bin], d->im[bin]);
    for (int32_t bin = low; bin < long_end; bin++)
        for (int32_t stage = 1; stage < PH_GUIDED_STAGES; stage++) {
            const ph_guided_panel *old = stage_at(wiener, stage);
            energy += energy_of(old[0].re[bin], old[0].im[bin]) + energy_of(old[1].re[bin], old[1].im[bin]);
        }

    const int32_t size_q16 = (ph_log2_q16(energy) >> 1) + (2 << 16), up = ph_max(29 - (size_q16 >> 16), 0);
    const int32_t scale = ph_mul(ph_exp2(((PH_GUIDED_SAMPLE_BITS + 32 - up) << 16) - size_q16), shares_q15[PH_GUIDED_TRUST], 15);
    const int32_t from_first = shares_q15[PH_GUIDED_FROM_FIRST] << 16, from_filtered = shares_q15[PH_GUIDED_FROM_FILTERED] << 16;
    const int32_t keep = shares_q15[PH_GUIDED_KEEP], largest = INT32_MAX >> (up + 1);
    for (int32_t bin = low; bin < high; bin++) {
        const int32_t panel = bin / LANES, lane = bin % LANES;
        ph_guided_samples *frame = panel ? wiener->short_frame[panel - 1] : wiener->long_frame;
        ph_guided_samples *target = frame + (panel ? 2 : PH_GUIDED_TAPS);
        frame[0].re[lane] = sample_of(x->re[bin], up, scale);
        frame[0].im[lane] = sample_of(x->im[bin], up, scale);
        frame[1].re[lane] = sample_of(d->re[bin], up, scale);
        frame[1].im[lane] = sample_of(d->im[bin], up, scale);
        const int32_t half_re = ph_mul_high(x->re[bin], from_first) + ph_mul_high(y->re[bin], from_filtered);
        const int32_t half_im = ph_mul_high(x->im[bin], from_first) + ph_mul_high(y->im[bin], from_filtered);
        target->re[lane] = (int16_t)ph_clamp(sample_of(ph_clamp(half_re, -largest, largest), up + 1, scale), -SAMPLE_LIMIT - 1, SAMPLE_LIMIT);
        target->im[lane] = (int16_t)ph_clamp(sample_of(ph_clamp(half_im, -largest, largest), up + 1, scale), -SAMPLE_LIMIT - 1, SAMPLE_LIMIT);
        wiener->keep_q15[bin] = (int16_t)(keep - (keep >> PH_GUIDED_FORGET_BITS));
    }
    for (int32_t bin = low; bin < long_end; bin++)
        for (int32_t tap = 2; tap < PH_GUIDED_TAPS; tap++) {
            const ph_guided_panel *old = stage_at(wiener, tap / 2) + tap % 2;
            wiener->long_frame[tap].re[bin] = sample_of(old->re[bin], up, scale);
            wiener->long_frame[tap].im[bin] = sample_of(old->im[bin], up, scale);
        }
}

PH_INLINE void add_products_body(const ph_guided_samples *restrict frame, int32_t taps, ph_guided_panel *restrict sum)
{
    for (const ph_guided_samples *a = frame; a <= frame + taps; a++)
        for (const ph_guided_samples *b = frame; b <= a && b < frame + taps; b++, sum++)
            for (int32_t lane = 0; lane < LANES; lane++) {
                sum->re[lane] += a->re[lane] * b->re[lane] + a->im[lane] * b->im[lane];
                sum->im[lane] += a->re[lane] * b->im[lane] - a->im[lane] * b->re[lane];
            }
}
PH_VECTORISED(add_products, (const ph_guided_samples *frame, int32_t taps, ph_guided_panel *sum), (frame, taps, sum))

void ph_guided_wiener_advance(ph_isa isa, ph_guided_wiener *wiener)
{
    add_products(isa, wiener->long_frame, PH_GUIDED_TAPS, wiener->long_sums);
    for (int32_t panel = 0; panel < PH_GUIDED_SHORT_PANELS; panel++)
        add_products(isa, wiener->short_frame[panel], 2, wiener->short_sums[panel]);
}

/* ---- Solving, by Cholesky's method ----
 *
 * The sums are exact products, so they are positive semi-definite but for the rounding in forgetting, which
 * the load exceeds. The factor of the sums times 2^30 therefore has rows no longer than 2^30.5, which bounds
 * its entries and every partial sum. In place of a diagonal entry it holds a shift and 1 / mantissa in Q28. */

PH_INLINE int32_t over_pivot(int64_t x, const int32_t *pivot)
{
    return ph_mul(ph_take(x, pivot[0]), pivot[1], 28);
}

PH_INLINE int32_t load_of(int32_t energy) { return (energy >> PH_GUIDED_RELATIVE_LOAD_BITS) + LEAST_LOAD; }

/* The target's row goes through the same steps, which is the forward substitution. */
static void factorise(ph_guided_panel *sum, int32_t lane, int32_t taps, int32_t keep_q31, int32_t *factor)
{
    const int32_t pull = load_of(sum->re[lane]);
    int32_t *row = factor;
    for (int32_t i = 0; i <= taps; row += 2 * ++i) {
        const int32_t *above = factor;
        for (int32_t j = 0; j <= i && j < taps; above += 2 * ++j, sum++) {
            const int32_t sum_re = sum->re[lane], sum_im = sum->im[lane];
            sum->re[lane] = 2 * ph_mul_high(sum_re, keep_q31);
            sum->im[lane] = 2 * ph_mul_high(sum_im, keep_q31);
            const int32_t load = j == i ? load_of(sum_re) : j == 0 && i == taps ? pull : 0;
            int64_t minus_re = ph_wide(ph_add(sum_re, load), -(1 << 30)), im = ph_wide(sum_im, 1 << 30);
            for (int32_t k = 0; k < 2 * j; k += 2) {
                minus_re += ph_wide(row[k], above[k]) + ph_wide(row[k + 1], above[k + 1]);
                im += ph_wide(row[k], above[k + 1]) + ph_wide(-row[k + 1], above[k]);
            }
            if (j < i) {
                row[2 * j] = over_pivot(-minus_re, above + 2 * j);
                row[2 * j + 1] = over_pivot(im, above + 2 * j);
            } else {
                row[2 * j] = (ph_bit_length64(-minus_re) + 1) >> 1;
                row[2 * j + 1] = ph_rsqrt_q28(ph_scale64(-minus_re, 30 - 2 * row[2 * j]));
            }
        }
    }
}

/* Weights are held within 2^27 in Q24, so twelve products fit. */
PH_INLINE int32_t weight_of(int64_t x, const int32_t *pivot)
{
    const int32_t limit = PH_GUIDED_MAX_WEIGHT << PH_GUIDED_SOLVED_BITS;
    return ph_clamp(ph_mul(ph_clamp(ph_sat32(x >> pivot[0]), -limit, limit), pivot[1], 28), -limit, limit);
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
        int64_t re = ph_wide(solved[2 * i], 1 << PH_GUIDED_SOLVED_BITS), im = ph_wide(solved[2 * i + 1], -(1 << PH_GUIDED_SOLVED_BITS));
        for (int32_t j = i + 1; j < taps; j++) {
            entry += 2 * j;
            re -= ph_wide(entry[0], solved[2 * j]) + ph_wide(entry[1], solved[2 * j + 1]);
            im -= ph_wide(entry[0], solved[2 * j + 1]) - ph_wide(entry[1], solved[2 * j]);
        }
        solved[2 * i] = weight_of(re, pivot);
        solved[2 * i + 1] = weight_of(im, pivot);
        weights[i].re[lane] = ph_shl(solved[2 * i], PH_GUIDED_WEIGHT_BITS - PH_GUIDED_SOLVED_BITS);
        weights[i].im[lane] = ph_shl(solved[2 * i + 1], PH_GUIDED_WEIGHT_BITS - PH_GUIDED_SOLVED_BITS);
    }
}
