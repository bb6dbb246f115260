#include "block.h"

#include "arith.h"
#include "tuned.h"

/* A tuned path takes the first words and says how many. Plain C takes the rest. */
#if PH_TUNED_DSP
#include "block_dsp.h"
#elif PH_TUNED_HELIUM
#include "block_helium.h"
#else
#define tuned_gather_bits(x, count, bits) 0
#define tuned_shift(x, count, shift, out) 0
#endif

PH_INLINE void gather_bits_body(const int32_t *x, int32_t count, uint32_t *result)
{
    uint32_t bits = 0;
    for (int32_t n = tuned_gather_bits(x, count, &bits); n < count; n++)
        bits |= (uint32_t)(x[n] ^ (x[n] >> 31));
    *result = bits;
}
PH_VECTORISED(gather_bits, (const int32_t *x, int32_t count, uint32_t *result), (x, count, result))

int32_t ph_block_bits(ph_isa isa, const int32_t *x, int32_t count)
{
    uint32_t bits;
    gather_bits(isa, x, count, &bits);
    return ph_bit_length(bits);
}

PH_INLINE void shift_all_body(const int32_t *x, int32_t count, int32_t shift, int32_t *out)
{
    const int32_t up = ph_max(shift, 0), down = ph_max(-shift, 0);
    for (int32_t n = tuned_shift(x, count, shift, out); n < count; n++)
        out[n] = ph_shl(x[n], up) >> down;
}
PH_VECTORISED(shift_all, (const int32_t *x, int32_t count, int32_t shift, int32_t *out),
              (x, count, shift, out))

void ph_block_shift(ph_isa isa, const int32_t *x, int32_t count, int32_t shift, int32_t *out)
{
    shift_all(isa, x, count, shift, out);
}
