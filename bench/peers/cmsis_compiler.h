/* What CMSIS-DSP takes from CMSIS-Core, which its source package lacks. Each is one instruction. */
#ifndef CMSIS_COMPILER_H
#define CMSIS_COMPILER_H

#include <arm_acle.h>
#include <stdint.h>

#define __STATIC_FORCEINLINE static inline __attribute__((always_inline))
#define __STATIC_INLINE static inline
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __WEAK __attribute__((weak))
#define __ASM __asm__

#define __CLZ(x) ((x) ? __builtin_clz(x) : 32)
#define __SSAT __ssat
#define __USAT __usat
#define __QADD __qadd
#define __QSUB __qsub
#define __SMLAD __smlad
#define __SMLALD __smlald
#define __SMUAD __smuad
#define __SXTB16 __sxtb16

__STATIC_FORCEINLINE uint32_t __ROR(uint32_t x, uint32_t bits) { return x >> bits | x << (-bits & 31); }

#endif
