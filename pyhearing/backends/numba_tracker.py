"""The tracker in Numba."""

import numpy as np

from pyhearing.fallback import tracker
from pyhearing.model import Model
from pyhearing.samples import widen


class Core:
    def __init__(self, method: str, model: Model | None, spacing_um: int) -> None:
        self._state = tracker.create(method, model, spacing_um)
        self.delay = self._state.delay

    def process(self, block: np.ndarray, log: np.ndarray) -> int:
        """Feed int16 or int32 `(frames, 2)`. Writes a row of `log` for each estimate, and counts them."""
        return tracker.log(self._state, widen(block).ravel(), True, log.ravel())
