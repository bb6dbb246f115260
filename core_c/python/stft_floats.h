/* The STFT processors with NumPy's types on the outside. This is not part of the core: it is here because
 * NumPy would spend longer on converting one hop than the core spends on transforming it. */
#ifndef PH_STFT_FLOATS_H
#define PH_STFT_FLOATS_H

#include "stft_stream.h"

typedef enum { PH_FORMAT_S16, PH_FORMAT_S32, PH_FORMAT_F32, PH_FORMAT_F64 } ph_format;

/* Writes complex64 spectra of audio whose full scale is 1. Returns 0, and does nothing, if a float is not
 * within the core's range. */
int ph_stft_to_floats(ph_stft *stft, const void *in, ph_format format, size_t frames, void *spectra);

/* The way back, to S32 or F32. Returns 0, and does nothing, if a bin is not finite. */
int ph_istft_from_floats(ph_istft *istft, const void *spectra, size_t hops, ph_format format, void *out);

#endif
