#include "paper.h"

#include "arith.h"
#include "tracker.h"
#include "vad.h"

typedef struct {
    const ph_model *model;
    ph_gcc gcc;
    ph_vad vad;
    int32_t speech, paired; /* in this hop; `paired`: both microphones are live */
} paper_state;

typedef struct {
    paper_state common;
    ph_phat phat;
} phat_state;

PH_STATIC_ASSERT(paper_fits, PH_TRACKER_HEAD_BYTES + sizeof(paper_state) <= PH_TRACKER_PAPER_BYTES);
PH_STATIC_ASSERT(phat_fits, PH_TRACKER_HEAD_BYTES + sizeof(phat_state) <= PH_TRACKER_PHAT_BYTES);

/* The arccosine of each point's lag over the pair's longest. */
static const int16_t point_cdeg[PH_GCC_POINTS] = {17166, 14554, 13127, 11965, 10926, 9949, 9000,
                                                  8051,  7074,  6035,  4873,  3446,  834};

void ph_paper_peak(const int32_t *points, ph_direction *direction)
{
    int32_t best = 0;
    for (int32_t point = 1; point < PH_GCC_POINTS; point++)
        if (points[point] > points[best])
            best = point;
    direction->angle_cdeg = point_cdeg[best];
    const int32_t height_q15 = points[best] >> (PH_COEFFICIENT_BITS - 15);
    direction->confidence_q15 = ph_clamp(height_q15, 0, PH_FULL_CONFIDENCE_Q15);
}

/* Equation 8. The sizes are cut to 23 bits, so that the dividend fits. */
static void normalise(const int32_t *points, int8_t *features)
{
    int32_t peak = 1;
    for (int32_t point = 0; point < PH_GCC_POINTS; point++)
        peak = ph_max(peak, ph_abs(points[point]) >> 6);
    for (int32_t point = 0; point < PH_GCC_POINTS; point++) {
        const int32_t size = ph_abs(points[point]) >> 6;
        features[point] = ph_sat8((ph_shl(size, PH_PAPER_INPUT_BITS) + peak / 2) / peak);
    }
}

void ph_paper_classify(ph_isa isa, const ph_model *model, const int32_t *points, ph_direction *direction)
{
    int8_t features[PH_PADDED(PH_GCC_POINTS)] = {0}, hidden[PH_PADDED(PH_PAPER_HIDDEN)] = {0};
    int16_t scores[PH_PAPER_CLASSES];
    normalise(points, features);
    ph_dense8(isa, &model->layers[0], features, 0, 1, hidden, 0);
    ph_dense16(isa, &model->layers[1], hidden, 0, 1, scores, 0);

    int32_t best = 0, total_q15 = 0;
    for (int32_t index = 1; index < PH_PAPER_CLASSES; index++)
        if (scores[index] > scores[best])
            best = index;
    /* Equation 10 for the best class, whose own term is one. */
    for (int32_t index = 0; index < PH_PAPER_CLASSES; index++)
        total_q15 += ph_exp2((15 << 16) + (scores[index] - scores[best]) * PH_PAPER_LOG2_E_Q8);
    direction->angle_cdeg = best * PH_PAPER_CLASS_CDEG;
    direction->confidence_q15 = (PH_FULL_CONFIDENCE_Q15 << 15) / total_q15;
}

static void listen(paper_state *self, const int32_t *hop)
{
    int32_t levels[2];
    ph_gcc *gcc = &self->gcc;
    ph_gcc_load(gcc, hop);
    for (int32_t channel = 0; channel < 2; channel++)
        levels[channel] = ph_vad_level(gcc->samples[channel] + PH_GCC_REACH, gcc->exponents[channel]);
    self->speech = ph_vad_update(&self->vad, ph_max(levels[0], levels[1]));
    self->paired = levels[0] != PH_VAD_SILENCE && ph_abs(levels[0] - levels[1]) < PH_PAPER_DEAD_Q16;
}

/* Reports what was heard. Returns 1 if the hop can give an angle. */
static int report(const paper_state *self, ph_direction *direction)
{
    direction->speech = self->speech;
    if (!self->paired)
        direction->confidence_q15 = 0;
    return self->speech && self->paired;
}

static ph_status init_gcc(void *state, const ph_tracker_config *config, ph_isa isa)
{
    ph_gcc_init(&((paper_state *)state)->gcc, isa, config->spacing_um);
    return config->model ? PH_ERROR_MODEL : PH_OK;
}

/* Returns 1 if the hop can give an angle, and then has its points. */
static int correlate(paper_state *self, const int32_t *hop, ph_direction *direction)
{
    listen(self, hop);
    if (!report(self, direction))
        return 0;
    ph_gcc_plain(&self->gcc);
    return 1;
}

static void step_gcc(void *state, int32_t step, const int32_t *hop, ph_direction *direction)
{
    paper_state *self = state;
    (void)step;
    if (correlate(self, hop, direction))
        ph_paper_peak(self->gcc.points, direction);
}

static ph_status init_paper(void *state, const ph_tracker_config *config, ph_isa isa)
{
    paper_state *self = state;
    self->model = config->model;
    ph_gcc_init(&self->gcc, isa, config->spacing_um);
    const int suits = ph_model_is(self->model, "paper", 2, 0) &&
                      ph_layer_is(&self->model->layers[0], PH_GCC_POINTS, PH_PAPER_HIDDEN) &&
                      ph_layer_is(&self->model->layers[1], PH_PAPER_HIDDEN, PH_PAPER_CLASSES);
    return suits ? PH_OK : PH_ERROR_MODEL;
}

static void step_paper(void *state, int32_t step, const int32_t *hop, ph_direction *direction)
{
    paper_state *self = state;
    (void)step;
    if (correlate(self, hop, direction))
        ph_paper_classify(self->gcc.isa, self->model, self->gcc.points, direction);
}

static ph_status init_phat(void *state, const ph_tracker_config *config, ph_isa isa)
{
    phat_state *self = state;
    ph_phat_init(&self->phat, isa);
    return init_gcc(&self->common, config, isa);
}

static void step_phat(void *state, int32_t step, const int32_t *hop, ph_direction *direction)
{
    phat_state *self = state;
    ph_gcc *gcc = &self->common.gcc;
    if (step == 0) {
        listen(&self->common, hop);
    } else if (step == PH_PAPER_PHAT_STEPS - 1) {
        if (report(&self->common, direction)) {
            ph_phat_points(&self->phat, gcc);
            ph_paper_peak(gcc->points, direction);
        }
    } else if (self->common.speech) {
        if (step <= 2)
            ph_phat_spectrum(&self->phat, gcc, step - 1);
        else
            ph_phat_whiten(&self->phat);
    }
}

const ph_tracker_method ph_tracker_gcc = {PH_TRACKER_GCC_BYTES, 1, init_gcc, step_gcc};
const ph_tracker_method ph_tracker_paper = {PH_TRACKER_PAPER_BYTES, 1, init_paper, step_paper};
const ph_tracker_method ph_tracker_phat = {PH_TRACKER_PHAT_BYTES, PH_PAPER_PHAT_STEPS, init_phat, step_phat};
