#include "enhancer.h"

#include "arith.h"
#include "claim.h"
#include "samples.h"
#include "tracker.h"

/* ---- Set-up ---- */

/* Byte offsets of the parts that follow the struct. */
typedef struct {
    size_t method, tracker, meter, analysis, synthesis, pair, spectra, enhanced, voice, output, end;
} layout;

static int shares_filter_bank(const ph_method *method)
{
    return method->size == PH_COMPRESSOR_SIZE && method->hop == PH_AMPLIFIER_HOP;
}

static ph_tracker_config tracker_config(const ph_enhancer_config *config)
{
    const ph_tracker_config tracker = {config->tracker, config->tracker_model, config->spacing_um};
    return tracker;
}

static size_t after_words(size_t offset, int32_t words)
{
    return offset + PH_ALIGNED((size_t)words * sizeof(int32_t));
}

static layout lay_out(const ph_enhancer_config *config)
{
    const ph_tracker_config tracker = tracker_config(config);
    const int32_t size = config->method->size, hop = config->method->hop;
    const int32_t span = PH_STFT_SPAN(size, hop, config->method->window);
    const int has_meter = config->fitting && !shares_filter_bank(config->method);
    layout at;
    at.method = PH_ALIGNED(sizeof(ph_enhancer));
    at.tracker = at.method + PH_ALIGNED(config->method->state_bytes);
    at.meter = at.tracker + (config->tracker ? PH_ALIGNED(ph_tracker_size(&tracker)) : 0);
    at.analysis = at.meter + (has_meter ? PH_ALIGNED(sizeof(ph_level_meter)) : 0);
    at.synthesis = after_words(at.analysis, PH_STFT_ANALYSIS_WORDS(size, hop, 2));
    at.spectra = after_words(at.synthesis, PH_STFT_SYNTHESIS_WORDS(size, span));
    /* Analysis is done with the pair before the method writes its spectrum there. */
    at.pair = at.enhanced = after_words(at.spectra, 2 * PH_STFT_SPECTRUM_WORDS(size));
    at.voice = after_words(at.enhanced, PH_STFT_SPECTRUM_WORDS(size));
    at.output = config->fitting ? after_words(at.voice, hop) : at.voice;
    at.end = after_words(at.output, config->fitting ? PH_EARS * hop : hop);
    return at;
}

size_t ph_enhancer_size(const ph_enhancer_config *config)
{
    return config && config->method ? lay_out(config).end : 0;
}

static void *part(ph_enhancer *enhancer, size_t offset) { return (char *)enhancer + offset; }

static ph_status start(ph_enhancer *enhancer, const ph_enhancer_config *config, const layout *at)
{
    const ph_method *method = enhancer->method = config->method;
    const ph_isa isa = ph_isa_detect();
    enhancer->spacing_um = config->spacing_um;
    enhancer->method_state = part(enhancer, at->method);
    enhancer->pair = part(enhancer, at->pair);
    enhancer->spectra = part(enhancer, at->spectra);
    enhancer->enhanced = part(enhancer, at->enhanced);
    enhancer->voice = part(enhancer, at->voice);
    enhancer->output = part(enhancer, at->output);
    ph_stft_analysis_init(&enhancer->analysis, part(enhancer, at->analysis), isa, method->size, method->hop,
                          method->window, 2);
    ph_stft_synthesis_init(&enhancer->synthesis, part(enhancer, at->synthesis), &enhancer->analysis);

    const ph_tracker_config tracker = tracker_config(config);
    ph_level_meter *meter = at->analysis > at->meter ? part(enhancer, at->meter) : NULL;
    ph_status status = method->init(enhancer->method_state, config->spacing_um, config->model, isa);
    if (status == PH_OK && config->tracker)
        status = ph_tracker_init(part(enhancer, at->tracker), ph_tracker_size(&tracker), &tracker,
                                 &enhancer->tracker);
    if (status == PH_OK)
        status = ph_amplifier_start(&enhancer->amplifier, config->fitting, meter, method->hop, isa);
    if (status == PH_OK)
        status = ph_enhancer_set_look(enhancer, config->look_cdeg);
    return status == PH_OK ? ph_enhancer_set_attenuation(enhancer, config->attenuation_cdb) : status;
}

ph_status ph_enhancer_init(void *memory, size_t bytes, const ph_enhancer_config *config, ph_enhancer **out)
{
    if (out)
        *out = NULL;
    if (!out || !config || !config->method)
        return PH_ERROR_NULL;
    if (config->spacing_um < PH_MIN_SPACING_UM || config->spacing_um > PH_MAX_SPACING_UM)
        return PH_ERROR_SETTING;
    const layout at = lay_out(config);
    ph_status status = ph_claim(memory, bytes, at.end);
    if (status == PH_OK)
        status = start(memory, config, &at);
    if (status == PH_OK)
        *out = memory;
    return status;
}

ph_status ph_enhancer_set_look(ph_enhancer *enhancer, int32_t look_cdeg)
{
    if (look_cdeg == PH_LOOK_AUTO && enhancer->spacing_um < PH_MIN_TRACKED_SPACING_UM)
        look_cdeg = 0;
    const int is_auto = look_cdeg == PH_LOOK_AUTO;
    if (is_auto ? !enhancer->tracker : look_cdeg < 0 || look_cdeg > PH_MAX_LOOK_CDEG)
        return PH_ERROR_SETTING;
    enhancer->look_cdeg = look_cdeg;
    enhancer->steering.look_cdeg = is_auto ? PH_BROADSIDE_CDEG : look_cdeg;
    enhancer->steering.confidence_q15 = is_auto ? 0 : PH_FULL_CONFIDENCE_Q15;
    return PH_OK;
}

ph_status ph_enhancer_set_attenuation(ph_enhancer *enhancer, int32_t attenuation_cdb)
{
    if (attenuation_cdb < 0 || attenuation_cdb > PH_MAX_ATTENUATION_CDB)
        return PH_ERROR_SETTING;
    const int32_t floor_q15 = ph_exp2((15 << 16) - ph_mul(attenuation_cdb, PH_LOG2_PER_DB_Q24 / 100, 8));
    enhancer->steering.floor_q15 = ph_min(floor_q15, INT16_MAX);
    return PH_OK;
}

int32_t ph_enhancer_hop(const ph_enhancer *enhancer) { return enhancer->method->hop; }

int32_t ph_enhancer_delay(const ph_enhancer *enhancer) { return enhancer->synthesis.span; }

ph_enhancer_status ph_enhancer_get_status(const ph_enhancer *enhancer)
{
    const ph_steering *steering = &enhancer->steering;
    const int32_t angle_cdeg = steering->confidence_q15 ? steering->look_cdeg : PH_NO_ANGLE;
    return (ph_enhancer_status){.hops = enhancer->hops,
                                .adapted_hops = enhancer->adapted_hops,
                                .direction = {angle_cdeg, steering->speech, steering->confidence_q15},
                                .bypassed = enhancer->monitor.fault != PH_FAULT_NONE,
                                .inverted = enhancer->monitor.inverted};
}

/* ---- One hop ---- */

static void watch_microphones(ph_enhancer *enhancer, int32_t hop)
{
    const ph_monitor *monitor = &enhancer->monitor;
    const int32_t old_fault = monitor->fault, was_inverted = monitor->inverted;
    ph_monitor_listen(&enhancer->monitor, enhancer->pair, hop);
    int32_t *recovered = &enhancer->steering.recovered;
    /* News from while the method was bypassed waits for it. */
    *recovered = old_fault ? ph_max(*recovered, PH_RECOVERED_SIGNAL) : 0;
    if (was_inverted != monitor->inverted)
        *recovered = PH_RECOVERED_POLARITY;
    if (monitor->inverted)
        for (int32_t n = 0; n < hop; n++)
            enhancer->pair[2 * n + 1] = -enhancer->pair[2 * n + 1];
}

static void follow_talker(ph_enhancer *enhancer, int32_t hop)
{
    ph_steering *steering = &enhancer->steering;
    const int is_auto = enhancer->look_cdeg == PH_LOOK_AUTO;
    const int listens = enhancer->tracker && (is_auto || enhancer->method->adapted);
    steering->speech = !listens;
    for (int32_t done = 0; listens && done < hop; done += PH_TRACKER_HOP) {
        const size_t frames = (size_t)ph_min(hop - done, PH_TRACKER_HOP);
        const ph_direction direction =
            ph_tracker_follow(enhancer->tracker, enhancer->pair + 2 * done, frames);
        steering->speech |= direction.speech;
        if (is_auto && direction.angle_cdeg != PH_NO_ANGLE) {
            steering->look_cdeg = direction.angle_cdeg;
            steering->confidence_q15 = direction.confidence_q15;
        }
    }
}

/* From `pair` to `output`. */
static void run_hop(ph_enhancer *enhancer)
{
    const ph_method *method = enhancer->method;
    watch_microphones(enhancer, method->hop);
    for (int channel = 0; channel < 2; channel++)
        ph_offset_remove(&enhancer->offsets[channel], enhancer->pair + channel, method->hop);
    const int32_t fault = enhancer->monitor.fault;
    if (!fault)
        follow_talker(enhancer, method->hop);

    int32_t exponent = ph_stft_analyse(&enhancer->analysis, enhancer->pair, enhancer->spectra);
    const int32_t *spectrum = enhancer->enhanced;
    if (fault) {
        const int live = fault == PH_FAULT_FIRST_DEAD;
        spectrum = enhancer->spectra + live * PH_STFT_SPECTRUM_WORDS(method->size);
    } else {
        void *state = enhancer->method_state;
        exponent =
            method->enhance(state, enhancer->spectra, exponent, &enhancer->steering, enhancer->enhanced);
        const int adapted = method->adapted && method->adapted(state);
        enhancer->adapted_hops += adapted;
        if (method->adapted && enhancer->tracker)
            ph_tracker_set_economy(enhancer->tracker, !adapted);
    }
    enhancer->hops++;
    ph_stft_synthesise(&enhancer->synthesis, spectrum, exponent, enhancer->voice);

    ph_amplifier *amplifier = &enhancer->amplifier;
    ph_amplifier_run(amplifier, enhancer->voice, method->hop, enhancer->output);
    /* This spectrum ends with the samples that synthesis gives next. */
    if (amplifier->channels == PH_EARS && !amplifier->meter)
        ph_compressor_measure(&amplifier->compressor, spectrum, exponent);
}

/* ---- Blocks of any length ---- */

/* Both move `frames` between the caller's block, from frame `done` on, and the hop, from `filled` on. */
PH_INLINE void take(ph_enhancer *enhancer, const void *input, int is_s16, size_t done, int32_t frames)
{
    int32_t *to = enhancer->pair + 2 * enhancer->filled;
    ph_take_samples(enhancer->analysis.fft.isa, input, is_s16, 2 * done, 2 * frames, to);
}

/* The limiter keeps the output within int16. */
PH_INLINE void give(const ph_enhancer *enhancer, void *output, int is_s16, size_t done, int32_t frames)
{
    const int32_t channels = enhancer->amplifier.channels, half = 1 << (PH_INT16_SHIFT - 1);
    const int32_t *ready = enhancer->output + channels * enhancer->filled;
    const size_t first = (size_t)channels * done, count = (size_t)(channels * frames);
    for (size_t n = 0; n < count; n++)
        if (is_s16)
            ((int16_t *)output)[first + n] = (int16_t)((ready[n] + half) >> PH_INT16_SHIFT);
        else
            ((int32_t *)output)[first + n] = ready[n];
}

PH_INLINE void process(ph_enhancer *enhancer, const void *input, void *output, int is_s16, size_t frames)
{
    for (size_t done = 0; done < frames;) {
        const size_t room = (size_t)(enhancer->method->hop - enhancer->filled);
        const int32_t count = (int32_t)(frames - done < room ? frames - done : room);
        take(enhancer, input, is_s16, done, count);
        give(enhancer, output, is_s16, done, count);
        done += (size_t)count;
        enhancer->filled += count;
        if (enhancer->filled == enhancer->method->hop) {
            run_hop(enhancer);
            enhancer->filled = 0;
        }
    }
}

/* Frames left waiting by `process` are dropped, so that mixing the two cannot overrun. */
PH_INLINE void process_hop(ph_enhancer *enhancer, const void *input, void *output, int is_s16)
{
    enhancer->filled = 0;
    take(enhancer, input, is_s16, 0, enhancer->method->hop);
    run_hop(enhancer);
    give(enhancer, output, is_s16, 0, enhancer->method->hop);
}

void ph_enhancer_process_s16(ph_enhancer *enhancer, const int16_t *input, int16_t *output, size_t frames)
{
    process(enhancer, input, output, 1, frames);
}

void ph_enhancer_process_s32(ph_enhancer *enhancer, const int32_t *input, int32_t *output, size_t frames)
{
    process(enhancer, input, output, 0, frames);
}

void ph_enhancer_process_hop_s16(ph_enhancer *enhancer, const int16_t *input, int16_t *output)
{
    process_hop(enhancer, input, output, 1);
}

void ph_enhancer_process_hop_s32(ph_enhancer *enhancer, const int32_t *input, int32_t *output)
{
    process_hop(enhancer, input, output, 0);
}
