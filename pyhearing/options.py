"""Checks on the settings that several functions share."""

from collections.abc import Collection
from numbers import Real
from typing import cast

from pyhearing.constants import PH_MAX_SPACING_UM, PH_MIN_SPACING_UM
from pyhearing.errors import InputError

DEFAULT_SPACING_M = 0.13


def number_in(name: str, value: object, low: float, high: float, unit: str = "") -> float:
    """`value` as a float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(
            f"{name} must be a number from {low:g} to {high:g} {unit}".rstrip() + f", not {value}"
        )
    return float(value)


def whole_number_in(name: str, value: object, low: int, high: int, unit: str = "") -> int:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not low <= (number := cast(float, value)) <= high or number % 1:
        span = f"from {low} to {high} {unit}".rstrip()
        raise InputError(f"{name} must be a whole number {span}, not {value!r}")
    return int(number)


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {name} {value!r}: choose from {', '.join(choices)}")
    return value


def spacing_um(spacing_m: float) -> int:
    low, high = PH_MIN_SPACING_UM / 1e6, PH_MAX_SPACING_UM / 1e6
    return round(number_in("spacing", spacing_m, low, high, "metres") * 1e6)
