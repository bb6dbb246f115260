/* The ARM path that this build uses. At most one of these is 1; define PH_PLAIN_C for none. */
#ifndef PH_TUNED_H
#define PH_TUNED_H

#if defined(__GNUC__) && defined(__ARM_FEATURE_DSP) && defined(__thumb2__) && !defined(PH_PLAIN_C) &&     \
    !defined(__ARM_BIG_ENDIAN)
#if defined(__ARM_FEATURE_MVE)
#define PH_TUNED_HELIUM 1
#elif defined(__OPTIMIZE__) /* Debug builds leave its assembly too few registers. */
#define PH_TUNED_DSP 1
#endif
#elif defined(__GNUC__) && defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(PH_PLAIN_C)
#if defined(__clang__) || __GNUC__ >= 10 /* Older GCC lacks vld1q_u8_x4. */
#define PH_TUNED_NEON 1
#endif
#endif

#ifndef PH_TUNED_DSP
#define PH_TUNED_DSP 0
#endif
#ifndef PH_TUNED_HELIUM
#define PH_TUNED_HELIUM 0
#endif
#ifndef PH_TUNED_NEON
#define PH_TUNED_NEON 0
#endif
#define PH_TUNED_ARM (PH_TUNED_DSP || PH_TUNED_HELIUM || PH_TUNED_NEON)

#endif
