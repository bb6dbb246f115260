#ifndef PH_MODEL_PUBLIC_H
#define PH_MODEL_PUBLIC_H

#include "pyhearing.h"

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

#endif
