"""Twin of `vad.c`. Its state is an array laid out as `ph_vad`."""

import numpy as np

from pyhearing.constants import (
    PH_TRACKER_HOP,
    PH_VAD_BLOCK_HOPS,
    PH_VAD_BLOCKS,
    PH_VAD_HANGOVER_HOPS,
    PH_VAD_MARGIN_Q16,
    PH_VAD_SILENCE,
    PH_VAD_SPAN,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import log2_q16

_STARTED, _SMOOTH, _PLACE, _LOWEST = range(4)
_HANGOVER = _LOWEST + PH_VAD_BLOCKS


def create() -> np.ndarray:
    return np.zeros(_HANGOVER + 1, np.int64)


@kernel
def level(samples: np.ndarray, exponent: int) -> int:
    energy = 0
    for n in range(PH_VAD_SPAN, PH_TRACKER_HOP):
        change = samples[n] - samples[n - PH_VAD_SPAN]
        energy += change * change
    return log2_q16(energy) + (exponent << 17) if energy else PH_VAD_SILENCE


@kernel
def update(vad: np.ndarray, level_q16: int) -> bool:
    if level_q16 == PH_VAD_SILENCE:
        vad[_HANGOVER] = 0
        return False
    if not vad[_STARTED]:
        vad[_STARTED], vad[_SMOOTH] = 1, level_q16
        for block in range(_LOWEST, _HANGOVER):
            vad[block] = level_q16
    vad[_SMOOTH] += (level_q16 - vad[_SMOOTH]) >> 1
    smooth_q16 = floor_q16 = vad[_SMOOTH]
    block = _LOWEST + vad[_PLACE] // PH_VAD_BLOCK_HOPS
    vad[block] = min(vad[block], smooth_q16) if vad[_PLACE] % PH_VAD_BLOCK_HOPS else smooth_q16
    vad[_PLACE] = (vad[_PLACE] + 1) % (PH_VAD_BLOCKS * PH_VAD_BLOCK_HOPS)
    for block in range(_LOWEST, _HANGOVER):
        floor_q16 = min(floor_q16, vad[block])
    is_loud = smooth_q16 > floor_q16 + PH_VAD_MARGIN_Q16
    vad[_HANGOVER] = PH_VAD_HANGOVER_HOPS + 1 if is_loud else max(vad[_HANGOVER] - 1, 0)
    return vad[_HANGOVER] > 0
