"""Twin of `guided_guard.c`."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BINS, PH_GUIDED_GUARD_MEMORY_BITS, PH_GUIDED_SIZE
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, cos_q30, sin_q30

_OUT_SHIFT = 30 - (c.PH_GUIDED_OUT_EXPONENT - c.PH_GUIDED_EXPONENT)
_GUARD = np.dtype(
    [
        *((name, np.int64) for name in ("power", "shared", "extra_q15")),
        ("turns_q22", np.int64, (PH_GUIDED_BINS, 2)),
    ]
)


def create() -> Any:
    guard = np.zeros(1, _GUARD)[0]
    phases = [
        k * (PH_GUIDED_SIZE - c.PH_GUIDED_HOP) * (2**32 // PH_GUIDED_SIZE) for k in range(PH_GUIDED_BINS)
    ]
    guard["turns_q22"] = [(cos_q30(phase) >> 8, sin_q30(phase) >> 8) for phase in phases]
    return guard


@kernel
def listen(guard: Any, first: np.ndarray, out: np.ndarray, floor_q15: int) -> None:
    x_re = x_im = y_re = y_im = 0
    for k in range(PH_GUIDED_BINS):
        cosine, sine = guard.turns_q22[k, 0], guard.turns_q22[k, 1]
        x_re += first[0, k] * cosine - first[1, k] * sine
        x_im += first[0, k] * sine + first[1, k] * cosine
        y_re += out[2 * k] * cosine - out[2 * k + 1] * sine
        y_im += out[2 * k] * sine + out[2 * k + 1] * cosine
    power = shared = 0
    for x, y in ((x_re >> 30, y_re >> _OUT_SHIFT), (x_im >> 30, y_im >> _OUT_SHIFT)):
        power += x * x
        shared += (y - (x * guard.extra_q15 >> 15)) * x
    guard.power += (power - guard.power) >> PH_GUIDED_GUARD_MEMORY_BITS
    guard.shared += (shared - guard.shared) >> PH_GUIDED_GUARD_MEMORY_BITS

    shift = max(bit_length(guard.power) - 15, 0)
    divisor = guard.power >> shift
    kept = min(max(guard.shared >> shift, 0), divisor)
    aim_q15 = floor_q15 + (min(floor_q15, 32767 - floor_q15) >> c.PH_GUIDED_GUARD_MARGIN_BITS)
    guard.extra_q15 = max(aim_q15 - (kept << 15) // divisor, 0) if divisor else 0
