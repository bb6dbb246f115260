#ifndef PH_ENHANCER_PUBLIC_H
#define PH_ENHANCER_PUBLIC_H

#include "tracker_public.h"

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

/* Written by `pyhearing export --audiogram`. It must outlive the processor that uses it. */
typedef struct {
    int32_t ceiling;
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
ph_status ph_amplifier_init(void *memory, size_t bytes, const ph_fitting *fitting, ph_amplifier **amplifier);
/* `hops` times PH_AMPLIFIER_HOP mono samples in, as many frames out. */
void ph_amplifier_process(ph_amplifier *amplifier, const int32_t *input, int32_t *output, size_t hops);
/* Always 0. */
int32_t ph_amplifier_delay(const ph_amplifier *amplifier);

/* ---- Enhancer: two microphones in, one talker out ---- */

typedef struct ph_method ph_method;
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
    const ph_model *model;
    const ph_tracker_method *tracker; /* may be null if the look direction is given, or the pair is an aid's */
    const ph_model *tracker_model;
    const ph_fitting *fitting; /* null for one output channel and no gain; otherwise PH_EARS, interleaved */
    int32_t spacing_um;
    int32_t look_cdeg;       /* hundredths of a degree, 0 on the first microphone's side; or PH_LOOK_AUTO */
    int32_t attenuation_cdb; /* the most that any sound loses, in hundredths of a dB */
} ph_enhancer_config;

#define PH_IVA_HOP 1024
/* Enough for that method with any tracker and fitting. */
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
/* Call it again to reset. The memory must not move afterwards. */
ph_status ph_enhancer_init(void *memory, size_t bytes, const ph_enhancer_config *config, ph_enhancer **enhancer);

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

/* Between process calls. Neither clicks. */
ph_status ph_enhancer_set_look(ph_enhancer *enhancer, int32_t look_cdeg);
ph_status ph_enhancer_set_attenuation(ph_enhancer *enhancer, int32_t attenuation_cdb);
ph_enhancer_status ph_enhancer_get_status(const ph_enhancer *enhancer);

#endif
