"""Twin of `limiter.c`. The state is an int32 array: the ceiling, then the gain."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import clamp, exp2, log2_q16, shr_round
from pyhearing.fallback.literals import int64

_UNITY_Q30 = 1 << 30


def create(ceiling: int) -> np.ndarray:
    int16_step = 1 << (c.PH_SAMPLE_BITS - 15)
    ceiling = min(max(ceiling, c.PH_MIN_CEILING), c.PH_CEILING)
    return np.array([ceiling // int16_step * int16_step, _UNITY_Q30], np.int32)


@kernel
def _magnitude(sample: int) -> int:
    return sample ^ (sample >> 31)


@kernel
def _limit_piece(limiter: np.ndarray, samples: np.ndarray) -> None:
    ceiling, start, count = int64(limiter[0]), int64(limiter[1]), len(samples)
    peak = 0
    for n in range(count):
        peak = max(peak, _magnitude(samples[n]))
    if start == _UNITY_Q30 and peak < ceiling:
        return

    allowed = exp2(min(log2_q16(ceiling) - log2_q16(peak), 0) + (30 << 16))
    end = min(allowed, start + (start >> c.PH_LIMITER_RELEASE_SHIFT))
    ramp = 1
    while ramp < count and (end >= start or _magnitude(samples[ramp - 1]) * start >> 30 <= ceiling):
        ramp += 1
    step = abs(end - start) // ramp * (-1 if end < start else 1)
    for n in range(count):
        gain = end - step * max(ramp - 1 - n, 0)
        samples[n] = clamp(shr_round(samples[n] * gain, 30), -ceiling, ceiling)
    limiter[1] = end


@kernel
def process(limiter: np.ndarray, samples: np.ndarray) -> None:
    for done in range(0, len(samples), c.PH_LIMITER_PIECE):
        _limit_piece(limiter, samples[done : done + c.PH_LIMITER_PIECE])
