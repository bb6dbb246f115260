"""Twin of `method.h`: the steering record, and the call through a method's descriptor."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

STEERING = np.dtype(
    [(name, np.int32) for name in ("look_cdeg", "confidence_q15", "speech", "floor_q15", "recovered")]
)

# The state's type stands in for C's function pointer: Numba cannot cache a kernel that is passed a kernel.
_kernels: dict[tuple[str, Any], Callable[..., int]] = {}


def register(state: Any, module: Any) -> None:
    """Make `enhance` and `adapted` call those of `module` for states of this type."""
    for name in ("enhance", "adapted"):
        if hasattr(module, name):
            _kernels[name, numba.typeof(state)] = getattr(module, name)


def enhance(state: Any, spectra: Any, exponent: Any, steering: Any, out: Any) -> int:
    raise TypeError("only a kernel can call this")


def adapted(state: Any) -> int:
    raise TypeError("only a kernel can call this")


@overload(enhance)
def _enhance(state: Any, spectra: Any, exponent: Any, steering: Any, out: Any) -> Callable[..., int]:
    chosen = _kernels["enhance", state]

    def call(state: Any, spectra: Any, exponent: Any, steering: Any, out: Any) -> int:
        return chosen(state, spectra, exponent, steering, out)

    return call


@overload(adapted)
def _adapted(state: Any) -> Callable[..., int]:
    chosen = _kernels.get(("adapted", state))

    def call(state: Any) -> int:
        return 0 if chosen is None else chosen(state)

    return call
