"""The orders and scalings in which four-channel recordings come: twins of the core's `ph_layout_*`."""

from typing import NamedTuple

from pyhearing.constants import PH_SENSOR_FUMA_GAIN_Q30
from pyhearing.errors import InputError
from pyhearing.options import one_of


class Layout(NamedTuple):
    channels: tuple[int, int, int, int]  # those of the x, y and z dipoles, then of the pressure
    dipole_gain_q30: int


LAYOUTS = {
    "avs": Layout((0, 1, 2, 3), 1 << 30),
    "ambix": Layout((3, 1, 2, 0), 1 << 30),
    "fuma": Layout((1, 2, 3, 0), PH_SENSOR_FUMA_GAIN_Q30),
}
LAYOUT_CHOICES = "avs (u, v, w, o), ambix (W, Y, Z, X) or fuma (W, X, Y, Z)"


def check_layout(layout: str | None) -> str:
    if layout is None:
        raise InputError(f"the layout is missing, and a guess could mislead: name {LAYOUT_CHOICES}")
    return one_of("layout", layout, LAYOUTS)
