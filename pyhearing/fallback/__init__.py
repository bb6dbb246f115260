"""The core in Numba, bit for bit: one module for each C stage, under the same name.

Scalars are 64-bit here, so a kernel equals its C twin wherever the C does not overflow, which the checked
build verifies. State is a NumPy record that mirrors the C struct.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use, keep the machine code on disk, and run it without the GIL."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
