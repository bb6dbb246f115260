#include "gcc.h"

#include "arith.h"

#define TAPS_BEFORE (PH_GCC_TAPS / 2 - 1)

/* Lagrange's weight: being flat at 0 Hz, it keeps the small differences that a close pair gives.
 * The distances multiply to 5040 at most, so nothing passes 2^56. */
static int32_t lagrange_weight(int32_t tap, int32_t fraction_q16)
{
    int64_t product = 1 << PH_GCC_WEIGHT_BITS;
    int32_t divisor = 1;
    for (int32_t other = 0; other < PH_GCC_TAPS; other++)
        if (other != tap) {
            product = product * (fraction_q16 + (TAPS_BEFORE - other) * 65536) >> 16;
            divisor *= tap - other;
        }
    return ph_narrow(product / divisor);
}

void ph_gcc_init(ph_gcc *gcc, ph_isa isa, int32_t spacing_um)
{
    const int32_t stride_q16 = ph_narrow(ph_wide(spacing_um, 65536) / PH_GCC_WHOLE_LAG_SPACING_UM);
    gcc->isa = isa;
    gcc->reach = (PH_GCC_POINTS / 2 * stride_q16 >> 16) + (stride_q16 & 0xFFFF ? PH_GCC_TAPS / 2 : 0);
    for (int32_t point = 0; point < PH_GCC_POINTS; point++) {
        const int32_t lag_q16 = (point - PH_GCC_POINTS / 2) * stride_q16;
        gcc->first[point] = PH_GCC_REACH + (lag_q16 >> 16) - TAPS_BEFORE;
        for (int32_t tap = 0; tap < PH_GCC_TAPS; tap++)
            gcc->weights[point][tap] = lagrange_weight(tap, lag_q16 & 0xFFFF);
    }
}

/* Taking off the first sample before scaling keeps any offset from costing bits. Differences of samples fit
 * int32. They are scaled to 14 bits, so that they fit int16 without their mean. */
static int32_t load_channel(const int32_t *x, int16_t *out)
{
    uint32_t bits = 0;
    for (int32_t n = 0; n < PH_TRACKER_HOP; n++)
        bits |= (uint32_t)ph_abs(x[n] - x[0]);
    const int32_t exponent = ph_bit_length(bits) - PH_GCC_SAMPLE_BITS;
    const int32_t up = ph_max(-exponent, 0), down = ph_max(exponent, 0);
    int32_t sum = 0;
    for (int32_t n = 0; n < PH_TRACKER_HOP; n++) {
        out[n] = (int16_t)(ph_shl(x[n] - x[0], up) >> down);
        sum += out[n];
    }
    const int32_t mean = ph_mul_round(sum, (1 << 30) / PH_TRACKER_HOP, 30);
    for (int32_t n = 0; n < PH_TRACKER_HOP; n++)
        out[n] = (int16_t)(out[n] - mean);
    return exponent;
}

void ph_gcc_load(ph_gcc *gcc, const int32_t *hop)
{
    for (int32_t channel = 0; channel < 2; channel++)
        gcc->exponents[channel] =
            load_channel(hop + channel * PH_TRACKER_HOP, gcc->samples[channel] + PH_GCC_REACH);
}

/* The sizes of a point's weights add up to under 1.5, so it stays under 2^29. */
static void interpolate(ph_gcc *gcc)
{
    for (int32_t point = 0; point < PH_GCC_POINTS; point++) {
        int64_t sum = 0;
        for (int32_t tap = 0; tap < PH_GCC_TAPS; tap++)
            sum += ph_wide(gcc->lags[gcc->first[point] + tap], gcc->weights[point][tap]);
        gcc->points[point] = ph_take(sum, PH_GCC_WEIGHT_BITS);
    }
}

void ph_gcc_plain(ph_gcc *gcc)
{
    const int16_t *first = gcc->samples[0] + PH_GCC_REACH, *second = gcc->samples[1] + PH_GCC_REACH;
    const int32_t lowest = PH_GCC_REACH - gcc->reach, count = 2 * gcc->reach + 1;
    int64_t energies[2];
    ph_correlate(gcc->isa, first, first, PH_TRACKER_HOP, 1, &energies[0]);
    ph_correlate(gcc->isa, second, second, PH_TRACKER_HOP, 1, &energies[1]);
    ph_correlate(gcc->isa, first, second - gcc->reach, PH_TRACKER_HOP, count, gcc->sums + lowest);
    const int32_t log2_norm_q16 = (ph_log2_q16(energies[0]) + ph_log2_q16(energies[1])) >> 1;
    for (int32_t lag = lowest; lag < lowest + count; lag++)
        gcc->lags[lag] = ph_coefficient(gcc->sums[lag], log2_norm_q16);
    interpolate(gcc);
}

void ph_phat_init(ph_phat *phat, ph_isa isa) { ph_fft_init(&phat->fft, phat->twiddles, isa, PH_GCC_FFT); }

/* A parabola tapers the hop: whitening would make a peak at lag 0 of its cut ends. It is under 2^15. */
void ph_phat_spectrum(ph_phat *phat, const ph_gcc *gcc, int32_t channel)
{
    int32_t *data = phat->spectra[channel];
    for (int32_t n = 0; n < PH_TRACKER_HOP; n++)
        data[n] = gcc->samples[channel][PH_GCC_REACH + n] * (n + 1) * (PH_TRACKER_HOP - n) >> 2;
    for (int32_t n = PH_TRACKER_HOP; n < PH_GCC_FFT; n++)
        data[n] = 0;
    ph_fft_forward(&phat->fft, data, phat->scratch);
}

static int32_t spectrum_bits(const ph_phat *phat, int32_t channel)
{
    return ph_block_bits(phat->fft.isa, phat->spectra[channel], PH_GCC_FFT);
}

/* Bins are under 2^29. Each product is brought to 2^27..2^28 and then to a length of 2^27, which the inverse
 * transform doubles. */
void ph_phat_whiten(ph_phat *phat)
{
    int32_t *a = phat->spectra[0];
    const int32_t *b = phat->spectra[1];
    const int32_t empty_shift = 28 + PH_GCC_EMPTY_BITS - spectrum_bits(phat, 0) - spectrum_bits(phat, 1);
    for (int32_t n = 0; n < PH_GCC_FFT + 2; n += 2) {
        const int64_t wide_re = ph_wide(a[n], b[n]) + ph_wide(a[n + 1], b[n + 1]);
        const int64_t wide_im = ph_wide(a[n], b[n + 1]) - ph_wide(a[n + 1], b[n]);
        const int32_t shift = 28 - ph_bit_length64((wide_re ^ wide_re >> 63) | (wide_im ^ wide_im >> 63));
        if (shift > empty_shift) {
            a[n] = a[n + 1] = 0;
            continue;
        }
        const int32_t re = ph_scale64(wide_re, shift), im = ph_scale64(wide_im, shift);
        const int32_t square_q28 = ph_take(ph_wide(re, re) + ph_wide(im, im), 28);
        const int32_t is_long = square_q28 >= 1 << 28;
        const int32_t inverse = ph_rsqrt_q28(ph_max(is_long ? square_q28 : 4 * square_q28, 1 << 28));
        a[n] = ph_mul(re, inverse, 29 + is_long);
        a[n + 1] = ph_mul(im, inverse, 29 + is_long);
    }
}

void ph_phat_points(ph_phat *phat, ph_gcc *gcc)
{
    ph_fft_inverse(&phat->fft, phat->spectra[0], phat->scratch);
    for (int32_t lag = -PH_GCC_REACH; lag <= PH_GCC_REACH; lag++)
        gcc->lags[PH_GCC_REACH + lag] = phat->spectra[0][lag & (PH_GCC_FFT - 1)];
    interpolate(gcc);
}
