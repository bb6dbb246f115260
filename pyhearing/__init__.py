"""The spatial front end of a hearing aid: find who is talking and lift that voice out of noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyhearing.errors import InputError

if TYPE_CHECKING:
    from pyhearing.enhancer import Enhancer
    from pyhearing.enhancing import enhance, enhance_file
    from pyhearing.fitting import Fitting
    from pyhearing.link import simulate, simulate_file
    from pyhearing.locating import Locator, locate, locate_file
    from pyhearing.tracking import Tracker, track, track_file

__all__ = [
    "Enhancer",
    "Fitting",
    "InputError",
    "Locator",
    "Tracker",
    "enhance",
    "enhance_file",
    "locate",
    "locate_file",
    "simulate",
    "simulate_file",
    "track",
    "track_file",
]

# Imported on first use, so that the command line starts without NumPy.
_MODULES = {
    **dict.fromkeys(("enhance", "enhance_file"), "enhancing"),
    **dict.fromkeys(("Locator", "locate", "locate_file"), "locating"),
    **dict.fromkeys(("simulate", "simulate_file"), "link"),
    **dict.fromkeys(("Tracker", "track", "track_file"), "tracking"),
    "Enhancer": "enhancer",
    "Fitting": "fitting",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pyhearing' has no attribute {name!r}")
    return getattr(import_module(f"pyhearing.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
