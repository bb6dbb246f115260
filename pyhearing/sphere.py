"""Directions: x is front, y is left, z is up. Azimuth runs anticlockwise from x, elevation up from level."""

import numpy as np
from numpy.typing import ArrayLike


def unit(vectors: np.ndarray) -> np.ndarray:
    """`(..., 3)` scaled to length 1. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def to_vectors(azimuth_deg: ArrayLike, elevation_deg: ArrayLike) -> np.ndarray:
    """Unit vectors `(..., 3)`: equation 9, whose theta is 90 degrees minus the elevation."""
    azimuth, elevation = np.broadcast_arrays(np.radians(azimuth_deg), np.radians(elevation_deg))
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], -1)


def to_angles(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Azimuth and elevation in degrees of `(..., 3)` vectors of any length: equations 15 and 23."""
    x, y, z = np.moveaxis(np.asarray(vectors, np.float64), -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def separation_deg(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The great-circle angle between each of `(m, 3)` and each of `(n, 3)` unit vectors: `(m, n)`."""
    return np.degrees(np.arccos(np.clip(first @ second.T, -1, 1)))
