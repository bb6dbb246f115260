/* How this build stores its twiddles: those of the split, then those of each pass in turn. */
#ifndef PH_FFT_LAYOUT_H
#define PH_FFT_LAYOUT_H

#include "isa.h"
#include "tuned.h"

#define HAS_WIDE_PATH (PH_X86 || PH_TUNED_NEON)

/* Twiddles have 31 fractional bits for Helium, which doubles its products. Elsewhere they are stored
 * doubled. Either way a product is its high word. */
#define PRODUCT_SHIFT (PH_TUNED_HELIUM ? 31 : 32)

/* A radix-4 butterfly has three twiddles. Each is stored in runs of LANES, as vectors load them. */
#define LANES (HAS_WIDE_PATH ? 4 : PH_TUNED_HELIUM ? 2 : 1)

PH_INLINE int32_t twiddle_index(int32_t k, int32_t which)
{
    return 6 * k - 4 * (k & (LANES - 1)) + 2 * LANES * which;
}

#endif
