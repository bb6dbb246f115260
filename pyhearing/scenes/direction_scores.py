"""How far estimated directions lie from the true ones."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from pyhearing import sphere
from pyhearing.locating import Talker

MISS_DEG = 20
_NOT_FOUND_DEG = 90


def matched_errors(talkers: Sequence[Talker], truth: np.ndarray) -> np.ndarray:
    """For each of `(talkers, 3)` true directions: its great-circle, azimuth and elevation errors in degrees.

    A talker with no estimate counts as a guess would, 90 degrees off.
    """
    errors = np.tile([_NOT_FOUND_DEG, _NOT_FOUND_DEG, 0.0], (len(truth), 1))
    angles = np.reshape(talkers, (-1, 3))[:, :2]
    separations = sphere.separation_deg(truth, sphere.to_vectors(*angles.T))
    true, found = linear_sum_assignment(separations)
    errors[true, 0] = separations[true, found]
    errors[true, 1:] = (angles[found] - np.column_stack(sphere.to_angles(truth[true])) + 180) % 360 - 180
    return errors


def paper_rmse_deg(errors: np.ndarray) -> float:
    """Equation 24, of rows from `matched_errors`."""
    return float(0.5 * np.sqrt(np.mean(np.sum(errors[:, 1:] ** 2, 1))))
