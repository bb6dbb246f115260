/* The analysis window of stft.c, four words a turn. Load-multiple needs its registers named. */
#ifndef PH_STFT_DSP_H
#define PH_STFT_DSP_H

#include "isa.h"

#define WEIGH(x, w) "lsl " x ", " x ", %[shift]\n\tsmmul " x ", " x ", " w "\n\t"

PH_INLINE int32_t tuned_window(const int32_t *in, const int32_t *window_q30, int32_t count, int32_t shift,
                               int32_t *out)
{
    const int32_t done = count & ~3;
    if (done)
        __asm__ volatile("1: ldmia %[in]!, {r3-r6}\n\t"
                         "ldmia %[window]!, {r8, r10, r12}\n\t" WEIGH("r3", "r8") WEIGH("r4", "r10")
                         "ldr r8, [%[window]], #4\n\t" WEIGH("r5", "r12") WEIGH("r6", "r8")
                         "stmia %[out]!, {r3-r6}\n\t"
                         "cmp %[in], %[end]\n\t"
                         "bne 1b"
                         : [in] "+&r"(in), [window] "+&r"(window_q30), [out] "+&r"(out)
                         : [end] "r"(in + done), [shift] "r"(shift)
                         : "r3", "r4", "r5", "r6", "r8", "r10", "r12", "cc", "memory");
    return done;
}

#define tuned_overlap_add(frame, window_q30, count, shift, sum) 0

#endif
