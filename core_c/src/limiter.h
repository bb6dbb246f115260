/* The output limiter. It looks ahead only within the piece that it is given, so it adds no delay. */
#ifndef PH_LIMITER_H
#define PH_LIMITER_H

#include "pyhearing.h"

#define PH_LIMITER_PIECE 40
#define PH_LIMITER_RELEASE_SHIFT 7 /* the gain recovers by 1/128 a piece: 27 dB a second at 16 kHz */

#endif
