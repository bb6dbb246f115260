"""The paper's two baselines for choosing the time-frequency points that one talker dominates.

It cites them without their settings. These were chosen on validation talkers.
"""

import numpy as np
from scipy import ndimage

_OVER_MEDIAN = 10 ** (6 / 10)
_TRACK_FRAMES = 3
_MIN_COHERENCE = 0.6


def sinusoidal_tracks(spectra: np.ndarray) -> np.ndarray:
    """Which of `(frames, 4, bins)` are spectral peaks that go on for three frames, moving a bin at most."""
    power = np.abs(spectra[:, 3]) ** 2
    floor = _OVER_MEDIAN * np.median(power, axis=1, keepdims=True)
    peaks = (power == ndimage.maximum_filter1d(power, 3, 1)) & (power > floor)
    tracks, count = ndimage.label(peaks, np.ones((3, 3)))
    return peaks & (np.bincount(tracks.ravel(), minlength=count + 1)[tracks] >= _TRACK_FRAMES)


def local_covariances(spectra: np.ndarray) -> np.ndarray:
    """`(frames, bins, 4, 4)` over the 3 by 3 points around each, with unit trace."""
    x = np.pad(spectra.transpose(0, 2, 1), [(1, 1), (1, 1), (0, 0)])
    products = x[..., :, None] * x[..., None, :].conj()
    over_time = products[:-2] + products[1:-1] + products[2:]
    covariances = over_time[:, :-2] + over_time[:, 1:-1] + over_time[:, 2:]
    return covariances * (1 / np.maximum(np.einsum("...ii", covariances).real, 1e-30))[..., None, None]


def coherence_test(covariances: np.ndarray) -> np.ndarray:
    """Which covariances are near rank one: the sum of their squared eigenvalues is near 1."""
    return np.einsum("...ij,...ji", covariances, covariances).real > _MIN_COHERENCE
