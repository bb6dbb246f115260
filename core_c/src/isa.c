#include "isa.h"

#include "tuned.h"

#if PH_X86
#include <cpuid.h>

static int has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

ph_isa ph_isa_detect(void)
{
    const unsigned ymm_saved = 0x06, zmm_saved = 0xE6;
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_OSXSAVE))
        return PH_ISA_PLAIN;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!has_all(saved, ymm_saved) || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
        !has_all(b, bit_AVX2 | bit_BMI2))
        return PH_ISA_PLAIN;

    const unsigned foundation = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512CD | bit_AVX512VL;
    if (has_all(saved, zmm_saved) && has_all(b, foundation) && has_all(c, bit_AVX512VNNI))
        return PH_ISA_AVX512;
    const unsigned avx_vnni = 1u << 4;
    return __get_cpuid_count(7, 1, &a, &b, &c, &d) && has_all(a, avx_vnni) ? PH_ISA_VNNI : PH_ISA_VECTOR;
}

#else
ph_isa ph_isa_detect(void) { return PH_TUNED_ARM ? PH_ISA_VECTOR : PH_ISA_PLAIN; }
#endif
