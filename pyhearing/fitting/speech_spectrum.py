"""The international long-term average speech spectrum (Byrne et al., JASA 96, 1994)."""

import numpy as np

# Third octaves from 63 Hz to 10 kHz, for speech at 70 dB SPL.
_CENTRES_HZ = 1000 * 10 ** (np.arange(-12, 11) / 10)
_LEVELS_DB_SPL = np.array(
    [
        *(38.6, 43.5, 54.4, 57.7, 56.8, 60.2, 60.3, 59.0, 62.1, 62.1, 60.5, 56.8),
        *(53.7, 53.0, 52.0, 48.7, 48.1, 46.8, 45.6, 44.5, 44.3, 43.7, 43.4),
    ]
)


def speech_density(frequencies_hz: np.ndarray) -> np.ndarray:
    """Power for each Hz of speech whose whole power is 1."""
    density_db = _LEVELS_DB_SPL - 70 - 10 * np.log10(_CENTRES_HZ * (10**0.05 - 10**-0.05))
    return 10 ** (np.interp(np.log(frequencies_hz), np.log(_CENTRES_HZ), density_db) / 10)
