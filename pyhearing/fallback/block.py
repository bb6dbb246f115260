"""Twin of `block.c`."""

import numpy as np

from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length


@kernel
def block_bits(x: np.ndarray) -> int:
    bits = 0
    for n in range(len(x)):
        bits |= x[n] ^ (x[n] >> 31)
    return bit_length(bits)


@kernel
def block_shift(x: np.ndarray, shift: int, out: np.ndarray) -> None:
    up, down = max(shift, 0), max(-shift, 0)
    for n in range(len(x)):
        out[n] = x[n] << up >> down
