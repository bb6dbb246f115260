"""The phase between a real device's microphones at each angle, from its measured responses."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

from pyhearing.constants import PH_RATE_HZ
from pyhearing.errors import InputError
from pyhearing.reference.belief import ANGLES_DEG
from pyhearing.reference.cues import CENTRES_HZ
from quantize.responses import Response

_DIRECT_TAPS = 48
_LEAD_TAPS = 16
_DELAYS_S = np.linspace(-1e-3, 1e-3, 401)
_RADIANS_PER_S = 2 * np.pi * CENTRES_HZ


def direct_part(taps: np.ndarray) -> np.ndarray:
    """A `(taps, 2)` response from just before its direct sound until 3 ms after."""
    size = np.abs(taps).max(1)
    arrival = int(np.argmax(size > size.max() / 2))
    return taps[max(arrival - _LEAD_TAPS, 0) : arrival + _DIRECT_TAPS]


def _direct_phasors(taps: np.ndarray) -> np.ndarray:
    """The unit cross-spectrum of the direct sound, in each band."""
    direct = direct_part(taps)
    first, second = direct.T @ np.exp(-1j * np.outer(np.arange(len(direct)) / PH_RATE_HZ, _RADIANS_PER_S))
    return np.exp(1j * np.angle(first * second.conj()))


def measured_phases(responses: Sequence[Response]) -> np.ndarray:
    """`(angles, bands)` radians. The delay, and the phase that it leaves, are interpolated apart."""
    cosines, group = np.unique(
        [np.cos(np.radians(round(one.angle_deg))) for one in responses], return_inverse=True
    )
    if len(cosines) < 3:
        raise InputError("a tracker needs responses from at least three angles")
    phasors = np.zeros((len(cosines), len(CENTRES_HZ)), complex)
    np.add.at(phasors, group, [_direct_phasors(one.taps) for one in responses])
    delays_s = _DELAYS_S[(phasors @ np.exp(-1j * np.outer(_RADIANS_PER_S, _DELAYS_S))).real.argmax(1)]
    rest = phasors * np.exp(-1j * np.outer(delays_s, _RADIANS_PER_S))

    wanted = np.cos(np.radians(ANGLES_DEG))
    rest_at = make_interp_spline(cosines, rest, k=1)(wanted.clip(cosines[0], cosines[-1]))
    return np.angle(rest_at) + np.outer(make_interp_spline(cosines, delays_s, k=1)(wanted), _RADIANS_PER_S)
