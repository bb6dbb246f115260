"""Numba compiles a kernel again for each literal argument. Passed through `int64`, one is an ordinary int."""

from collections.abc import Callable
from typing import cast

import numba

int64 = cast(Callable[[int], int], numba.int64)
