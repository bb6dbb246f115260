"""Twin of `gcc.c`."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_GCC_FFT, PH_GCC_POINTS, PH_GCC_REACH, PH_GCC_TAPS, PH_TRACKER_HOP
from pyhearing.fallback import fft, kernel
from pyhearing.fallback.arith import bit_length, log2_q16, rsqrt_q28, scale64
from pyhearing.fallback.block import block_bits
from pyhearing.fallback.correlation import coefficient, correlate

_TAPS_BEFORE = PH_GCC_TAPS // 2 - 1


class Gcc(NamedTuple):
    """`ph_gcc`, and then `ph_phat`."""

    reach: int
    first: np.ndarray
    weights: np.ndarray
    exponents: np.ndarray
    samples: np.ndarray
    sums: np.ndarray
    lags: np.ndarray
    points: np.ndarray
    twiddles: np.ndarray
    spectra: np.ndarray  # both channels, then scratch


def _lagrange_weight(tap: int, fraction_q16: int) -> int:
    product, divisor = 1 << c.PH_GCC_WEIGHT_BITS, 1
    for other in range(PH_GCC_TAPS):
        if other != tap:
            product = product * (fraction_q16 + (_TAPS_BEFORE - other << 16)) >> 16
            divisor *= tap - other
    return int(product / divisor)


def create(spacing_um: int) -> Gcc:
    stride_q16 = (spacing_um << 16) // c.PH_GCC_WHOLE_LAG_SPACING_UM
    lags_q16 = [(point - PH_GCC_POINTS // 2) * stride_q16 for point in range(PH_GCC_POINTS)]
    return Gcc(
        (lags_q16[-1] >> 16) + (PH_GCC_TAPS // 2 if stride_q16 & 0xFFFF else 0),
        np.array([PH_GCC_REACH + (lag >> 16) - _TAPS_BEFORE for lag in lags_q16]),
        np.array([[_lagrange_weight(tap, lag & 0xFFFF) for tap in range(PH_GCC_TAPS)] for lag in lags_q16]),
        np.zeros(2, np.int64),
        np.zeros((2, PH_TRACKER_HOP + 2 * PH_GCC_REACH), np.int16),
        np.zeros(2 * PH_GCC_REACH + 1, np.int64),
        np.zeros(2 * PH_GCC_REACH + 1, np.int64),
        np.zeros(PH_GCC_POINTS, np.int64),
        fft.new_twiddles(PH_GCC_FFT),
        np.zeros((3, PH_GCC_FFT + 2), np.int32),
    )


@kernel
def load(gcc: Gcc, hop: np.ndarray) -> None:
    """`hop` is `(2, PH_TRACKER_HOP)`."""
    for channel in range(2):
        x, out = hop[channel], gcc.samples[channel, PH_GCC_REACH:]
        bits = total = 0
        for n in range(PH_TRACKER_HOP):
            bits |= abs(x[n] - x[0])
        gcc.exponents[channel] = exponent = bit_length(bits) - c.PH_GCC_SAMPLE_BITS
        for n in range(PH_TRACKER_HOP):
            out[n] = scale64(x[n] - x[0], -exponent)
            total += out[n]
        mean = (total * ((1 << 30) // PH_TRACKER_HOP) + (1 << 29)) >> 30
        for n in range(PH_TRACKER_HOP):
            out[n] -= mean


@kernel
def _interpolate(gcc: Gcc) -> None:
    for point in range(PH_GCC_POINTS):
        total = 0
        for tap in range(PH_GCC_TAPS):
            total += gcc.lags[gcc.first[point] + tap] * gcc.weights[point, tap]
        gcc.points[point] = total >> c.PH_GCC_WEIGHT_BITS


@kernel
def plain(gcc: Gcc) -> None:
    logs_q16, end = 0, PH_GCC_REACH + PH_TRACKER_HOP
    for channel in range(2):
        x = gcc.samples[channel, PH_GCC_REACH:end]
        correlate(x, x, gcc.sums[:1])
        logs_q16 += log2_q16(gcc.sums[0])
    lowest, beyond = PH_GCC_REACH - gcc.reach, PH_GCC_REACH + gcc.reach + 1
    correlate(gcc.samples[0, PH_GCC_REACH:end], gcc.samples[1, lowest:], gcc.sums[lowest:beyond])
    for lag in range(lowest, beyond):
        gcc.lags[lag] = coefficient(gcc.sums[lag], logs_q16 >> 1)
    _interpolate(gcc)


@kernel
def phat(gcc: Gcc) -> None:
    """Every part of the phase transform."""
    a, b, scratch = gcc.spectra[0], gcc.spectra[1], gcc.spectra[2]
    for channel in range(2):
        data, x = gcc.spectra[channel], gcc.samples[channel, PH_GCC_REACH:]
        for n in range(PH_GCC_FFT):
            data[n] = x[n] * (n + 1) * (PH_TRACKER_HOP - n) >> 2 if n < PH_TRACKER_HOP else 0
        fft.forward(gcc.twiddles, data, scratch)
    empty_shift = 28 + c.PH_GCC_EMPTY_BITS - block_bits(a[:PH_GCC_FFT]) - block_bits(b[:PH_GCC_FFT])
    for n in range(0, PH_GCC_FFT + 2, 2):
        re, im = a[n] * b[n] + a[n + 1] * b[n + 1], a[n] * b[n + 1] - a[n + 1] * b[n]
        shift = 28 - bit_length((re ^ re >> 63) | (im ^ im >> 63))
        if shift > empty_shift:
            a[n] = a[n + 1] = 0
            continue
        re, im = scale64(re, shift), scale64(im, shift)
        square_q28 = (re * re + im * im) >> 28
        is_long = square_q28 >= 1 << 28
        inverse = rsqrt_q28(max(square_q28 if is_long else 4 * square_q28, 1 << 28))
        a[n], a[n + 1] = re * inverse >> (29 + is_long), im * inverse >> (29 + is_long)
    fft.inverse(gcc.twiddles, a, scratch)
    for lag in range(-PH_GCC_REACH, PH_GCC_REACH + 1):
        gcc.lags[PH_GCC_REACH + lag] = a[lag & (PH_GCC_FFT - 1)]
    _interpolate(gcc)
