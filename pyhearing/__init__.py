"""The spatial front end of a hearing aid: find who is talking and lift that voice out of noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyhearing.errors import InputError

if TYPE_CHECKING:
    from pyhearing.enhancer import Enhancer
    from pyhearing.enhancing import enhance, enhance_file
    from pyhearing.fitting import Fitting
    from pyhearing.link import simulate
    from pyhearing.locating import locate
    from pyhearing.tracking import track

__all__ = ["Enhancer", "Fitting", "InputError", "enhance", "enhance_file", "locate", "simulate", "track"]

# Imported on first use, so that the command line starts without NumPy.
_MODULES = {
    "Enhancer": "enhancer",
    "Fitting": "fitting",
    "enhance": "enhancing",
    "enhance_file": "enhancing",
    "locate": "locating",
    "simulate": "link",
    "track": "tracking",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pyhearing' has no attribute {name!r}")
    return getattr(import_module(f"pyhearing.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
