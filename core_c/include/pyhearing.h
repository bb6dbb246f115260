/* pyhearing: the spatial front end of a hearing aid, in integer C99 with no heap and no mutable globals.
 *
 *     static uint64_t memory[PH_ENHANCER_GUIDED_BYTES / 8];
 *     const ph_enhancer_config config = {.method = &ph_method_guided, .model = &ph_model_guided,
 *                                        .spacing_um = 10000, .look_cdeg = 0,
 *                                        .attenuation_cdb = PH_DEFAULT_ATTENUATION_CDB};
 *     ph_enhancer *enhancer;
 *     if (ph_enhancer_init(memory, sizeof memory, &config, &enhancer) == PH_OK)
 *         ph_enhancer_process_s16(enhancer, pairs, voice, frames);
 *
 * Audio is interleaved, at PH_RATE_HZ unless a processor says otherwise. A frame is one sample of each
 * channel, and a hop is the frames that a processor works on at a time.
 *
 * Each processor (tracker, amplifier, enhancer, locator, STFT) has a size, an init, process calls and a
 * delay. Init is also the reset, and too slow for an audio interrupt. It checks its arguments, and leaves
 * `*out` null if it refuses them; the other calls take a processor that init accepted. The config may then
 * go, but what it points to must stay, and the memory must not move. Processors share nothing, so each may
 * have its own thread. Methods and models are chosen by address: the linker drops those not named. */
#ifndef PYHEARING_H
#define PYHEARING_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Conventions ---- */

#define PH_RATE_HZ 16000
/* int32 samples have full scale at 2^27. Input beyond PH_SAMPLE_LIMIT (18 dB over) is clipped. */
#define PH_SAMPLE_BITS 27
#define PH_SAMPLE_LIMIT ((1 << 30) - 1)
/* The address of a processor's memory is a multiple of this. */
#define PH_ALIGN_BYTES 8
#define PH_SOUND_MM_PER_S 343000
#define PH_MIN_SPACING_UM 8000
#define PH_MAX_SPACING_UM 200000

typedef enum {
    PH_OK = 0,
    PH_ERROR_NULL = -1,      /* A required pointer is null. */
    PH_ERROR_SIZE = -2,      /* The memory is shorter than the processor's size. */
    PH_ERROR_ALIGNMENT = -3, /* The memory is not aligned to PH_ALIGN_BYTES. */
    PH_ERROR_SETTING = -4,   /* A setting is out of range. */
    PH_ERROR_MODEL = -5      /* The model does not suit this processor. */
} ph_status;

/* A quantised network: constant tables written by `python -m quantize`. */
typedef struct ph_model ph_model;

/* ---- Direction tracker: where the talker is, from two microphones ----
 *
 *     static uint64_t memory[PH_TRACKER_STEERED_BYTES / 8];
 *     const ph_tracker_config config = {&ph_tracker_steered, &ph_model_steered, 130000};
 *     ph_tracker *tracker;
 *     if (ph_tracker_init(memory, sizeof memory, &config, &tracker) != PH_OK) ...
 *     ph_tracker_process_s16(tracker, block, frames);
 *     ph_direction now = ph_tracker_direction(tracker);
 */

/* There is an estimate for every PH_TRACKER_HOP frames. Its work is done in steps, PH_TRACKER_STEP apart. */
#define PH_TRACKER_HOP 320
#define PH_TRACKER_STEP 40
#define PH_NO_ANGLE (-1)
#define PH_FULL_CONFIDENCE_Q15 32767

#define PH_TRACKER_STEERED_BYTES 17408
#define PH_TRACKER_PAPER_BYTES 5120
#define PH_TRACKER_GCC_BYTES PH_TRACKER_PAPER_BYTES
#define PH_TRACKER_PHAT_BYTES 14336
/* Enough for any method. */
#define PH_TRACKER_BYTES PH_TRACKER_STEERED_BYTES

typedef struct {
    /* Hundredths of a degree, from 0 (the first channel hears it first) to 18000. It is held through pauses,
     * and is PH_NO_ANGLE until someone has spoken, and again once a microphone is found to only hiss. */
    int32_t angle_cdeg;
    int32_t speech;         /* 1 if the latest hop held speech, or else 0 */
    int32_t confidence_q15; /* 0 with no angle, and while a microphone is dead */
} ph_direction;

typedef struct ph_tracker ph_tracker;
typedef struct ph_tracker_method ph_tracker_method;

/* A continuous angle that holds in noise, crowds and reverberation. The one to use. */
extern const ph_tracker_method ph_tracker_steered;
/* Seven directions, by the 13-8-7 network of Reddy et al. */
extern const ph_tracker_method ph_tracker_paper;
/* The peak of the cross-correlation, plain or whitened. These take no model. */
extern const ph_tracker_method ph_tracker_gcc, ph_tracker_phat;

/* The shipped models. That for `steered` suits any spacing. */
extern const ph_model ph_model_steered, ph_model_paper;

typedef struct {
    const ph_tracker_method *method;
    const ph_model *model;
    int32_t spacing_um; /* PH_MIN_SPACING_UM to PH_MAX_SPACING_UM; angles are coarse under 30000 */
} ph_tracker_config;

/* The method's PH_TRACKER_*_BYTES, or 0 for a null pointer. */
size_t ph_tracker_size(const ph_tracker_config *config);
ph_status ph_tracker_init(void *memory, size_t bytes, const ph_tracker_config *config, ph_tracker **out);

/* Any number of interleaved pairs. The estimates do not depend on how the stream is cut into calls. An
 * inverted microphone is corrected. */
void ph_tracker_process_s16(ph_tracker *tracker, const int16_t *samples, size_t frames);
void ph_tracker_process_s32(ph_tracker *tracker, const int32_t *samples, size_t frames);

/* While on, every other hop is passed over: half the cost, and half as quick to follow. */
void ph_tracker_set_economy(ph_tracker *tracker, int32_t on);

/* The latest estimate. */
ph_direction ph_tracker_direction(const ph_tracker *tracker);

/* Frames from the end of a hop until its estimate can be read. */
int32_t ph_tracker_delay(const ph_tracker *tracker);

/* ---- Limiter: no sample above a ceiling, and no delay ---- */

/* -1 dBFS, on a step of int16. No output of the core is ever above it. */
#define PH_CEILING (29204 << (PH_SAMPLE_BITS - 15))
#define PH_MIN_CEILING (16 << (PH_SAMPLE_BITS - 15))

typedef struct {
    int32_t ceiling, gain_q30;
} ph_limiter;

/* The enhancer and the amplifier end in one. Add your own after anything that overshoots, such as a
 * resampler. `ceiling` is brought into range and down to a step of int16. */
void ph_limiter_init(ph_limiter *limiter, int32_t ceiling);
/* One channel, in place, at any rate. */
void ph_limiter_process(ph_limiter *limiter, int32_t *samples, size_t frames);

/* ---- Amplifier: compression for each ear, then the limiter ---- */

#define PH_EARS 2
#define PH_FITTING_BANDS 10 /* half octaves, centred from 250 Hz up */
#define PH_FITTING_LEVELS 20
#define PH_FITTING_STEP_DB 5 /* the levels are 0, 5, ... 95 dB SPL of speech */
#define PH_FITTING_MIN_GAIN_DB (-20)
#define PH_FITTING_MAX_GAIN_DB 80

typedef struct {
    int16_t gain_db_q8[PH_FITTING_BANDS][PH_FITTING_LEVELS];
    int16_t attack_q15[PH_FITTING_BANDS], release_q15[PH_FITTING_BANDS]; /* share of the way each hop */
} ph_ear_fitting;

/* Written by `pyhearing export --audiogram`. */
typedef struct {
    int32_t ceiling;                              /* an int32 sample, PH_MIN_CEILING to PH_CEILING */
    int32_t unity_gain_q20;                       /* makes the ear's sound as loud as the microphone's */
    int32_t level_offset_db_q8[PH_FITTING_BANDS]; /* from a band's power to the speech level it implies */
    ph_ear_fitting ears[PH_EARS];                 /* left first */
} ph_fitting;

#define PH_AMPLIFIER_HOP 40
#define PH_AMPLIFIER_BYTES 8192

/* For sound that was enhanced elsewhere, as on an aid that receives it by radio. */
typedef struct ph_amplifier ph_amplifier;

size_t ph_amplifier_size(void);
/* With a null `fitting` there is one output channel and no gain; otherwise PH_EARS, interleaved. */
ph_status ph_amplifier_init(void *memory, size_t bytes, const ph_fitting *fitting, ph_amplifier **out);
/* `hops` times PH_AMPLIFIER_HOP mono samples in, as many frames out. */
void ph_amplifier_process(ph_amplifier *amplifier, const int32_t *input, int32_t *output, size_t hops);
/* Always 0. */
int32_t ph_amplifier_delay(const ph_amplifier *amplifier);

/* ---- Enhancer: two microphones in, one talker out ---- */

typedef struct ph_method ph_method;
/* A network steers an adaptive filter and a post-filter, with 5 ms of delay. The one to use. */
extern const ph_method ph_method_guided;
/* Its model, for every spacing. */
extern const ph_model ph_model_guided;
/* The paper's gated IVA, and the same adapting on every frame. Neither takes a model. */
extern const ph_method ph_method_iva, ph_method_iva_ungated;

#define PH_LOOK_AUTO (-1)
#define PH_MAX_LOOK_CDEG 18000
/* A closer pair is a hearing aid's: with PH_LOOK_AUTO it faces 0 degrees. */
#define PH_MIN_TRACKED_SPACING_UM 30000
#define PH_DEFAULT_ATTENUATION_CDB 1500
#define PH_MAX_ATTENUATION_CDB 6000

typedef struct {
    const ph_method *method;
    const ph_model *model;            /* null for a method that takes none */
    const ph_tracker_method *tracker; /* may be null with a given look direction, or an aid's pair */
    const ph_model *tracker_model;
    const ph_fitting *fitting; /* null for one output channel and no gain; otherwise PH_EARS, interleaved */
    int32_t spacing_um;      /* PH_MIN_SPACING_UM to PH_MAX_SPACING_UM */
    int32_t look_cdeg;       /* hundredths of a degree, 0 on the first microphone's side; or PH_LOOK_AUTO */
    int32_t attenuation_cdb; /* the most that any sound loses, in hundredths of a dB */
} ph_enhancer_config;

#define PH_GUIDED_HOP 40
#define PH_IVA_HOP 1024
/* Enough for that method with any tracker and fitting. */
#define PH_ENHANCER_GUIDED_BYTES (96 * 1024)
#define PH_ENHANCER_IVA_BYTES (256 * 1024)

typedef struct {
    int64_t hops, adapted_hops; /* since init; the second counts for IVA only */
    ph_direction direction;     /* where the enhancer looks */
    int32_t bypassed;           /* 1 while a dead or duplicated microphone leaves nothing to separate */
    int32_t inverted;           /* 1 while the second microphone's polarity is being corrected */
} ph_enhancer_status;

typedef struct ph_enhancer ph_enhancer;

/* 0 if `config` or its method is null. */
size_t ph_enhancer_size(const ph_enhancer_config *config);
ph_status ph_enhancer_init(void *memory, size_t bytes, const ph_enhancer_config *config, ph_enhancer **out);

/* Interleaved pairs in, as many frames out, for any `frames`, with the same bits however they are divided. */
void ph_enhancer_process_s16(ph_enhancer *enhancer, const int16_t *input, int16_t *output, size_t frames);
void ph_enhancer_process_s32(ph_enhancer *enhancer, const int32_t *input, int32_t *output, size_t frames);
/* Samples by which those two lag their input, all buffering included. */
int32_t ph_enhancer_delay(const ph_enhancer *enhancer);

/* Exactly one hop, for a converter whose double buffer is a hop long: the same samples, one hop sooner.
 * Use either these or the two above on a stream, not both. */
int32_t ph_enhancer_hop(const ph_enhancer *enhancer);
void ph_enhancer_process_hop_s16(ph_enhancer *enhancer, const int16_t *input, int16_t *output);
void ph_enhancer_process_hop_s32(ph_enhancer *enhancer, const int32_t *input, int32_t *output);

/* Between process calls. Neither clicks. PH_ERROR_SETTING, as for PH_LOOK_AUTO with no tracker, changes
 * nothing. */
ph_status ph_enhancer_set_look(ph_enhancer *enhancer, int32_t look_cdeg);
ph_status ph_enhancer_set_attenuation(ph_enhancer *enhancer, int32_t attenuation_cdb);

ph_enhancer_status ph_enhancer_get_status(const ph_enhancer *enhancer);

/* ---- Locator: the directions of several talkers, from one vector sensor or Ambisonic microphone ----
 *
 *     static uint64_t memory[PH_LOCATOR_BYTES / 8];
 *     const ph_locator_config config = {&ph_layout_ambix, &ph_model_locator};
 *     ph_locator *locator;
 *     ph_locator_init(memory, sizeof memory, &config, &locator);
 *     ph_locator_process_s16(locator, block, frames);      as audio arrives
 *
 *     ph_talker talkers[PH_LOCATOR_MAX_TALKERS];           whenever an answer is wanted
 *     int32_t found = ph_locator_talkers(locator, PH_LOCATOR_COUNT, talkers);
 *     ph_locator_forget(locator, 1);                       if the talkers may come, go or move
 */

#define PH_LOCATOR_RATE_HZ 8000
#define PH_LOCATOR_CHANNELS 4
#define PH_LOCATOR_HOP 128
#define PH_LOCATOR_MAX_TALKERS 12
#define PH_LOCATOR_BYTES 49152
#define PH_LOCATOR_COUNT 0       /* for `wanted`: count the talkers */
#define PH_LOCATOR_FORGET_ALL 63 /* for `halvings` */

/* What each channel holds. */
typedef struct {
    uint8_t channel[PH_LOCATOR_CHANNELS]; /* Those of the x, y and z dipoles, then of the pressure. */
    int32_t dipole_gain_q30;              /* Up to 1. Brings a dipole's peak to the pressure's level. */
} ph_layout;
extern const ph_layout ph_layout_avs;   /* u, v, w, o */
extern const ph_layout ph_layout_ambix; /* W, Y, Z, X; SN3D */
extern const ph_layout ph_layout_fuma;  /* W, X, Y, Z; W at -3 dB */

extern const ph_model ph_model_locator;

typedef struct {
    const ph_layout *layout;
    const ph_model *model;
} ph_locator_config;

typedef struct {
    int32_t azimuth_cdeg;   /* Anticlockwise from +x, -18000 to 18000. */
    int32_t elevation_cdeg; /* Up from the horizon, -9000 to 9000. */
    int32_t weight_q15;     /* This talker's share among those found. */
} ph_talker;

typedef struct ph_locator ph_locator;

/* Always PH_LOCATOR_BYTES. */
size_t ph_locator_size(const ph_locator_config *config);
ph_status ph_locator_init(void *memory, size_t bytes, const ph_locator_config *config, ph_locator **out);

/* Any number of interleaved frames. How they are split into calls changes nothing. */
void ph_locator_process_s16(ph_locator *locator, const int16_t *samples, size_t frames);
void ph_locator_process_s32(ph_locator *locator, const int32_t *samples, size_t frames);

/* Writes the talkers heard so far, strongest first, and returns their number: `wanted`, or for
 * PH_LOCATOR_COUNT as many as stand out. Digital silence has none. `talkers` must have room for them.
 * Returns PH_ERROR_SETTING if `wanted` is out of range. Must not interrupt a process call, or be
 * interrupted by one: they share their scratch memory. */
int32_t ph_locator_talkers(ph_locator *locator, int32_t wanted, ph_talker *talkers);

/* Halves the weight of everything heard so far, that many times. */
void ph_locator_forget(ph_locator *locator, int32_t halvings);

/* The most frames that can wait in the buffer before they count. */
int32_t ph_locator_delay(const ph_locator *locator);

/* ---- Streaming STFT and its inverse ----
 *
 * Spectra are block floating point. spectrum * 2^exponent is the plain DFT of the windowed last `size`
 * samples, taken as int32 samples. int16 audio comes back from the pair exactly. */

#define PH_STFT_MIN_SIZE 16
#define PH_STFT_MAX_SIZE 2048
#define PH_STFT_MAX_CHANNELS 4

#define PH_WINDOW_SINE 0
#define PH_WINDOW_HANN 1
#define PH_WINDOW_HAMMING 2
/* Rises slowly and falls within one hop. Synthesis spans only the last two hops. */
#define PH_WINDOW_LOW_DELAY 3

/* One channel's spectrum is re, im of bins 0 to size / 2. Analysis keeps magnitudes below 2^30. */
#define PH_STFT_SPECTRUM_WORDS(size) ((size) + 2)
#define PH_STFT_SPECTRUM_BITS 30

typedef struct {
    int32_t size;     /* A power of two. */
    int32_t hop;      /* 1 to size / 2. */
    int32_t window;   /* PH_WINDOW_* */
    int32_t channels; /* Interleaved. They share one exponent. */
} ph_stft_config;

typedef struct ph_stft ph_stft;
typedef struct ph_istft ph_istft;

#define PH_STFT_BYTES(size, hop, channels)                                                                \
    (128 + 14 * (size) + 4 * (channels) * ((size) + (hop)) + 4 * ((size) / (hop)))
#define PH_ISTFT_BYTES(size, hop, channels)                                                               \
    (PH_STFT_BYTES(size, hop, 1) + 256 + (channels) * (12 * (size) + 8))

/* The sizes are 0 for a null or unsupported config. */
size_t ph_stft_size(const ph_stft_config *config);
size_t ph_istft_size(const ph_stft_config *config);
ph_status ph_stft_init(void *memory, size_t bytes, const ph_stft_config *config, ph_stft **out);
ph_status ph_istft_init(void *memory, size_t bytes, const ph_stft_config *config, ph_istft **out);

/* Takes any number of frames, and returns how many hops they completed: frames / hop + 1 at most. For each
 * it writes one exponent, and one spectrum for each channel. */
size_t ph_stft_process_s16(ph_stft *stft, const int16_t *in, size_t frames, int32_t *spectra,
                           int32_t *exponents);
size_t ph_stft_process_s32(ph_stft *stft, const int32_t *in, size_t frames, int32_t *spectra,
                           int32_t *exponents);

/* Takes any values in that layout, and writes hops * hop frames, clipped to their range. */
void ph_istft_process_s16(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                          int16_t *out);
void ph_istft_process_s32(ph_istft *istft, const int32_t *spectra, const int32_t *exponents, size_t hops,
                          int32_t *out);

/* Samples from the window's peak to the end of the hop that gave the spectrum. */
int32_t ph_stft_delay(const ph_stft *stft);

/* Samples by which the inverse's output lags the STFT's input. */
int32_t ph_istft_delay(const ph_istft *istft);

/* ---- Models ----
 *
 * A model is constant data, written by `python -m quantize` or `pyhearing export --model`, which prove that
 * its arithmetic cannot overflow. Firmware only passes its address. */

/* Weights are stored in tiles of this many outputs by this many inputs, padded with zeros. */
#define PH_TILE_OUTPUTS 4
#define PH_TILE_INPUTS 16

/* Tiles load faster from a cache line's start. Any address works. */
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
#define PH_TILE_ALIGNED __attribute__((aligned(64)))
#elif defined(__GNUC__)
#define PH_TILE_ALIGNED __attribute__((aligned(4)))
#else
#define PH_TILE_ALIGNED
#endif

/* output = (sum of weight * input * multiplier + bias) >> shift, for the outputs of one tile. */
typedef struct {
    int32_t multiplier[PH_TILE_OUTPUTS], bias[PH_TILE_OUTPUTS], shift[PH_TILE_OUTPUTS];
} ph_scales;

typedef struct {
    int32_t inputs, outputs;
    int32_t relu;            /* 1 if negative outputs become zero */
    const int8_t *weights;   /* [outputs / 4][inputs / 16][4][16], each from -127 to 127 */
    const ph_scales *scales; /* [outputs / 4] */
} ph_layer;

struct ph_model {
    const char *kind; /* which stage can run it */
    int32_t layer_count;
    const ph_layer *layers;
    int32_t constant_count;
    const int32_t *constants; /* thresholds and the like; the stage gives their meaning */
};

#ifdef __cplusplus
}
#endif
#endif
