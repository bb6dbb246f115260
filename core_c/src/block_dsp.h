/* block.c's loops, eight words a turn. Load-multiple needs its registers named, in rising order. */
#ifndef PH_BLOCK_DSP_H
#define PH_BLOCK_DSP_H

#include "isa.h"

#define EIGHT "{r2-r6, r8, r10, r12}\n\t"
#define EIGHT_CLOBBERED "r2", "r3", "r4", "r5", "r6", "r8", "r10", "r12", "cc", "memory"
#define EACH(f) f("r2") f("r3") f("r4") f("r5") f("r6") f("r8") f("r10") f("r12")

#define GATHER(r) "eor " r ", " r ", " r ", asr #31\n\torr %[bits], %[bits], " r "\n\t"
#define RAISE(r) "lsl " r ", " r ", %[shift]\n\t"
#define LOWER(r) "asr " r ", " r ", %[shift]\n\t"

PH_INLINE int32_t tuned_gather_bits(const int32_t *x, int32_t count, uint32_t *bits)
{
    const int32_t done = count & ~7;
    if (done)
        __asm__("1: ldmia %[x]!, " EIGHT EACH(GATHER) "cmp %[x], %[end]\n\tbne 1b"
                : [x] "+&r"(x), [bits] "+&r"(*bits)
                : [end] "r"(x + done)
                : EIGHT_CLOBBERED);
    return done;
}

#define SHIFT_LOOP(f, amount)                                                                             \
    __asm__ volatile("1: ldmia %[x]!, " EIGHT EACH(f) "stmia %[out]!, " EIGHT "cmp %[x], %[end]\n\tbne 1b" \
                     : [x] "+&r"(x), [out] "+&r"(out)                                                     \
                     : [end] "r"(x + done), [shift] "r"(amount)                                           \
                     : EIGHT_CLOBBERED)

PH_INLINE int32_t tuned_shift(const int32_t *x, int32_t count, int32_t shift, int32_t *out)
{
    const int32_t done = count & ~7;
    if (done && shift >= 0)
        SHIFT_LOOP(RAISE, shift);
    else if (done)
        SHIFT_LOOP(LOWER, -shift);
    return done;
}

#endif
