"""The two ways to run the core, which give the same bits: C through cffi, and Numba."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pyhearing.errors import InputError

BACKENDS = ("c", "numba")


def choose_backend(name: str | None) -> str:
    """The backend to use: `name` if it is available, and for None, C where it is built."""
    c_is_built = find_spec("_pyhearing_core") is not None
    if name is None:
        return "c" if c_is_built else "numba"
    if name not in BACKENDS:
        raise InputError(f"unknown backend {name!r}: choose c or numba")
    if name == "c" and not c_is_built:
        raise InputError("the C core is not built: reinstall with a C compiler, or use the numba backend")
    return name


def backend_module(backend: str, processor: str) -> Any:
    """`native_<processor>` or `numba_<processor>`, imported only now."""
    return import_module(f"pyhearing.backends.{'native' if backend == 'c' else 'numba'}_{processor}")
