/* A multichannel Wiener filter in each bin, fitted by weighted least squares to the network's estimate of the
 * talker. The low bins also see earlier hops, which makes their filter 60 ms long with no more delay. */
#ifndef PH_GUIDED_WIENER_H
#define PH_GUIDED_WIENER_H

#include "guided_types.h"

/* A stage is `first` and `difference` of one hop: two taps. */
#define PH_GUIDED_STAGES 6
#define PH_GUIDED_STAGE_HOPS 4
#define PH_GUIDED_TAPS (2 * PH_GUIDED_STAGES)
#define PH_GUIDED_HISTORY_HOPS ((PH_GUIDED_STAGES - 1) * PH_GUIDED_STAGE_HOPS + 1)

/* Bins are kept in panels. The first has all stages, the others one. */
#define PH_GUIDED_PANEL_BINS 32
#define PH_GUIDED_SHORT_PANELS (PH_GUIDED_BINS / PH_GUIDED_PANEL_BINS - 1)
/* Each pair of taps, and each tap with the target. */
#define PH_GUIDED_PRODUCTS(taps) ((taps) * ((taps) + 3) / 2)

/* Each bin is solved once in this many frames, and then keeps at most 1 - 2^-4 of its statistics. */
#define PH_GUIDED_SOLVE_FRAMES 16
#define PH_GUIDED_FORGET_BITS 4
/* A frame is scaled so that a band's taps have unit energy, times the network's trust, in Q11. */
#define PH_GUIDED_SAMPLE_BITS 11
/* The filter is pulled towards passing `first`, by 2^-10 of each tap's energy plus 2^-12. */
#define PH_GUIDED_RELATIVE_LOAD_BITS 10
#define PH_GUIDED_LEAST_LOAD_BITS 12
/* log2 of the least energy that is scaled up to one: bins near the rounding noise count less. */
#define PH_GUIDED_LEAST_ENERGY_BITS 12
#define PH_GUIDED_SOLVED_BITS 24 /* of weights while they are solved for */

typedef struct {
    int32_t re[PH_GUIDED_PANEL_BINS], im[PH_GUIDED_PANEL_BINS];
} ph_guided_panel;

typedef struct {
    int32_t stages[PH_GUIDED_STAGES]; /* where each is in `history` */
    ph_guided_panel history[PH_GUIDED_HISTORY_HOPS][2];
    ph_guided_panel long_weights[PH_GUIDED_TAPS], short_weights[PH_GUIDED_SHORT_PANELS][2];
    /* Row by row, conj(tap i) * tap j for j <= i; a last row has the target in place of tap i. Q22. */
    ph_guided_panel long_sums[PH_GUIDED_PRODUCTS(PH_GUIDED_TAPS)],
        short_sums[PH_GUIDED_SHORT_PANELS][PH_GUIDED_PRODUCTS(2)];
    /* This frame's taps and target: each an int16 real part, with the imaginary part above it. */
    int32_t first_samples[PH_GUIDED_BINS], difference_samples[PH_GUIDED_BINS], target_samples[PH_GUIDED_BINS];
    int32_t old_samples[PH_GUIDED_TAPS - 2][PH_GUIDED_PANEL_BINS];
    int16_t keep_q15[PH_GUIDED_BINS];
    int32_t factor[2 * PH_GUIDED_PRODUCTS(PH_GUIDED_TAPS)]; /* scratch */
} ph_guided_wiener;

void ph_guided_wiener_init(ph_guided_wiener *wiener);

/* Every hop: remembers it, and writes `signals->filtered`. */
void ph_guided_filter(ph_isa isa, ph_guided_wiener *wiener, ph_guided_signals *signals);

/* Makes this hop's bins from `low` to before `high` part of the frame. `shares_q15` holds the sigmoids of the
 * band's first decisions. */
void ph_guided_observe(ph_guided_wiener *wiener, const ph_guided_signals *signals, int32_t low, int32_t high,
                       const int16_t *shares_q15);

/* After the last band of each frame: adds it to the statistics. */
void ph_guided_wiener_advance(ph_isa isa, ph_guided_wiener *wiener);

/* Renews one bin's weights, then forgets a part of its statistics, or all of them unless `remember`. */
void ph_guided_solve(ph_guided_wiener *wiener, int32_t bin, int32_t remember);

#endif
