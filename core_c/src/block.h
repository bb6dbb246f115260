/* Block floating point: measure a block's magnitude, and rescale it. */
#ifndef PH_BLOCK_H
#define PH_BLOCK_H

#include "isa.h"

/* The least b with -2^b <= x < 2^b throughout. */
int32_t ph_block_bits(ph_isa isa, const int32_t *x, int32_t count);

/* out = x * 2^shift for shift -31 to 31, known to fit. `out` may be `x`. */
void ph_block_shift(ph_isa isa, const int32_t *x, int32_t count, int32_t shift, int32_t *out);

#endif
