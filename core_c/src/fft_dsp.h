/* The passes of fft_passes.h for a Cortex-M with the DSP extension. Compilers spill a third of these loops,
 * which need every register but the frame pointer. */
#ifndef PH_FFT_DSP_H
#define PH_FFT_DSP_H

#include "isa.h"

#define SIX(mode)                                                                                         \
    [a] mode(t[0]), [b] mode(t[1]), [c] mode(t[2]), [d] mode(t[3]), [e] mode(t[4]), [f] mode(t[5])
#define EIGHT(mode) SIX(mode), [g] "=&r"(t[6]), [h] "=&r"(t[7])
#define TEN(mode) EIGHT(mode), [i] "=&r"(t[8]), [j] "=&r"(t[9])

/* Loop constants arrive in the first temporaries and wait on the stack. A memory operand would cost Clang a
 * register. */
#define STASH(x, y) "strd %[" #x "], %[" #y "], [sp, #-8]!\n\t"
#define FETCH(to, offset) "ldr %[" #to "], [sp, #" offset "]\n\t"
#define END "0"
#define QUARTER "4"
#define FIRST_TWIDDLE "8"
#define LAST_TWIDDLE "12"
#define STRIDE "16"

#define OP(name, to, x, y) #name " %[" #to "], %[" #x "], %[" #y "]\n\t"
#define OP_SHIFTED(name, to, x, y, how, by) #name " %[" #to "], %[" #x "], %[" #y "], " #how " #" #by "\n\t"
#define PAIR(name, re, im, at) #name " %[" #re "], %[" #im "], [%[" #at "]]\n\t"
#define PAIR_THEN(name, re, im, at, step) #name " %[" #re "], %[" #im "], [%[" #at "]], #" #step "\n\t"
#define TWIDDLE(cos, sin, offset) "ldrd %[" #cos "], %[" #sin "], [%[twiddle], #" #offset "]\n\t"
#define LONG(name, low, high, x, y) #name " %[" #low "], %[" #high "], %[" #x "], %[" #y "]\n\t"

/* (x + j y)(cos + j sin) into cos + j im. Spoils x, sin and low. */
#define ROTATE(x, y, cos, sin, low, im)                                                                   \
    LONG(smull, low, im, x, sin) LONG(smlal, low, im, y, cos)                                             \
    "rsb %[" #sin "], %[" #sin "], #0\n\t"                                                                \
    LONG(smull, x, cos, x, cos) LONG(smlal, x, cos, y, sin)

static __attribute__((noinline)) void first_pass(const int32_t *in, int32_t size, int32_t *out)
{
    uintptr_t t[10] = {(uintptr_t)(in + size / 4)};
    __asm__ volatile(
        STASH(a, b) "1:" OP(add, i, in, quarter) PAIR(ldrd, a, b, i)
        OP_SHIFTED(add, i, i, quarter, lsl, 1) PAIR(ldrd, c, d, i)
        OP(add, e, a, c) OP(add, f, b, d) OP(sub, g, a, c) OP(sub, h, b, d) /* odd_sum e f, odd g h */
        OP(sub, i, i, quarter) PAIR(ldrd, c, d, i) PAIR_THEN(ldrd, a, b, in, 8)
        OP(add, i, a, c) OP(add, j, b, d) OP(sub, a, a, c) OP(sub, b, b, d) /* even_sum i j, even a b */
        OP(add, c, i, e) OP(add, d, j, f) PAIR_THEN(strd, c, d, out, 8)
        OP(add, c, a, h) OP(sub, d, b, g) PAIR_THEN(strd, c, d, out, 8)
        OP(sub, c, i, e) OP(sub, d, j, f) PAIR_THEN(strd, c, d, out, 8)
        OP(sub, c, a, h) OP(add, d, b, g) PAIR_THEN(strd, c, d, out, 8)
        FETCH(a, END) "cmp %[in], %[a]\n\tbne 1b\n\tadd sp, #8"
        : [in] "+&r"(in), [out] "+&r"(out), TEN("+&r")
        : [quarter] "r"(size)
        : "cc", "memory");
}

static __attribute__((noinline)) void radix4_pass(const int32_t *in, int32_t size, int32_t length,
                                                  const int32_t *twiddles, int32_t *out)
{
    const int32_t *twiddle;
    uintptr_t t[10] = {(uintptr_t)(in + size / 4), (uintptr_t)size, (uintptr_t)twiddles,
                       (uintptr_t)(twiddles + 6 * length), (uintptr_t)(8 * length)};
    __asm__ volatile(
        STASH(e, f) STASH(c, d) STASH(a, b)
        "2:" FETCH(twiddle, FIRST_TWIDDLE)
        "1:" FETCH(j, QUARTER)
        OP(add, i, in, j) PAIR(ldrd, a, b, i) PAIR_THEN(ldrd, e, c, twiddle, 24) ROTATE(a, b, e, c, d, f)
        OP_SHIFTED(add, i, i, j, lsl, 1) PAIR(ldrd, a, b, i) TWIDDLE(c, g, -8) ROTATE(a, b, c, g, h, d)
        OP(sub, g, e, c) OP(sub, h, f, d) OP(add, e, e, c) OP(add, f, f, d) /* odd_sum e f, odd g h */
        OP(sub, i, i, j) PAIR(ldrd, a, b, i) TWIDDLE(c, i, -16) ROTATE(a, b, c, i, j, d)
        PAIR_THEN(ldrd, a, b, in, 8)
        OP_SHIFTED(add, i, c, a, asr, 2) OP_SHIFTED(add, j, d, b, asr, 2)   /* even_sum i j */
        OP_SHIFTED(rsb, a, c, a, asr, 2) OP_SHIFTED(rsb, b, d, b, asr, 2)   /* even a b */
        OP(add, c, i, e) OP(add, d, j, f) OP(sub, e, i, e) OP(sub, f, j, f)
        FETCH(j, STRIDE) OP(add, i, out, j) PAIR_THEN(strd, c, d, out, 8)
        OP(add, c, a, h) OP(sub, d, b, g) PAIR(strd, c, d, i)
        OP(add, i, i, j) PAIR(strd, e, f, i)
        OP(sub, c, a, h) OP(add, d, b, g) OP(add, i, i, j) PAIR(strd, c, d, i)
        FETCH(a, LAST_TWIDDLE) "cmp %[twiddle], %[a]\n\tbne 1b\n\t"
        "add %[out], %[i], #8\n\t"
        FETCH(a, END) "cmp %[in], %[a]\n\tbne 2b\n\tadd sp, #24"
        : [in] "+&r"(in), [out] "+&r"(out), [twiddle] "=&r"(twiddle), TEN("+&r")
        :
        : "cc", "memory");
}

static __attribute__((noinline)) void radix2_pass(const int32_t *in, int32_t size, const int32_t *twiddle,
                                                  int32_t *out)
{
    const int32_t *in_high = in + size / 2, *const end = in_high;
    int32_t *out_high = out + size / 2, t[6];
    __asm__ volatile(
        "1:" PAIR_THEN(ldrd, a, b, in_high, 8) PAIR_THEN(ldrd, c, e, twiddle, 8) ROTATE(a, b, c, e, f, d)
        PAIR_THEN(ldrd, a, b, in, 8)
        OP_SHIFTED(add, e, c, a, asr, 1) OP_SHIFTED(add, f, d, b, asr, 1) PAIR_THEN(strd, e, f, out, 8)
        OP_SHIFTED(rsb, e, c, a, asr, 1) OP_SHIFTED(rsb, f, d, b, asr, 1) PAIR_THEN(strd, e, f, out_high, 8)
        "cmp %[in], %[end]\n\tbne 1b"
        : [in] "+&r"(in), [in_high] "+&r"(in_high), [out] "+&r"(out), [out_high] "+&r"(out_high),
          [twiddle] "+&r"(twiddle), SIX("=&r")
        : [end] "r"(end)
        : "cc", "memory");
}

/* The low bin goes to re + j im and its mirror image to the other two of a, b, c and d. */
#define SPLIT_LOOP(re, im, mirror_re, mirror_im)                                                          \
    __asm__ volatile(                                                                                     \
        "1:" PAIR_THEN(ldrd, re, im, in, 8) PAIR_THEN(ldrd, mirror_re, mirror_im, in_high, -8)            \
        OP(add, g, a, c) OP(sub, h, b, d) OP(sub, a, a, c) OP(add, b, b, d)                               \
        PAIR_THEN(ldrd, c, e, twiddle, 8) ROTATE(a, b, c, e, f, d)                                        \
        OP_SHIFTED(add, a, c, g, asr, 2) OP_SHIFTED(add, b, d, h, asr, 2) PAIR_THEN(strd, a, b, out, 8)   \
        OP_SHIFTED(rsb, a, c, g, asr, 2) OP_SHIFTED(sub, b, d, h, asr, 2)                                 \
        PAIR_THEN(strd, a, b, out_high, -8)                                                               \
        "cmp %[in], %[in_high]\n\tbne 1b"                                                                 \
        : [in] "+&r"(in), [in_high] "+&r"(in_high), [out] "+&r"(out), [out_high] "+&r"(out_high),         \
          [twiddle] "+&r"(twiddle), EIGHT("=&r")                                                          \
        :                                                                                                 \
        : "cc", "memory")

PH_INLINE void split_pass(const int32_t *in, int32_t size, int backwards, const int32_t *twiddle,
                          int32_t *out)
{
    const int32_t *in_high = in + size;
    int32_t *out_high = out + size, t[8];
    if (backwards)
        SPLIT_LOOP(c, d, a, b);
    else
        SPLIT_LOOP(a, b, c, d);
}

#endif
