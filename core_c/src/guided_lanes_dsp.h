/* The scalar operations of `guided_lanes.h` in the DSP extension: one instruction for each product. */
#ifndef PH_GUIDED_LANES_DSP_H
#define PH_GUIDED_LANES_DSP_H

#include <arm_acle.h>

#include "isa.h"

#define PH_SATURATE(x, bits) ((int32_t)__builtin_arm_ssat(x, bits))

PH_INLINE int32_t ph_high(int32_t a, int32_t b)
{
    int32_t result;
    __asm__("smmul %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

PH_INLINE int32_t ph_add_high(int32_t sum, int32_t a, int32_t b)
{
    int32_t result;
    __asm__("smmla %0, %1, %2, %3" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
    return result;
}

PH_INLINE int32_t ph_high_round(int32_t a, int32_t b)
{
    int32_t result;
    __asm__("smmulr %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

PH_INLINE void ph_add_packed(int32_t *re, int32_t *im, int32_t a, int32_t b)
{
    *re = __smlad(a, b, *re);
    *im = __smlsdx(a, b, *im);
}

#endif
