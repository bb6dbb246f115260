"""Twin of `correlation.c`."""

import numpy as np

from pyhearing.constants import PH_COEFFICIENT_BITS
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import exp2, scale64


@kernel
def correlate(x: np.ndarray, y: np.ndarray, sums: np.ndarray) -> None:
    for lag in range(len(sums)):
        later = y[lag:]
        total = 0
        for n in range(len(x)):
            total += x[n] * later[n]
        sums[lag] = total


@kernel
def coefficient(total: int, log2_norm_q16: int) -> int:
    mantissa = scale64(total, PH_COEFFICIENT_BITS - (log2_norm_q16 >> 16))
    return mantissa * exp2((30 << 16) - (log2_norm_q16 & 0xFFFF)) >> 30
