"""The tracker in C."""

from typing import Any

import numpy as np

from pyhearing.backends.native import check, ffi, lib, pointer
from pyhearing.backends.native_layers import NativeModel
from pyhearing.model import Model


def tracker_config(method: str, model: Model | None, spacing_um: int) -> tuple[Any, object]:
    """A `ph_tracker_config *`, and an object that must outlive the tracker."""
    native_model = None if model is None else NativeModel(model)
    # cffi gives no address for a constant, so this points to a copy.
    descriptor = ffi.new("ph_tracker_method *", getattr(lib, f"ph_tracker_{method}"))
    fields = descriptor, ffi.NULL if native_model is None else native_model.pointer, spacing_um
    return ffi.new("ph_tracker_config *", fields), (descriptor, native_model)


class Core:
    def __init__(self, method: str, model: Model | None, spacing_um: int) -> None:
        config, self._kept = tracker_config(method, model, spacing_um)
        self._memory = np.empty(lib.ph_tracker_size(config) // 8, np.int64)
        handle = ffi.new("ph_tracker **")
        check(lib.ph_tracker_init(pointer(self._memory), self._memory.nbytes, config, handle))
        self._tracker = handle[0]
        self.delay: int = lib.ph_tracker_delay(self._tracker)

    def process(self, block: np.ndarray, log: np.ndarray) -> int:
        """Feed int16 or int32 `(frames, 2)`. Writes a row of `log` for each estimate, and counts them."""
        feed = lib.ph_tracker_log_s16 if block.dtype == np.int16 else lib.ph_tracker_log_s32
        return feed(self._tracker, pointer(block), len(block), ffi.from_buffer("ph_direction[]", log))
