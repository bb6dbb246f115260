"""The real FFT at the core's scale."""

import numpy as np


def forward(samples: np.ndarray) -> np.ndarray:
    return np.fft.rfft(samples) * 4 / len(samples)


def inverse(bins: np.ndarray) -> np.ndarray:
    return np.fft.irfft(bins) * 2
