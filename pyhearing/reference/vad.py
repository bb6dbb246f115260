"""Speech is a level well above the lowest of the recent past (minimum statistics, after Martin, 2001)."""

import numpy as np

from pyhearing import constants as c


def levels(hops: np.ndarray) -> np.ndarray:
    """log2 of the energy above the rumble, for hops along the last axis. None may be silent."""
    return np.log2(np.square(hops[..., c.PH_VAD_SPAN :] - hops[..., : -c.PH_VAD_SPAN]).sum(-1))


def speech(levels: np.ndarray) -> np.ndarray:
    smooth, is_loud = [levels[0]], []
    for hop, level in enumerate(levels):
        smooth.append((smooth[-1] + level) / 2)
        oldest = max(hop // c.PH_VAD_BLOCK_HOPS - c.PH_VAD_BLOCKS + 1, 0) * c.PH_VAD_BLOCK_HOPS
        is_loud.append(smooth[-1] > min(smooth[1 + oldest :]) + c.PH_VAD_MARGIN_Q16 / 2**16)
    return np.convolve(is_loud, np.ones(c.PH_VAD_HANGOVER_HOPS + 1))[: len(levels)] > 0
