"""Tandem local spectrogram blocks and the soft masks of Wang, Zou and Wang, equations 16 to 21."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyhearing import constants as c

LOCAL_SNR = 10**0.5  # 10^eta


def log_spectrogram(spectra: np.ndarray) -> np.ndarray:
    """Y of `(frames, 4, bins)` spectra, in units of 12 dB over its own running mean. Silence is zero."""
    levels = np.log2(np.maximum(spectra.real**2 + spectra.imag**2, 1e-30)) / 4
    features, mean, heard = np.zeros_like(levels), 0.0, 0
    for frame in np.flatnonzero(spectra.any((1, 2))):
        heard = min(heard + 1, c.PH_TLSB_MEAN_FRAMES)
        mean += (levels[frame].mean() - mean) / heard
        features[frame] = levels[frame] - mean
    step = 2.0**-c.PH_TLSB_FEATURE_BITS
    return features.clip(-128 * step, 127 * step)


def blocks(spectrogram: np.ndarray) -> np.ndarray:
    """Equation 16, from `(frames, 4, bins)` to a view `(frames, bins, 11 bins, 11 frames, 4)`."""
    reach, side = (c.PH_TLSB_REACH,) * 2, (c.PH_TLSB_SIDE,) * 2
    padded = np.pad(np.ascontiguousarray(spectrogram.transpose(2, 0, 1)), [reach, reach, (0, 0)])
    return sliding_window_view(padded, side, (0, 1)).transpose(1, 0, 3, 4, 2)


def ideal_mask(direct: np.ndarray, mixture: np.ndarray) -> np.ndarray:
    """Equation 17, on spectra at o. The signal is the direct path, and all else is noise."""
    return np.abs(direct) ** 2 > LOCAL_SNR * np.abs(mixture - direct) ** 2


def soft_mask(scores: np.ndarray) -> np.ndarray:
    """Equation 18 for the softmax's `(..., 2)` scores, and 21 for the SVM's `(..., 1)`."""
    margin = scores[..., 1] - scores[..., 0] if scores.shape[-1] == 2 else scores[..., 0]
    return (1 + np.tanh(margin / 2)) / 2
