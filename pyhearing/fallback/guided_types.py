"""Twin of `guided_types.h`, `guided_lanes.h` and `guided_bins.h`.

A spectrum is `(2, bins)`: real parts, then imaginary.
"""

import numpy as np

from pyhearing.constants import (
    PH_GUIDED_BIN_BITS,
    PH_GUIDED_BINS,
    PH_GUIDED_LOG_BEND_Q16,
    PH_GUIDED_WEIGHT_BITS,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length

# The members of `ph_guided_signals`. The post-filter mixes the first three.
FILTERED, FIRST, BLOCKED, DIFFERENCE, SECOND = range(5)
# Lags for `product_sum`. They are not literals, for each of which Numba would compile a copy.
SAME_BIN, NEXT_BIN = np.array([0, 1])
_SHIFT = 32 - PH_GUIDED_WEIGHT_BITS
_SUM_LIMIT = 1 << (PH_GUIDED_BIN_BITS - 1 - _SHIFT)


def new_spectra(count: int) -> np.ndarray:
    return np.zeros((count, 2, PH_GUIDED_BINS), np.int64)


@kernel
def mul_re(a: int, b: int, c: int, d: int) -> int:
    return (a * c >> 32) - (b * d >> 32)


@kernel
def mul_im(a: int, b: int, c: int, d: int) -> int:
    return (a * d >> 32) + (b * c >> 32)


@kernel
def to_bin(total: int) -> int:
    return min(max(total, -_SUM_LIMIT), _SUM_LIMIT - 1) << _SHIFT


@kernel
def band_shift(powers: int) -> int:
    return bit_length(powers >> 31 | 1)


@kernel
def rough_level_q16(x: int) -> int:
    bits = bit_length(x | 1)
    return (bits - 2) * 65536 + ((x | 1) << (32 - bits) >> 15)


@kernel
def level_q16(x: int) -> int:
    rough = rough_level_q16(x)
    t = rough & 0xFFFF
    return rough + ((t * (65536 - t) >> 16) * PH_GUIDED_LOG_BEND_Q16 >> 16)


@kernel
def size_of(level: int) -> int:
    t = level & 0xFFFF
    return (65536 + t - ((t * (65536 - t) >> 16) * PH_GUIDED_LOG_BEND_Q16 >> 16)) >> (16 - (level >> 16))


@kernel
def quotient(dividend: int, divisor: int) -> int:
    """C's division, which rounds towards zero, by a positive number."""
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)


@kernel
def product_sum(a: np.ndarray, b: np.ndarray, low: int, high: int, lag: int) -> tuple[int, int]:
    """The sum of a[k] * conj(b[k - lag]) over a band."""
    re = im = 0
    for k in range(max(low, lag), high):
        re += a[0, k] * b[0, k - lag] + a[1, k] * b[1, k - lag]
        im += a[1, k] * b[0, k - lag] - a[0, k] * b[1, k - lag]
    return re, im
