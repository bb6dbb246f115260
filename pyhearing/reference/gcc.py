"""Generalised cross-correlation of each hop at 13 points, after Reddy et al. (2018)."""

import numpy as np

from pyhearing import constants as c

_REACH = c.PH_GCC_REACH
_OFFSETS = np.arange(c.PH_GCC_POINTS) - c.PH_GCC_POINTS // 2
_LAGS_IN_REACH = c.PH_GCC_WHOLE_LAG_SPACING_UM / 1000 / c.PH_SOUND_MM_PER_S * c.PH_RATE_HZ
POINT_ANGLES_DEG = np.degrees(np.arccos(_OFFSETS / _LAGS_IN_REACH))


def hops(audio: np.ndarray) -> np.ndarray:
    """`(samples, 2)` as `(2, hops, PH_TRACKER_HOP)`, each without its mean."""
    whole = len(audio) // c.PH_TRACKER_HOP * c.PH_TRACKER_HOP
    frames = audio[:whole].T.reshape(2, -1, c.PH_TRACKER_HOP).astype(float)
    return frames - frames.mean(-1, keepdims=True)


def interpolation(spacing_m: float) -> np.ndarray:
    """`(lags, points)`: Lagrange weights from whole lags to a 13 cm pair's, scaled to the spacing."""
    matrix = np.zeros((2 * _REACH + 1, c.PH_GCC_POINTS))
    for point, lag in enumerate(_OFFSETS * spacing_m * 1e6 / c.PH_GCC_WHOLE_LAG_SPACING_UM):
        nodes = int(np.floor(lag)) + 1 - c.PH_GCC_TAPS // 2 + np.arange(c.PH_GCC_TAPS)
        for node in nodes:
            others = nodes[nodes != node]
            matrix[_REACH + node, point] = np.prod((lag - others) / (node - others))
    return matrix


def points(audio: np.ndarray, spacing_m: float, phat: bool = False) -> np.ndarray:
    """`(hops, 13)` correlation coefficients. Past the middle, the second channel is the later one."""
    frames = hops(audio)
    if phat:
        frames *= np.arange(1, c.PH_TRACKER_HOP + 1) * np.arange(c.PH_TRACKER_HOP, 0, -1)
    first, second = np.fft.rfft(frames, c.PH_GCC_FFT)
    cross = first.conj() * second
    if phat:
        cross *= np.abs(cross) > np.abs(cross).max(-1, keepdims=True) * 2.0**-c.PH_GCC_EMPTY_BITS
    norm = np.abs(cross) if phat else np.sqrt(np.square(frames).sum(-1, keepdims=True).prod(0))
    correlation = np.fft.irfft(cross / (norm + np.finfo(float).tiny))
    return correlation[:, np.arange(-_REACH, _REACH + 1)] @ interpolation(spacing_m)
