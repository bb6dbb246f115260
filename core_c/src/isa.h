/* Which instructions the primitives may use. ARM paths are chosen at compile time, x86 paths at run time. */
#ifndef PH_ISA_H
#define PH_ISA_H

#include <stdint.h>

/* All levels give the same bits. Those above PH_ISA_VECTOR include it, but not each other. */
#define PH_ISA_PLAIN 0
#define PH_ISA_VECTOR 1 /* AVX2, or the DSP extension, Helium or NEON that the build targets */
#define PH_ISA_VNNI 2   /* AVX-VNNI */
#define PH_ISA_AVX512 3 /* AVX-512 F, BW, DQ, CD and VL, with VNNI */
typedef int32_t ph_isa;

/* The best level of this machine. Slow on x86: call it at init and keep the answer in the state. */
ph_isa ph_isa_detect(void);

#if defined(__GNUC__) && defined(__x86_64__) && !defined(PH_PLAIN_C)
#define PH_X86 1
#define PH_TARGET_AVX2 __attribute__((target("avx2,bmi2")))
#else
#define PH_X86 0
#endif

#if defined(__GNUC__)
#define PH_INLINE static inline __attribute__((always_inline))
#else
#define PH_INLINE static inline
#endif

/* Defines `static void name(ph_isa isa, parameters...)`, which runs the plain loop `name##_body`, compiled
 * once more for AVX2 where that exists. Usage: PH_VECTORISED(scale, (int32_t *x, int n), (x, n)) */
#define PH_UNPACK(...) __VA_ARGS__
#if PH_X86
#define PH_VECTORISED(name, parameters, arguments)                                                        \
    __attribute__((target("avx2,bmi2,lzcnt"))) static void name##_avx2 parameters                         \
    {                                                                                                     \
        name##_body arguments;                                                                            \
    }                                                                                                     \
    static void name(ph_isa isa, PH_UNPACK parameters)                                                    \
    {                                                                                                     \
        if (isa >= PH_ISA_VECTOR)                                                                         \
            name##_avx2 arguments;                                                                        \
        else                                                                                              \
            name##_body arguments;                                                                        \
    }
#else
#define PH_VECTORISED(name, parameters, arguments)                                                        \
    static void name(ph_isa isa, PH_UNPACK parameters)                                                    \
    {                                                                                                     \
        (void)isa;                                                                                        \
        name##_body arguments;                                                                            \
    }
#endif

#endif
