"""The options that describe a fitting, for every command that takes an audiogram."""

import argparse
from pathlib import Path

from pyhearing.errors import InputError
from pyhearing.fitting import Fitting
from pyhearing.fitting.rules import RULES

_NUMBERS = {
    "max_gain_db": "the most gain at any frequency",
    "ceiling_db_spl": "the highest sound pressure at the ear",
    "input_db_spl": "input calibration: the level that gives an RMS of 0 dBFS",
    "output_db_spl": "output calibration: the level that an RMS of 0 dBFS gives",
    "attack_ms": "how fast the gain falls",
    "release_ms": "how fast the gain recovers",
}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_fitting_options(parser: argparse.ArgumentParser, audiogram_flag: str = "--audiogram") -> None:
    group = parser.add_argument_group("fitting")
    group.add_argument(
        audiogram_flag, type=Path, metavar="FILE", help="CSV of frequency, left, right (Hz, dB HL)"
    )
    group.add_argument(
        "--rule", type=str.lower, choices=RULES, help="fig6 compresses (default); nal-r is linear"
    )
    for name, meaning in _NUMBERS.items():
        group.add_argument(
            _flag(name), type=float, metavar="X", help=f"{meaning} (default: {getattr(Fitting, name):g})"
        )


def fitting_from(options: argparse.Namespace) -> Fitting | None:
    settings = {name: value for name in ("rule", *_NUMBERS) if (value := getattr(options, name)) is not None}
    if options.audiogram is not None:
        return Fitting.from_file(options.audiogram, **settings)
    if settings:
        raise InputError(f"{_flag(next(iter(settings)))} needs --audiogram")
    return None
