"""The streaming STFT and its inverse by weighted overlap-add. `window` is a PH_WINDOW_* constant."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyhearing import constants as c


def _rise(length: int) -> np.ndarray:
    return np.sin(np.pi / 2 * (np.arange(length) + 0.5) / length)


def analysis_window(window: int, size: int, hop: int) -> np.ndarray:
    if window in (c.PH_WINDOW_HANN, c.PH_WINDOW_HAMMING):
        mean = 0.5 if window == c.PH_WINDOW_HANN else 0.54
        return mean - (1 - mean) * np.cos(2 * np.pi * np.arange(size) / size)
    fall = size // 2 if window == c.PH_WINDOW_SINE else hop
    return np.concatenate([_rise(size - fall), _rise(fall)[::-1]])


def synthesis_window(window: int, size: int, hop: int) -> np.ndarray:
    """Covers the end of the frame. Its products with the analysis window overlap to one."""
    first = analysis_window(window, size, hop)
    if window == c.PH_WINDOW_LOW_DELAY:
        return np.concatenate([_rise(hop), _rise(hop)[::-1]]) ** 2 / first[-2 * hop :]
    phases = np.arange(size) % hop
    return first / np.bincount(phases, first**2)[phases]


def analyse(x: np.ndarray, size: int, hop: int, window: int) -> np.ndarray:
    """(samples, channels) to (samples // hop, channels, bins). Frame t ends with hop t."""
    padded = np.concatenate([np.zeros((size, *x.shape[1:])), x])
    frames = sliding_window_view(padded, size, axis=0)[hop::hop]
    return np.fft.rfft(frames * analysis_window(window, size, hop))


def synthesise(spectra: np.ndarray, size: int, hop: int, window: int) -> np.ndarray:
    """(frames, bins) to (frames * hop,), lagging by the synthesis window's length less one hop."""
    weights = synthesis_window(window, size, hop)
    span = len(weights)
    out = np.zeros(len(spectra) * hop + span)
    for index, frame in enumerate(np.fft.irfft(spectra)[:, -span:] * weights):
        out[index * hop : index * hop + span] += frame
    return out[:-span]
