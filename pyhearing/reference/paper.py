"""The paper's estimators, from the 13 points of `gcc`. Its network is in `quantize.recipes.tracking`."""

import numpy as np

from pyhearing.constants import PH_PAPER_CLASS_CDEG
from pyhearing.reference.gcc import POINT_ANGLES_DEG


def peak_deg(points: np.ndarray) -> np.ndarray:
    return POINT_ANGLES_DEG[points.argmax(-1)]


def features(points: np.ndarray) -> np.ndarray:
    """Equation 8, over the largest size: the largest value itself can be zero or negative."""
    sizes = np.abs(points)
    return sizes / (sizes.max(-1, keepdims=True) + np.finfo(float).tiny)


def nearest_class(angle_deg: np.ndarray) -> np.ndarray:
    return np.rint(angle_deg * 100 / PH_PAPER_CLASS_CDEG).astype(np.int64)
