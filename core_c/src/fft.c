#include "fft.h"

#include "arith.h"

/* A twiddle of magnitude one would be 2^31. Radix-4 twiddles are stored in runs of LANES, as vectors load
 * them. */
#define LANES 4
#define PRODUCT_SHIFT 32

typedef struct {
    int32_t re, im;
} pair;

PH_INLINE pair load(const int32_t *x) { return (pair){x[0], x[1]}; }
PH_INLINE pair add(pair a, pair b) { return (pair){ph_add(a.re, b.re), ph_add(a.im, b.im)}; }
PH_INLINE pair sub(pair a, pair b) { return (pair){ph_sub(a.re, b.re), ph_sub(a.im, b.im)}; }
PH_INLINE pair shrink(pair a, int32_t shift) { return (pair){a.re >> shift, a.im >> shift}; }

PH_INLINE void store(int32_t *x, pair a)
{
    x[0] = a.re;
    x[1] = a.im;
}

PH_INLINE pair rotate(pair a, const int32_t *twiddle)
{
    return (pair){ph_take(ph_wide(a.re, twiddle[0]) + ph_wide(a.im, -twiddle[1]), PRODUCT_SHIFT),
                  ph_take(ph_wide(a.re, twiddle[1]) + ph_wide(a.im, twiddle[0]), PRODUCT_SHIFT)};
}

PH_INLINE void butterfly(pair a, pair b, pair c, pair d, int32_t *out, int32_t stride)
{
    const pair even_sum = add(a, c), even = sub(a, c), odd_sum = add(b, d), odd = sub(b, d);
    store(out, add(even_sum, odd_sum));
    store(out + stride, (pair){ph_add(even.re, odd.im), ph_sub(even.im, odd.re)});
    store(out + 2 * stride, sub(even_sum, odd_sum));
    store(out + 3 * stride, (pair){ph_sub(even.re, odd.im), ph_add(even.im, odd.re)});
}

/* Where the twiddle of input `leg` (1 to 3) of butterfly k lies in its pass's table. */
PH_INLINE int32_t twiddle_index(int32_t k, int32_t leg)
{
    return 2 * ((k / LANES * 3 + leg - 1) * LANES + k % LANES);
}

static void first_pass(const int32_t *in, int32_t size, int32_t *out)
{
    const int32_t quarter = size / 4;
    for (const int32_t *end = in + quarter; in < end; in += 2, out += 8)
        butterfly(load(in), load(in + quarter), load(in + 2 * quarter), load(in + 3 * quarter), out, 2);
}

/* Joins transforms of `length` points in fours. */
static void radix4_pass(const int32_t *in, int32_t size, int32_t length, const int32_t *twiddles,
                        int32_t *out)
{
    const int32_t quarter = size / 4;
    for (const int32_t *end = in + quarter; in < end; out += 6 * length)
        for (int32_t k = 0; k < length; k++, in += 2, out += 2)
            butterfly(shrink(load(in), 2), rotate(load(in + quarter), twiddles + twiddle_index(k, 1)),
                      rotate(load(in + 2 * quarter), twiddles + twiddle_index(k, 2)),
                      rotate(load(in + 3 * quarter), twiddles + twiddle_index(k, 3)), out, 2 * length);
}

static void radix2_pass(const int32_t *in, int32_t size, const int32_t *twiddles, int32_t *out)
{
    const int32_t half = size / 2;
    for (int32_t n = 0; n < half; n += 2) {
        const pair a = shrink(load(in + n), 1), b = rotate(load(in + half + n), twiddles + n);
        store(out + n, add(a, b));
        store(out + half + n, sub(a, b));
    }
}

/* Mixes each bin with its mirror image, the middle one aside. `low` walks by `step` and `high` against it. */
static void split_pass(const int32_t *low, const int32_t *high, int32_t step, int32_t size,
                       const int32_t *twiddles, int32_t *out)
{
    for (int32_t n = 0; n < size / 2; n += 2, low += step, high -= step) {
        const pair a = load(low), b = load(high);
        const pair even = shrink((pair){ph_add(a.re, b.re), ph_sub(a.im, b.im)}, 2);
        const pair odd = rotate((pair){ph_sub(a.re, b.re), ph_add(a.im, b.im)}, twiddles + n);
        store(out + n, add(even, odd));
        store(out + size - n, (pair){ph_sub(even.re, odd.re), ph_sub(odd.im, even.im)});
    }
}

/* Reading the bins backwards turns the forward split and transform into the inverse ones. */
static void split(const ph_fft *fft, const int32_t *in, int backwards, int32_t *out)
{
    const int32_t size = fft->size, middle = size / 2, start = backwards ? size : 0;
    split_pass(in + start, in + size - start, backwards ? -2 : 2, size, fft->twiddles, out);
    store(out + middle, (pair){in[middle] >> 1, -(in[middle + 1] >> 1)});
}

/* The passes alternate between the two buffers. Returns the one that holds the result. */
static int32_t *transform(const ph_fft *fft, int32_t *other, int32_t *latest)
{
    const int32_t size = fft->size;
    const int32_t *twiddles = fft->twiddles + size / 2;
    first_pass(other, size, latest);
    for (int32_t length = 4; length < size / 2; twiddles += 6 * length, length *= 4) {
        int32_t *const in = latest;
        latest = other;
        other = in;
        if (4 * length < size) {
            radix4_pass(in, size, length, twiddles, latest);
        } else {
            radix2_pass(in, size, twiddles, latest);
            break;
        }
    }
    return latest;
}

/* exp(-j phase) / 2^shrink_bits, with 31 fractional bits whatever PRODUCT_SHIFT is. */
static void set_twiddle(int32_t *twiddle, uint32_t phase, int32_t shrink_bits)
{
    const int32_t parts[2] = {ph_cos_q30(phase), -ph_sin_q30(phase)}, limit = (1 << 30) - 1;
    for (int n = 0; n < 2; n++)
        twiddle[n] = ph_shl(ph_clamp(parts[n] >> (shrink_bits - 1), -limit, limit), PRODUCT_SHIFT - 31);
}

void ph_fft_init(ph_fft *fft, int32_t *twiddles, ph_isa isa, int32_t size)
{
    *fft = (ph_fft){isa, size, ph_bit_length((uint32_t)size) - 1, twiddles};
    const uint32_t bin_phase = 1u << (32 - fft->log2_size), quarter_turn = 1u << 30;
    for (int32_t k = 0; k < size / 4; k++, twiddles += 2)
        set_twiddle(twiddles, quarter_turn + bin_phase * (uint32_t)k, 2);

    int32_t length = 4;
    for (; 4 * length < size; twiddles += 6 * length, length *= 4)
        for (int32_t k = 0; k < length; k++)
            for (int32_t leg = 1; leg < 4; leg++)
                set_twiddle(twiddles + twiddle_index(k, leg),
                            quarter_turn / (uint32_t)length * (uint32_t)(k * leg), 2);
    if (4 * length == size)
        for (int32_t k = 0; k < length; k++)
            set_twiddle(twiddles + 2 * k, 2 * bin_phase * (uint32_t)k, 1);
}

void ph_fft_forward(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
    int32_t *const packed = transform(fft, data, scratch);
    store(packed + fft->size, load(packed));
    split(fft, packed, 0, data);
}

void ph_fft_inverse(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
    /* Start in the buffer from which the last pass lands in `data`. */
    const int odd_passes = fft->log2_size / 2 % 2;
    int32_t *const packed = odd_passes ? scratch : data;
    data[1] = data[fft->size + 1] = 0;
    split(fft, data, 1, packed);
    transform(fft, packed, odd_passes ? data : scratch);
}

PH_INLINE void gather_bits_body(const int32_t *x, int32_t count, uint32_t *result)
{
    uint32_t bits = 0;
    for (int32_t n = 0; n < count; n++)
        bits |= (uint32_t)(x[n] ^ (x[n] >> 31));
    *result = bits;
}
PH_VECTORISED(gather_bits, (const int32_t *x, int32_t count, uint32_t *result), (x, count, result))

int32_t ph_block_bits(ph_isa isa, const int32_t *x, int32_t count)
{
    uint32_t bits;
    gather_bits(isa, x, count, &bits);
    return ph_bit_length(bits);
}

PH_INLINE void shift_all_body(const int32_t *x, int32_t count, int32_t shift, int32_t *out)
{
    if (shift >= 0)
        for (int32_t n = 0; n < count; n++)
            out[n] = ph_shl(x[n], shift);
    else
        for (int32_t n = 0; n < count; n++)
            out[n] = x[n] >> -shift;
}
PH_VECTORISED(shift_all, (const int32_t *x, int32_t count, int32_t shift, int32_t *out),
              (x, count, shift, out))

void ph_block_shift(ph_isa isa, const int32_t *x, int32_t count, int32_t shift, int32_t *out)
{
    shift_all(isa, x, count, shift, out);
}
