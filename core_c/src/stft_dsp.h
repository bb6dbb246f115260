/* The loops of stft.c for a Cortex-M with the DSP extension. Load-multiple needs its registers named. */
#ifndef PH_STFT_DSP_H
#define PH_STFT_DSP_H

#include "stft.h"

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

/* SMMLAR rounds at bit 32, so it takes samples times four. It stops at the first pair too loud for that. */
#define ADD_FRAME_LOOP(to_quadruple)                                                                      \
    __asm__ volatile("1: ldrd %[x], %[y], [%[frame]], #8\n\t" to_quadruple                                \
                     "ldrd %[u], %[v], [%[window]], #8\n\t"                                               \
                     "ldrd %[a], %[b], [%[sum]]\n\t"                                                      \
                     "smmlar %[a], %[x], %[u], %[a]\n\t"                                                  \
                     "smmlar %[b], %[y], %[v], %[b]\n\t"                                                  \
                     "strd %[a], %[b], [%[sum]], #8\n\t"                                                  \
                     "cmp %[sum], %[end]\n\t"                                                             \
                     "bne 1b\n"                                                                           \
                     "2:"                                                                                 \
                     : [frame] "+&r"(frame), [window] "+&r"(window_q30), [sum] "+&r"(next), [x] "=&r"(t[0]), \
                       [y] "=&r"(t[1]), [u] "=&r"(t[2]), [v] "=&r"(t[3]), [a] "=&r"(t[4]), [b] "=&r"(t[5]) \
                     : [end] "r"(sum + (count & ~1)), [bits] "r"(bits), [offset] "r"(offset)              \
                     : "cc", "memory")
#define ROUND_DOWN(x)                                                                                     \
    "add " x ", " x ", %[offset]\n\tasr " x ", " x ", %[bits]\n\tlsl " x ", " x ", #2\n\t"

PH_INLINE int32_t tuned_overlap_add(const int32_t *frame, const int32_t *window_q30, int32_t count,
                                    int32_t shift, int32_t *sum)
{
    int32_t *next = sum, t[6];
    if (count >= 2 && shift < -1) {
        const int32_t bits = -shift, offset = 1 << (bits - 1);
        ADD_FRAME_LOOP(ROUND_DOWN("%[x]") ROUND_DOWN("%[y]"));
    } else if (count >= 2 && shift >= 0) {
        const int32_t bits = shift + 2, offset = 1 << (31 - bits);
        ADD_FRAME_LOOP("add %[u], %[x], %[offset]\n\tadd %[v], %[y], %[offset]\n\torr %[u], %[u], %[v]\n\t"
                       "cmp %[u], %[offset], lsl #1\n\tbhs 2f\n\t"
                       "lsl %[x], %[x], %[bits]\n\tlsl %[y], %[y], %[bits]\n\t");
    }
    return (int32_t)(next - sum);
}

#define tuned_drain(sum, count, out) 0

#endif
