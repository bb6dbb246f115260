"""The geometry and the motion model of the belief. Its recursion is trained through, so that is in torch."""

import numpy as np

from pyhearing import constants as c
from pyhearing.reference.cues import CENTRES_HZ

ANGLES_DEG = np.arange(c.PH_BELIEF_ANGLES) * c.PH_BELIEF_STEP_CDEG / 100


def free_air_phases(spacing_m: float) -> np.ndarray:
    """`(angles, bands)`: the radians by which a plane wave leads at the first microphone."""
    delays_s = spacing_m * np.cos(np.radians(ANGLES_DEG)) / (c.PH_SOUND_MM_PER_S / 1000)
    return 2 * np.pi * np.outer(delays_s, CENTRES_HZ)


def transitions() -> np.ndarray:
    """`(from, to)`: the chance of each move in one hop."""
    neighbours = np.eye(c.PH_BELIEF_ANGLES, k=1) + np.eye(c.PH_BELIEF_ANGLES, k=-1)
    drift = (neighbours - np.diag(neighbours.sum(0))) * 2.0**-c.PH_BELIEF_DRIFT_SHIFT
    return np.eye(c.PH_BELIEF_ANGLES) + drift + 2.0**-c.PH_BELIEF_JUMP_SHIFT
