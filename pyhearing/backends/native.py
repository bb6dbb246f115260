"""The only module that touches cffi. Calls through `lib` release the GIL."""

import functools
from typing import Any

import numpy as np
from _pyhearing_core import ffi, lib

from pyhearing.errors import InputError

__all__ = ["BEST_ISA", "check", "constant", "ffi", "lib", "pointer", "start"]

BEST_ISA: int = lib.ph_isa_detect()

_ARRAY_TYPES = {
    np.dtype(name): ffi.typeof(f"{name}_t[]")
    for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64")
}
_CAUSES = {
    lib.PH_ERROR_NULL: "a required pointer is null",
    lib.PH_ERROR_SIZE: "its memory is too short",
    lib.PH_ERROR_ALIGNMENT: "its memory is misaligned",
    lib.PH_ERROR_SETTING: "a setting is out of range",
    lib.PH_ERROR_MODEL: "the model does not suit it",
}


def pointer(array: np.ndarray) -> Any:
    """A C view of a contiguous integer array, with no copy. It keeps the array alive."""
    return ffi.from_buffer(_ARRAY_TYPES[array.dtype], array)


def check(status: int) -> None:
    """Raise for a `ph_status` other than PH_OK."""
    if status != lib.PH_OK:
        raise InputError(f"the core refused to start: {_CAUSES[status]}")


@functools.cache
def constant(name: str) -> Any:
    """A lasting pointer to a copy of one of the core's constant structs, for which cffi gives no address."""
    value = getattr(lib, name.replace("-", "_"))
    return ffi.new(ffi.getctype(ffi.typeof(value), "*"), value)


def start(processor: str, config: Any, size: int | None = None) -> tuple[Any, np.ndarray]:
    """Calls `<processor>_init`. Returns the handle, and the memory that it needs to be kept."""
    size = size or getattr(lib, f"{processor}_size")(config)
    memory, handle = np.empty(-(-size // 8), np.int64), ffi.new(f"{processor} **")
    check(getattr(lib, f"{processor}_init")(pointer(memory), size, config, handle))
    return handle[0], memory
