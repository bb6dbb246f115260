#include "steered.h"

#include "arith.h"
#include "tracker.h"

PH_STATIC_ASSERT(steered_fits, PH_TRACKER_HEAD_BYTES + sizeof(ph_steered) <= PH_TRACKER_STEERED_BYTES);
PH_STATIC_ASSERT(steered_is_largest, PH_TRACKER_PHAT_BYTES <= PH_TRACKER_BYTES);

static int suits(const ph_model *model)
{
    static const int16_t shapes[PH_STEERED_LAYERS][2] = {
        {PH_CUES_COUNT, PH_STEERED_SQUEEZED},
        {PH_CUES_BANDS * PH_STEERED_SQUEEZED, PH_STEERED_CONTEXT},
        {PH_STEERED_CONTEXT, 3 * PH_STEERED_CONTEXT},
        {PH_STEERED_CONTEXT, 3 * PH_STEERED_CONTEXT},
        {PH_STEERED_CONTEXT, PH_STEERED_HINTS},
        {PH_CUES_COUNT, PH_STEERED_HIDDEN},
        {PH_STEERED_HIDDEN, PH_STEERED_TRUSTS},
    };
    int good = ph_model_is(model, "steered", PH_STEERED_LAYERS, 0) ||
               ph_model_is(model, "steered", PH_STEERED_LAYERS, PH_BELIEF_PHASES);
    for (int32_t index = 0; good && index < PH_STEERED_LAYERS; index++)
        good = ph_layer_is(&model->layers[index], shapes[index][0], shapes[index][1]);
    return good;
}

static ph_status init(void *state, const ph_tracker_config *config, ph_isa isa)
{
    ph_steered *self = state;
    int32_t diffuse_q14[PH_CUES_BANDS];
    if (!suits(config->model))
        return PH_ERROR_MODEL;
    self->model = config->model;
    const int32_t *phases = self->model->constant_count ? self->model->constants : NULL;
    ph_belief_init(&self->belief, isa, config->spacing_um, phases, diffuse_q14);
    ph_cues_init(&self->cues, isa, diffuse_q14);
    return PH_OK;
}

static void run_context(ph_steered *self)
{
    const ph_isa isa = self->belief.isa;
    const ph_layer *layers = self->model->layers;
    ph_dense8(isa, &layers[PH_STEERED_SQUEEZE], (const int8_t *)self->cues.values, PH_CUES_COUNT,
              PH_CUES_BANDS, self->squeezed, PH_STEERED_SQUEEZED);
    ph_dense8(isa, &layers[PH_STEERED_EMBED], self->squeezed, 0, 1, self->embedded, 0);
    ph_gru(isa, &layers[PH_STEERED_GRU], self->embedded, 0, 1, self->memory, self->context, 0, self->gates);
}

static void run_trust(ph_steered *self)
{
    const ph_isa isa = self->belief.isa;
    const ph_layer *layers = self->model->layers;
    ph_dense16(isa, &layers[PH_STEERED_HINT], self->context, 0, 1, self->hints, 0);
    ph_dense8(isa, &layers[PH_STEERED_BAND], (const int8_t *)self->cues.values, PH_CUES_COUNT, PH_CUES_BANDS,
              self->hidden, PH_PADDED(PH_STEERED_HIDDEN));
    ph_dense16(isa, &layers[PH_STEERED_TRUST], self->hidden, PH_PADDED(PH_STEERED_HIDDEN), PH_CUES_BANDS,
               (int16_t *)self->trusts, PH_STEERED_TRUSTS);
}

/* Shares add up to under 2^7 and weights are 2^4 at most, so a vote is under 2^20 before it saturates. */
PH_INLINE int16_t vote(int32_t now, int32_t usual, int32_t recent, int32_t usual_share, int32_t recent_share,
                       int32_t weight_q16)
{
    const int64_t fresh =
        ph_wide(now, 1 << PH_LOGIT_BITS) + ph_wide(usual, -usual_share) + ph_wide(recent, -recent_share);
    const int32_t fresh_q16 = ph_take(fresh, PH_COEFFICIENT_BITS + PH_LOGIT_BITS - 16);
    return ph_sat16(ph_mul_round(fresh_q16, weight_q16, 32 - PH_BELIEF_VOTE_BITS));
}

static void cast_votes(ph_steered *self)
{
    const ph_cue_band *bands = self->cues.bands;
    /* Long waves reach both microphones in step, unless one of them is wired backwards. */
    const int is_inverted = bands[0].usual.re + bands[1].usual.re < -(1 << (PH_COEFFICIENT_BITS - 1));
    int32_t loudest = INT8_MIN;
    for (int32_t index = 0; index < PH_CUES_BANDS; index++)
        loudest = ph_max(loudest, self->cues.values[index][PH_CUES_SHAPE]);
    for (int32_t index = 0; index < PH_CUES_BANDS; index++) {
        const int is_empty = loudest - self->cues.values[index][PH_CUES_SHAPE] > PH_STEERED_EMPTY_STEPS;
        const ph_cue_band *band = &bands[index];
        const int16_t *trust = self->trusts[index];
        const int32_t log2_q16 = ph_shl(trust[0] + self->hints[index], 16 - PH_LOGIT_BITS);
        const int32_t size_q16 = ph_exp2((16 << 16) + ph_min(log2_q16, PH_STEERED_MAX_LOG2_WEIGHT << 16));
        const int32_t weight_q16 = is_empty ? 0 : is_inverted ? -size_q16 : size_q16;
        const int32_t share = trust[1] + self->hints[PH_CUES_BANDS + index];
        int16_t *out = &self->votes[2 * index];
        out[0] = vote(band->now.re, band->usual.re, band->recent.re, share, trust[2], weight_q16);
        out[1] = vote(band->now.im, band->usual.im, band->recent.im, share, trust[2], weight_q16);
    }
}

static void decide(ph_steered *self, ph_direction *direction)
{
    int16_t speech_q15 = self->hints[PH_STEERED_HINTS - 1];
    ph_sigmoid(self->belief.isa, &speech_q15, 1);
    direction->speech = self->cues.live && speech_q15 >= PH_FOCUS_SURE_Q15;
    direction->confidence_q15 = 0;
    if (self->cues.live == 2) {
        cast_votes(self);
        ph_belief_update(&self->belief, self->votes);
        ph_focus_update(&self->focus, self->belief.chances_q30, speech_q15, direction);
    }
    if (self->cues.live)
        ph_cues_remember(&self->cues);
}

/* Digital silence changes nothing, so the tracker goes on from where it was. */
static void run_step(void *state, int32_t step, const int32_t *hop, ph_direction *direction)
{
    ph_steered *self = state;
    if (step == 0)
        ph_cues_transform(&self->cues, hop);
    else if (step == PH_STEERED_STEPS - 1)
        decide(self, direction);
    else if (!self->cues.live)
        return;
    else if (step == 1)
        ph_cues_measure(&self->cues);
    else if (step == 2)
        run_context(self);
    else
        run_trust(self);
}

const ph_tracker_method ph_tracker_steered = {PH_TRACKER_STEERED_BYTES, PH_STEERED_STEPS, init, run_step};
