#ifndef PH_GUIDED_PUBLIC_H
#define PH_GUIDED_PUBLIC_H

#include "enhancer_public.h"
#include "model_public.h"

/* ---- The guided method: a network steers an adaptive filter and a post-filter, with 5 ms of delay ---- */

extern const ph_method ph_method_guided;
/* For every spacing. */
extern const ph_model ph_model_guided;

#define PH_GUIDED_HOP 40
/* Enough for that method with any tracker and fitting. */
#define PH_ENHANCER_GUIDED_BYTES (96 * 1024)

#endif
