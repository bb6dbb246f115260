/* libFuzzer target for every public call. The input picks a processor and its settings, then a script of
 * blocks and changes. Each allocation has its exact size, so that the address sanitizer sees any overrun. */
#include <stdlib.h>

#include "pyhearing.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[next_byte() % COUNT(array)]
#define MAX_BLOCKS 12

static const uint8_t *script, *script_end;

static uint8_t next_byte(void) { return script < script_end ? *script++ : 0; }

static int32_t next_word(void)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word = word << 8 | next_byte();
    return (int32_t)word;
}

/* Mostly in range, so that the fuzzer gets past init, and now and then anything. */
static int32_t next_setting(int32_t low, int32_t high)
{
    return next_byte() > 247 ? next_word() : low + (int32_t)((uint32_t)next_word() % (uint32_t)(high - low + 1));
}

static void require(int condition)
{
    if (!condition)
        abort();
}

static void *allocate(size_t count, size_t bytes) { return malloc(count * bytes); }

/* Noise, a square wave or a constant, with each channel at its own level, from full range down to silence. */
static int32_t *next_audio(size_t frames, size_t channels)
{
    int32_t *audio = allocate(frames * channels, sizeof *audio);
    uint32_t noise = 0;
    for (size_t channel = 0; channel < channels; channel++) {
        const unsigned kind = next_byte() % 4, shift = next_byte() % 36, period = next_byte() + 1u;
        noise = kind == 3 ? 1 : noise + period; /* Kind 3 repeats one noise on several channels. */
        for (size_t n = 0; n < frames; n++) {
            noise = noise * 1664525u + 1013904223u;
            const int32_t square = n / period % 2 ? INT32_MAX : INT32_MIN;
            const int32_t sample = kind == 1 ? square : kind == 2 ? INT32_MIN : (int32_t)noise;
            audio[n * channels + channel] = shift > 31 ? 0 : sample >> shift;
        }
    }
    return audio;
}

static int16_t *narrowed(const int32_t *audio, size_t count)
{
    int16_t *narrow = allocate(count, sizeof *narrow);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (int16_t)(audio[i] >> 16);
    return narrow;
}

/* Runs the statement for each block of the script, with `frames`, `wide`, `narrow` and `is_narrow` set. */
#define FOR_EACH_BLOCK(length, channels, statement)                                                       \
    for (int block = 0; block < MAX_BLOCKS && script < script_end; block++) {                             \
        const size_t frames = (length);                                                                   \
        const int is_narrow = next_byte() % 2;                                                            \
        int32_t *wide = next_audio(frames, (size_t)(channels));                                           \
        int16_t *narrow = narrowed(wide, frames * (size_t)(channels));                                    \
        statement;                                                                                        \
        free(narrow);                                                                                     \
        free(wide);                                                                                       \
    }
#define ANY_LENGTH ((size_t)next_byte() * (next_byte() % 8))

/* Any model with any processor: a mismatch must be refused. */
static const ph_model *const models[] = {NULL, &ph_model_steered, &ph_model_paper, &ph_model_guided, &ph_model_locator};
static const ph_tracker_method *const trackers[] = {NULL, &ph_tracker_steered, &ph_tracker_paper, &ph_tracker_gcc,
                                                    &ph_tracker_phat};

static const ph_fitting *next_fitting(void)
{
    static ph_fitting fitting;
    if (next_byte() % 2 == 0)
        return NULL;
    const int32_t gains_db[] = {next_setting(PH_FITTING_MIN_GAIN_DB, PH_FITTING_MAX_GAIN_DB) % 128, 0,
                                PH_FITTING_MIN_GAIN_DB, PH_FITTING_MAX_GAIN_DB};
    fitting.ceiling = next_setting(PH_MIN_CEILING, PH_CEILING);
    fitting.unity_gain_q20 = next_setting(1, 1 << 30);
    for (int band = 0; band < PH_FITTING_BANDS; band++) {
        const unsigned pattern = next_byte();
        fitting.level_offset_db_q8[band] = band ? -256 * next_byte() : next_setting(-65536, 0);
        for (ph_ear_fitting *ear = fitting.ears; ear < fitting.ears + PH_EARS; ear++) {
            ear->attack_q15[band] = ear->release_q15[band] = (int16_t)(INT16_MAX - 128 * pattern);
            for (int level = 0; level < PH_FITTING_LEVELS; level++)
                ear->gain_db_q8[band][level] = (int16_t)(256 * gains_db[pattern >> level / 5 * 2 & 3]);
        }
    }
    return &fitting;
}

static void require_ceiling(const int32_t *output, size_t count, const ph_fitting *fitting)
{
    for (size_t i = 0; i < count; i++)
        require(llabs(output[i]) <= (fitting ? fitting->ceiling : PH_CEILING));
}

static void enhance_block(ph_enhancer *enhancer, const ph_fitting *fitting, int by_hops, const int32_t *wide,
                          const int16_t *narrow, size_t frames)
{
    const size_t count = frames * (fitting ? PH_EARS : 1);
    void *output = allocate(count, narrow ? sizeof *narrow : sizeof *wide);
    if (narrow && by_hops)
        ph_enhancer_process_hop_s16(enhancer, narrow, output);
    else if (narrow)
        ph_enhancer_process_s16(enhancer, narrow, output, frames);
    else if (by_hops)
        ph_enhancer_process_hop_s32(enhancer, wide, output);
    else
        ph_enhancer_process_s32(enhancer, wide, output, frames);
    require_ceiling(output, narrow ? 0 : count, fitting);
    free(output);
    if (next_byte() > 200) {
        ph_enhancer_set_look(enhancer, next_byte() % 2 ? PH_LOOK_AUTO : next_setting(0, PH_MAX_LOOK_CDEG));
        ph_enhancer_set_attenuation(enhancer, next_setting(0, PH_MAX_ATTENUATION_CDB));
    }
    require(ph_enhancer_get_status(enhancer).direction.angle_cdeg <= PH_MAX_LOOK_CDEG);
}

static void *fuzz_enhancer(void)
{
    const ph_method *const methods[] = {&ph_method_iva, &ph_method_iva_ungated, &ph_method_guided, NULL};
    ph_enhancer_config config;
    config.method = PICK(methods);
    config.model = PICK(models);
    config.tracker = PICK(trackers);
    config.tracker_model = PICK(models);
    config.spacing_um = next_setting(PH_MIN_SPACING_UM, PH_MAX_SPACING_UM);
    config.look_cdeg = next_byte() % 2 ? PH_LOOK_AUTO : next_setting(0, PH_MAX_LOOK_CDEG);
    config.attenuation_cdb = next_setting(0, PH_MAX_ATTENUATION_CDB);
    config.fitting = next_fitting();
    const int by_hops = next_byte() % 2;
    const size_t bytes = ph_enhancer_size(&config);
    void *memory = malloc(bytes);
    ph_enhancer *enhancer;
    if (ph_enhancer_init(memory, bytes, &config, &enhancer) == PH_OK)
        FOR_EACH_BLOCK(by_hops ? (size_t)ph_enhancer_hop(enhancer) : ANY_LENGTH, 2,
                       enhance_block(enhancer, config.fitting, by_hops, wide, is_narrow ? narrow : NULL, frames))
    return memory;
}

static void amplify_block(ph_amplifier *amplifier, const ph_fitting *fitting, int32_t *input, size_t frames)
{
    const size_t count = frames * (fitting ? PH_EARS : 1);
    int32_t *output = allocate(count, sizeof *output);
    ph_amplifier_process(amplifier, input, output, frames / PH_AMPLIFIER_HOP);
    require_ceiling(output, count, fitting);
    free(output);
    ph_limiter limiter;
    ph_limiter_init(&limiter, next_word());
    ph_limiter_process(&limiter, input, frames);
    require_ceiling(input, frames, NULL);
}

static void *fuzz_amplifier(void)
{
    const ph_fitting *fitting = next_fitting();
    void *memory = malloc(ph_amplifier_size());
    ph_amplifier *amplifier;
    if (ph_amplifier_init(memory, ph_amplifier_size(), fitting, &amplifier) == PH_OK)
        FOR_EACH_BLOCK(PH_AMPLIFIER_HOP * (size_t)(next_byte() % 16), 1,
                       (void)is_narrow; amplify_block(amplifier, fitting, wide, frames))
    return memory;
}

static void *fuzz_tracker(void)
{
    ph_tracker_config config;
    config.method = PICK(trackers);
    config.model = PICK(models);
    config.spacing_um = next_setting(PH_MIN_SPACING_UM, PH_MAX_SPACING_UM);
    void *memory = malloc(ph_tracker_size(&config));
    ph_tracker *tracker;
    if (ph_tracker_init(memory, ph_tracker_size(&config), &config, &tracker) == PH_OK)
        FOR_EACH_BLOCK(ANY_LENGTH, 2, {
            is_narrow ? ph_tracker_process_s16(tracker, narrow, frames)
                      : ph_tracker_process_s32(tracker, wide, frames);
            ph_tracker_set_economy(tracker, next_byte() > 200);
            const int32_t angle_cdeg = ph_tracker_direction(tracker).angle_cdeg;
            require(angle_cdeg >= PH_NO_ANGLE && angle_cdeg <= PH_MAX_LOOK_CDEG);
        })
    return memory;
}

static void *fuzz_locator(void)
{
    ph_layout own = {{0}, next_setting(0, 1 << 30)};
    for (int i = 0; i < PH_LOCATOR_CHANNELS; i++)
        own.channel[i] = next_byte() % 5;
    const ph_layout *const layouts[] = {&ph_layout_avs, &ph_layout_ambix, &ph_layout_fuma, &own, NULL};
    ph_locator_config config;
    config.layout = PICK(layouts);
    config.model = PICK(models);
    void *memory = malloc(ph_locator_size(&config));
    ph_locator *locator;
    ph_talker talkers[PH_LOCATOR_MAX_TALKERS];
    if (ph_locator_init(memory, ph_locator_size(&config), &config, &locator) == PH_OK)
        FOR_EACH_BLOCK(ANY_LENGTH, PH_LOCATOR_CHANNELS, {
            is_narrow ? ph_locator_process_s16(locator, narrow, frames)
                      : ph_locator_process_s32(locator, wide, frames);
            if (next_byte() > 200) {
                const int32_t wanted = next_setting(PH_LOCATOR_COUNT, PH_LOCATOR_MAX_TALKERS);
                require(ph_locator_talkers(locator, wanted, talkers) <= PH_LOCATOR_MAX_TALKERS);
                ph_locator_forget(locator, next_setting(0, PH_LOCATOR_FORGET_ALL));
            }
        })
    return memory;
}

/* The spectra go on to the inverse, at times with wild values and exponents. */
static void transform_block(ph_stft *stft, ph_istft *istft, const ph_stft_config *config, const int32_t *wide,
                            const int16_t *narrow, size_t frames)
{
    const size_t most_hops = frames / (size_t)config->hop + 1;
    int32_t *spectra = next_audio(most_hops * (size_t)(config->channels * PH_STFT_SPECTRUM_WORDS(config->size)), 1);
    int32_t *exponents = next_audio(most_hops, 1);
    size_t hops = most_hops;
    if (next_byte() < 200)
        hops = narrow ? ph_stft_process_s16(stft, narrow, frames, spectra, exponents)
                      : ph_stft_process_s32(stft, wide, frames, spectra, exponents);
    void *output = allocate(hops * (size_t)(config->hop * config->channels), narrow ? sizeof *narrow : sizeof *wide);
    narrow ? ph_istft_process_s16(istft, spectra, exponents, hops, output)
           : ph_istft_process_s32(istft, spectra, exponents, hops, output);
    free(output);
    free(exponents);
    free(spectra);
}

static void *fuzz_stft(void)
{
    ph_stft_config config;
    config.size = next_byte() > 247 ? next_word() : PH_STFT_MIN_SIZE << next_byte() % 8;
    config.hop = next_setting(1, 1 << next_byte() % 11);
    config.window = next_setting(PH_WINDOW_SINE, PH_WINDOW_LOW_DELAY);
    config.channels = next_setting(1, PH_STFT_MAX_CHANNELS);
    void *forward = malloc(ph_stft_size(&config)), *inverse = malloc(ph_istft_size(&config));
    ph_stft *stft;
    ph_istft *istft;
    if (ph_stft_init(forward, ph_stft_size(&config), &config, &stft) == PH_OK &&
        ph_istft_init(inverse, ph_istft_size(&config), &config, &istft) == PH_OK)
        FOR_EACH_BLOCK((size_t)(next_byte() * config.hop / 100), config.channels,
                       transform_block(stft, istft, &config, wide, is_narrow ? narrow : NULL, frames))
    free(inverse);
    return forward;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *(*const processors[])(void) = {fuzz_enhancer, fuzz_enhancer, fuzz_amplifier,
                                         fuzz_tracker,  fuzz_locator,  fuzz_stft};
    script = data;
    script_end = data + size;
    free(PICK(processors)());
    return 0;
}
