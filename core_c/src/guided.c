#include "guided.h"

#include "arith.h"
#include "stft.h"

#define ONE_Q15 32768
#define LONG_HOPS (PH_GUIDED_PANEL_BINS / PH_GUIDED_SOLVE_FRAMES)

static ph_status init(void *state, int32_t spacing_um, const ph_model *model, ph_isa isa)
{
    if (!ph_guided_model_fits(model))
        return model ? PH_ERROR_MODEL : PH_ERROR_NULL;
    ph_guided *guided = state;
    guided->isa = isa;
    guided->model = model;
    ph_guided_steering_init(&guided->steering, spacing_um);
    ph_guided_features_init(&guided->features, model->constants, guided->steering.phase_step);
    ph_guided_wiener_init(&guided->wiener);
    ph_guided_guard_init(&guided->guard);
    return PH_OK;
}

static void run_group(ph_guided *guided, int32_t group)
{
    const int32_t *edges = guided->model->constants, first = group * PH_GUIDED_GROUP_BANDS;
    for (int32_t band = first; band < first + PH_GUIDED_GROUP_BANDS; band++)
        ph_guided_measure(&guided->features, &guided->signals, edges, band, guided->steering.cosine_q15);
    ph_guided_decide(guided->isa, &guided->network, guided->model->layers, &guided->features, group);

    const int16_t *decisions = guided->network.decisions + first * PH_GUIDED_DECISIONS;
    int16_t shares_q15[PH_GUIDED_GROUP_BANDS * PH_GUIDED_SHARES];
    for (int32_t row = 0; row < PH_GUIDED_GROUP_BANDS; row++)
        for (int32_t i = 0; i < PH_GUIDED_SHARES; i++)
            shares_q15[row * PH_GUIDED_SHARES + i] = decisions[row * PH_GUIDED_DECISIONS + i];
    ph_sigmoid(guided->isa, shares_q15, PH_GUIDED_GROUP_BANDS * PH_GUIDED_SHARES);
    for (int32_t row = 0; row < PH_GUIDED_GROUP_BANDS; row++) {
        const int32_t low = edges[first + row], high = edges[first + row + 1];
        ph_guided_observe(&guided->wiener, &guided->signals, low, high, shares_q15 + row * PH_GUIDED_SHARES);
        ph_guided_post_set(&guided->post, low, high, decisions + row * PH_GUIDED_DECISIONS);
    }
}

/* The first two groups have few bins, so each of their hops has time for a long filter. The next solves the
 * short filters of the same lanes. */
static void solve_some(ph_guided *guided)
{
    const int32_t lane = guided->frame * LONG_HOPS, remember = !guided->stale_frames;
    if (guided->phase < LONG_HOPS)
        ph_guided_solve(&guided->wiener, lane + guided->phase, remember);
    else if (guided->phase == LONG_HOPS)
        for (int32_t bin = PH_GUIDED_PANEL_BINS + lane; bin < PH_GUIDED_BINS; bin += PH_GUIDED_PANEL_BINS)
            for (int32_t next = 0; next < LONG_HOPS; next++)
                ph_guided_solve(&guided->wiener, bin + next, remember);
}

/* A frame without a direction teaches nothing: a talker once taken for an interferer stays so for seconds. */
static void end_frame(ph_guided *guided, const ph_steering *steering)
{
    if (guided->aimed) {
        ph_guided_network_advance(guided->isa, &guided->network, guided->model->layers);
        ph_guided_wiener_advance(guided->isa, &guided->wiener);
    } else {
        ph_guided_network_forget(&guided->network);
    }
    ph_guided_features_advance(&guided->features, guided->restart);
    ph_guided_steer(&guided->steering, steering->look_cdeg, guided->features.balance, !guided->aimed);
    guided->aimed = steering->confidence_q15 > 0;
    guided->frame = (guided->frame + 1) % PH_GUIDED_SOLVE_FRAMES;
    guided->stale_frames = ph_max(guided->stale_frames - 1, 0);
    guided->restart = 0;
}

/* Less is done when unsure who is talking, and as the limit falls from 6 dB to none. */
static void follow_settings(ph_guided *guided, const ph_steering *steering)
{
    const int32_t sure_q15 = ph_min(steering->confidence_q15 * ONE_Q15 / PH_GUIDED_SURE_Q15, ONE_Q15);
    const int32_t dry_q15 = ph_max(ONE_Q15 - sure_q15, 2 * steering->floor_q15 - ONE_Q15);
    const int32_t step = guided->started ? PH_GUIDED_FADE_Q15 : ONE_Q15;
    guided->floor_q15 += ph_clamp(steering->floor_q15 - guided->floor_q15, -step, step);
    guided->dry_q15 += ph_clamp(dry_q15 - guided->dry_q15, -step, step);
    if (!guided->started) {
        ph_guided_steer(&guided->steering, steering->look_cdeg, 0, 1);
        guided->aimed = steering->confidence_q15 > 0;
    }
    guided->started = 1;
}

static int32_t enhance(void *state, int32_t *spectra, int32_t exponent, const ph_steering *steering,
                       int32_t *out)
{
    ph_guided *guided = state;
    follow_settings(guided, steering);
    guided->restart |= steering->recovered || exponent == PH_GUIDED_SILENT_EXPONENT;
    if (steering->recovered)
        guided->stale_frames = PH_GUIDED_SOLVE_FRAMES + 1;

    /* The bin at half the rate only keeps the limit. */
    const int32_t last = ph_mul(spectra[PH_GUIDED_SIZE], ph_max(guided->floor_q15, guided->dry_q15), 15);
    out[PH_GUIDED_SIZE] = ph_scale(last, exponent - PH_GUIDED_OUT_EXPONENT);
    out[PH_GUIDED_SIZE + 1] = 0;

    ph_guided_split(guided->isa, &guided->steering, spectra, exponent, &guided->signals);
    ph_guided_filter(guided->isa, &guided->wiener, &guided->signals);
    if (guided->phase < PH_GUIDED_GROUPS)
        run_group(guided, guided->phase);
    else
        end_frame(guided, steering);
    solve_some(guided);
    const ph_guided_limits limits = {guided->floor_q15, guided->dry_q15, guided->guard.extra_q15};
    ph_guided_post_run(guided->isa, &guided->post, &guided->signals, guided->model->constants,
                       guided->network.decisions, guided->phase, limits, out);
    if (guided->phase >= LONG_HOPS) /* The hops before have no time for it. */
        ph_guided_guard_listen(&guided->guard, &guided->signals.first, out, guided->floor_q15);
    guided->phase = (guided->phase + 1) % PH_GUIDED_FRAME_HOPS;
    return PH_GUIDED_OUT_EXPONENT;
}

const ph_method ph_method_guided = {
    PH_GUIDED_SIZE, PH_GUIDED_HOP, PH_WINDOW_LOW_DELAY, sizeof(ph_guided), init, enhance, NULL};
