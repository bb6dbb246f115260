"""Inter-sensor data ratios."""

import numpy as np


def ratios(spectra: np.ndarray) -> np.ndarray:
    """The real part of equation 10: `(frames, 4, bins)` to `(frames, bins, 3)`, zero where o is."""
    dipoles, pressure = spectra[:, :3], spectra[:, 3:]
    return ((dipoles * pressure.conj()).real / np.maximum(np.abs(pressure) ** 2, 1e-30)).transpose(0, 2, 1)
