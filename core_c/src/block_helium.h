/* block.c's loops in Helium. Predicates cover the last words. */
#ifndef PH_BLOCK_HELIUM_H
#define PH_BLOCK_HELIUM_H

#include <arm_mve.h>

#include "isa.h"

PH_INLINE int32_t tuned_gather_bits(const int32_t *x, int32_t count, uint32_t *bits)
{
    int32x4_t spare = vclsq_s32(vldrwq_z_s32(x, vctp32q((uint32_t)count & 3)));
    x += count & 3;
#pragma GCC unroll 4
    for (uint32_t left = (uint32_t)count / 4; left; left--, x += 4)
        spare = vminq_s32(spare, vclsq_s32(vldrwq_s32(x)));
    *bits = (uint32_t)INT32_MAX >> vminvq_s32(31, spare);
    return count;
}

PH_INLINE int32_t tuned_shift(const int32_t *x, int32_t count, int32_t shift, int32_t *out)
{
    for (int32_t left = count; left > 0; left -= 4, x += 4, out += 4) {
        const mve_pred16_t live = vctp32q((uint32_t)left);
        vstrwq_p_s32(out, vshlq_r_s32(vldrwq_z_s32(x, live), shift), live);
    }
    return count;
}

#endif
