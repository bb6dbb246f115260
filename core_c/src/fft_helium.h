/* The passes of fft_passes.h in Helium, two complex numbers at a time. From intrinsics, compilers spend a
 * third as much again on addresses and loop counts. */
#ifndef PH_FFT_HELIUM_H
#define PH_FFT_HELIUM_H

#include <arm_mve.h>

#include "isa.h"

#define CLOBBERED "q0", "q1", "q2", "q3", "q4", "lr", "memory"
#define REPEAT "dls lr, %[turns]\n1:\t"
#define AGAIN "le lr, 1b"
#define OP(name, to, x, y) #name " " #to ", " #x ", " #y "\n\t"
#define LOAD(to, from) "vldrw.u32 " #to ", [%[" #from "]], #16\n\t"
#define STORE(from, to) "vstrw.32 " #from ", [%[" #to "]], #16\n\t"

/* Each multiply fills half the lanes. Spoils q4. */
#define ROTATE(to, x) LOAD(q4, twiddle) OP(vqdmlsdh.s32, to, x, q4) OP(vqdmladhx.s32, to, x, q4)

/* Takes the legs in q0 to q3, and gives each result in q3 to its `store`. */
#define BUTTERFLY(store0, store1, store2, store3)                                                         \
    OP(vsub.i32, q4, q0, q2) OP(vadd.i32, q0, q0, q2) OP(vadd.i32, q2, q1, q3) OP(vsub.i32, q1, q1, q3)   \
    OP(vadd.i32, q3, q0, q2) store0 "vcadd.i32 q3, q4, q1, #270\n\t" store1                               \
    OP(vsub.i32, q3, q0, q2) store2 "vcadd.i32 q3, q4, q1, #90\n\t" store3

PH_INLINE uint32x4_t addresses(const int32_t *base, uint32x4_t offsets)
{
    return vaddq_n_u32(offsets, (uint32_t)(uintptr_t)base);
}

PH_INLINE void first_pass(const int32_t *a, int32_t size, int32_t *out)
{
    const int32_t quarter = size >> 2, *b = a + quarter, *c = b + quarter, *d = c + quarter;
    uint32x4_t to = addresses(out, (uint32x4_t){0, 4, 32, 36}) - 64;
    __asm__ volatile(REPEAT LOAD(q0, a) LOAD(q1, b) LOAD(q2, c) LOAD(q3, d)
                     BUTTERFLY("vstrw.32 q3, [%q[to], #64]!\n\t", "vstrw.32 q3, [%q[to], #8]\n\t",
                               "vstrw.32 q3, [%q[to], #16]\n\t", "vstrw.32 q3, [%q[to], #24]\n\t") AGAIN
                     : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [to] "+&w"(to)
                     : [turns] "r"(quarter >> 2)
                     : CLOBBERED);
}

static __attribute__((noinline)) void radix4_pass(const int32_t *a, int32_t size, int32_t length,
                                                  const int32_t *twiddle, int32_t *w)
{
    const int32_t quarter = size >> 2, *b = a + quarter, *c = b + quarter, *d = c + quarter, *const end = b;
    int32_t *x, *y, *z;
    __asm__ volatile("2: add %[x], %[w], %[turns], lsl #4\n\t"
                     "add %[y], %[x], %[turns], lsl #4\n\t"
                     "add %[z], %[y], %[turns], lsl #4\n\t"
                     REPEAT LOAD(q0, b) ROTATE(q1, q0) LOAD(q0, c) ROTATE(q2, q0) LOAD(q0, d) ROTATE(q3, q0)
                     LOAD(q0, a) "vshr.s32 q0, q0, #2\n\t"
                     BUTTERFLY(STORE(q3, w), STORE(q3, x), STORE(q3, y), STORE(q3, z)) AGAIN "\n\t"
                     "sub %[x], %[z], %[w]\n\t" /* Three legs: the length of the table. */
                     "sub %[twiddle], %[twiddle], %[x]\n\t"
                     "mov %[w], %[z]\n\t"
                     "cmp %[a], %[end]\n\t"
                     "bne 2b"
                     : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [twiddle] "+&r"(twiddle),
                       [w] "+&r"(w), [x] "=&r"(x), [y] "=&r"(y), [z] "=&r"(z)
                     : [turns] "r"(length >> 1), [end] "r"(end)
                     : "cc", CLOBBERED);
}

PH_INLINE void radix2_pass(const int32_t *a, int32_t size, const int32_t *twiddle, int32_t *x)
{
    const int32_t *b = a + (size >> 1);
    int32_t *y = x + (size >> 1);
    __asm__ volatile(REPEAT LOAD(q0, b) ROTATE(q1, q0) LOAD(q0, a) "vshr.s32 q0, q0, #1\n\t"
                     OP(vadd.i32, q2, q0, q1) STORE(q2, x) OP(vsub.i32, q2, q0, q1) STORE(q2, y) AGAIN
                     : [a] "+&r"(a), [b] "+&r"(b), [twiddle] "+&r"(twiddle), [x] "+&r"(x), [y] "+&r"(y)
                     : [turns] "r"(size >> 3)
                     : CLOBBERED);
}

/* The low bins go to one of q0 and q1, and their mirror images to the other. */
#define SPLIT_LOOP(low, high)                                                                             \
    __asm__ volatile(REPEAT LOAD(low, in) "vldrw.u32 " #high ", [%q[from], #-16]!\n\t"                    \
                     "vmul.i32 q1, q1, %q[signs]\n\t" OP(vsub.i32, q2, q0, q1) OP(vadd.i32, q0, q0, q1)   \
                     ROTATE(q1, q2) "vshr.s32 q0, q0, #2\n\t"                                             \
                     OP(vadd.i32, q2, q0, q1) STORE(q2, out) OP(vsub.i32, q2, q0, q1)                     \
                     "vmul.i32 q2, q2, %q[signs]\n\tvstrw.32 q2, [%q[to], #-16]!\n\t" AGAIN               \
                     : [in] "+&r"(in), [out] "+&r"(out), [twiddle] "+&r"(twiddle), [from] "+&w"(from),    \
                       [to] "+&w"(to)                                                                     \
                     : [turns] "r"(size >> 3), [signs] "w"((int32x4_t){1, -1, 1, -1})                     \
                     : CLOBBERED)

PH_INLINE void split_pass(const int32_t *in, int32_t size, int backwards, const int32_t *twiddle,
                          int32_t *out)
{
    const uint32x4_t falling = {16, 20, 8, 12};
    uint32x4_t from = addresses(in + size, falling), to = addresses(out + size, falling);
    if (backwards)
        SPLIT_LOOP(q1, q0);
    else
        SPLIT_LOOP(q0, q1);
}

#endif
