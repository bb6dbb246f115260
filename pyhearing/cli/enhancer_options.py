"""The options of `Enhancer`, for every command that runs one."""

import argparse
from pathlib import Path
from typing import Any

from pyhearing.cli.fitting_options import add_fitting_options, fitting_from
from pyhearing.cli.options import add_backend_option, add_model_option, add_pair_options
from pyhearing.enhancer import DEFAULT_ATTENUATION_DB, DEFAULT_METHOD, METHODS, Look
from pyhearing.tracking import DEFAULT_TRACKER, TRACKERS

_PASSED_ON = (
    "method",
    "look",
    "spacing",
    "backend",
    "tracker",
    "max_attenuation_db",
    "model",
    "tracker_model",
)


def _look(text: str) -> Look:
    try:
        return "auto" if text.lower() == "auto" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected auto or an angle in degrees, not {text!r}") from None


def add_enhancer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD, help="(default: %(default)s)")
    parser.add_argument(
        "--look",
        type=_look,
        default="auto",
        metavar="auto|DEG",
        help="the talker's angle, 0 to 180 from the first microphone's side (default: the dominant talker)",
    )
    add_pair_options(parser)
    parser.add_argument(
        "--max-attenuation-db",
        type=float,
        default=DEFAULT_ATTENUATION_DB,
        metavar="X",
        help="the most that any sound loses (default: %(default)g)",
    )
    parser.add_argument("--tracker", choices=TRACKERS, default=DEFAULT_TRACKER, help="(default: %(default)s)")
    add_model_option(parser)
    parser.add_argument("--tracker-model", type=Path, metavar="FILE", help="the same for the tracker")
    add_backend_option(parser)
    add_fitting_options(parser)


def enhancer_options(options: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `Enhancer`."""
    return {name: getattr(options, name) for name in _PASSED_ON} | {"audiogram": fitting_from(options)}
