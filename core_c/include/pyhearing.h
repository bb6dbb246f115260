/* pyhearing: the spatial front end of a hearing aid, in integer C99. */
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

#ifdef __cplusplus
}
#endif
#endif
