"""The output limiter: a gain that falls in time for each peak and recovers slowly."""

import numpy as np

from pyhearing.constants import PH_LIMITER_PIECE, PH_LIMITER_RELEASE_SHIFT


def limit(samples: np.ndarray, ceiling: float) -> np.ndarray:
    """`samples` (frames,) with no magnitude above `ceiling`."""
    output, gain = samples.astype(float), 1.0
    for start in range(0, len(samples), PH_LIMITER_PIECE):
        piece = output[start : start + PH_LIMITER_PIECE]
        end = min(ceiling / max(np.abs(piece).max(), ceiling), gain * (1 + 2.0**-PH_LIMITER_RELEASE_SHIFT))
        ramp = int(np.argmax(np.abs(piece) * gain > ceiling)) + 1 if end < gain else len(piece)
        piece *= np.interp(np.arange(len(piece)), [-1, ramp - 1], [gain, end])
        gain = end
    return output
