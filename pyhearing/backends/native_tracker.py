"""The tracker in C."""

import numpy as np

from pyhearing.backends.native import constant, ffi, lib, pointer, start
from pyhearing.backends.native_layers import model_pointer
from pyhearing.model import Model


class Core:
    def __init__(self, method: str, model: Model | None, spacing_um: int) -> None:
        config = ffi.new(
            "ph_tracker_config *", (constant(f"ph_tracker_{method}"), model_pointer(model), spacing_um)
        )
        self._tracker, memory = start("ph_tracker", config)
        self._kept_alive = memory, model
        self.delay: int = lib.ph_tracker_delay(self._tracker)

    def process(self, block: np.ndarray, log: np.ndarray) -> int:
        """Feed int16 or int32 `(frames, 2)`. Writes a row of `log` for each estimate, and counts them."""
        feed = lib.ph_tracker_log_s16 if block.dtype == np.int16 else lib.ph_tracker_log_s32
        return feed(self._tracker, pointer(block), len(block), ffi.from_buffer("ph_direction[]", log))
