/* The lanes of `guided_lanes.h` in Helium. */
#ifndef PH_GUIDED_LANES_HELIUM_H
#define PH_GUIDED_LANES_HELIUM_H

#include <arm_mve.h>

#define PH_LANES 4
typedef int32x4_t ph_lanes;

#define PH_LANES_SATURATE(x, bits) vshrq_n_s32(vqshlq_n_s32(x, 32 - (bits)), 32 - (bits))

PH_INLINE ph_lanes ph_load(const int32_t *x) { return vldrwq_s32(x); }
PH_INLINE void ph_store(int32_t *x, ph_lanes value) { vstrwq_s32(x, value); }
PH_INLINE ph_lanes ph_splat(int32_t value) { return vdupq_n_s32(value); }

PH_INLINE ph_lanes ph_load_some(const int32_t *x, int32_t count)
{
    return vldrwq_z_s32(x, vctp32q((uint32_t)count));
}

PH_INLINE int64_t ph_lanes_add_wide(int64_t sum, ph_lanes a, ph_lanes b) { return vmlaldavaq_s32(sum, a, b); }

PH_INLINE void ph_load_bins(const int32_t *x, int32_t down, ph_lanes *re, ph_lanes *im)
{
    const int32x4x2_t parts = vld2q_s32(x);
    *re = vshlq_r_s32(parts.val[0], -down);
    *im = vshlq_r_s32(parts.val[1], -down);
}

PH_INLINE void ph_store_bins(int32_t *x, ph_lanes re, ph_lanes im)
{
    const int32x4x2_t parts = {{re, im}};
    vst2q_s32(x, parts);
}

PH_INLINE void ph_add_conjugate_products(int64_t *re, int64_t *im, const int32_t *a, const int32_t *b,
                                         int32_t count)
{
    PH_SHORT_LOOP
    for (int32_t left = (count + 1) >> 1; left > 0; left--, a += PH_LANES, b += PH_LANES) {
        *re = vmlaldavaq_s32(*re, ph_load(a), ph_load(b));
        *im = vmlsldavaxq_s32(*im, ph_load(b), ph_load(a));
    }
}

PH_INLINE ph_lanes ph_lanes_high(ph_lanes a, ph_lanes b) { return vmulhq_s32(a, b); }

/* Left to itself, clang forms all products of a sum first, and runs out of registers. */
PH_INLINE ph_lanes ph_lanes_add_high(ph_lanes sum, ph_lanes a, ph_lanes b)
{
    sum += vmulhq_s32(a, b);
    __asm__ volatile("" : "+w"(sum) : : "memory");
    return sum;
}

PH_INLINE void ph_lanes_add_packed(int32_t *re, int32_t *im, ph_lanes a, ph_lanes b)
{
    const int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b), swapped = vrev32q_s16(y);
    ph_store(re, ph_load(re) + vmullbq_int_s16(x, y) + vmulltq_int_s16(x, y));
    ph_store(im, ph_load(im) + vmullbq_int_s16(x, swapped) - vmulltq_int_s16(x, swapped));
}

#endif
