"""Clusters of weighted directions, by kernel density estimation on the sphere."""

import numpy as np

from pyhearing import sphere
from pyhearing.constants import PH_LOCATOR_MAX_TALKERS

_BANDWIDTH_DEG = 9.0
_PEEL_DEG = 25.0
_CLUSTER_DEG = 35.0
_STEPS = 3
# To be counted, a peak must hold this share of the highest's weight, and beat the uniform share of all.
_MIN_SHARE = 0.25
_MIN_CONTRAST = 2.0
_MIN_WEIGHT = 6.0


def _kernel(at: np.ndarray, directions: np.ndarray, bandwidth_deg: float) -> np.ndarray:
    """Von Mises-Fisher, with a peak of 1: `(at, directions)`."""
    gaps = at.astype(np.float32) @ directions.astype(np.float32).T - 1
    return np.exp(np.clip(gaps / np.float32(np.radians(bandwidth_deg) ** 2), -40, 0))


def _uniform_mean(bandwidth_deg: float) -> float:
    return np.radians(bandwidth_deg) ** 2 / 2


def density(at: np.ndarray, directions: np.ndarray, weights: np.ndarray, bandwidth_deg: float) -> np.ndarray:
    """The density at `(m, 3)` unit vectors, over the uniform one."""
    return _kernel(at, directions, bandwidth_deg) @ (weights / weights.sum()) / _uniform_mean(bandwidth_deg)


def _peaks(directions: np.ndarray, weights: np.ndarray, wanted: int | None) -> np.ndarray:
    """Each peak is peeled off before the next is sought, or a loud talker's flank would beat a quiet one."""
    kernel, left = _kernel(directions, directions, _BANDWIDTH_DEG), weights.astype(np.float32)
    chance = _MIN_CONTRAST * _uniform_mean(_BANDWIDTH_DEG) * weights.sum() + _MIN_WEIGHT
    lowest = 0 if wanted else max(_MIN_SHARE * (kernel @ left).max(), chance)
    peaks: list[int] = []
    while len(peaks) < (wanted or PH_LOCATOR_MAX_TALKERS) and (heights := kernel @ left).max() > lowest:
        peaks.append(heights.argmax())
        left *= 1 - _kernel(directions[peaks[-1]], directions, _PEEL_DEG)
    return directions[peaks]


def clusters(directions: np.ndarray, weights: np.ndarray, wanted: int | None) -> np.ndarray:
    """The directions around each of `wanted` peaks, or of all that stand out: `(clusters, directions)`."""
    centres = _peaks(directions, weights, wanted)
    if not len(centres):
        return np.zeros((0, len(directions)), bool)
    for _ in range(_STEPS + 1):
        angles = sphere.separation_deg(centres, directions)
        members = (np.arange(len(centres))[:, None] == angles.argmin(0)) & (angles < _CLUSTER_DEG)
        members = members[members.any(1)]
        centres = sphere.unit(members * weights @ directions)
    return members
