"""Prescription rules: insertion gain in dB from thresholds in dB HL."""

import numpy as np
from numpy.typing import ArrayLike

from pyhearing.fitting.audiogram import Thresholds

# Below this level of speech there is only the microphones' noise, and FIG6's gain falls dB for dB.
EXPANSION_KNEE_DB_SPL = 35
_NAL_R_CORRECTION_DB = {250: -17, 500: -8, 750: -3, 1000: 1, 1500: 1, 2000: -1, 3000: -2, 4000: -2, 6000: -2}


def over_octaves(points: dict[float, float], frequencies_hz: ArrayLike) -> np.ndarray:
    """Straight lines between `points` on an audiogram's axes, and level beyond them."""
    known_hz, values = zip(*sorted(points.items()), strict=True)
    return np.interp(np.log(frequencies_hz), np.log(known_hz), values)


def fig6(thresholds: Thresholds, frequencies_hz: ArrayLike, level_db_spl: float, cap_db: float) -> np.ndarray:
    """Killion's FIG6 (1995): gains at 40, 65 and 95 dB SPL, joined by straight lines."""
    loss = over_octaves(thresholds, frequencies_hz)
    soft = np.where(loss <= 60, loss - 20, loss - 20 - 0.5 * (loss - 60)).clip(0)
    moderate = np.where(loss <= 60, 0.6 * (loss - 20), 0.8 * loss - 23).clip(0)
    loud = 0.1 * (loss - 40).clip(0) ** 1.4
    shares = [np.interp(level_db_spl, (40, 65, 95), one) for one in np.eye(3)]
    gain = np.minimum(shares[0] * soft + shares[1] * moderate + shares[2] * loud, cap_db)
    return (gain - max(EXPANSION_KNEE_DB_SPL - level_db_spl, 0)).clip(0)


def nal_r(
    thresholds: Thresholds, frequencies_hz: ArrayLike, level_db_spl: float, cap_db: float
) -> np.ndarray:
    """Byrne and Dillon's NAL-R (1986), with the steeper term for severe losses of Byrne et al. (1990)."""
    loss = over_octaves(thresholds, frequencies_hz)
    if max(thresholds.values()) <= 0:
        return np.zeros_like(loss)
    total = over_octaves(thresholds, (500, 1000, 2000)).sum()
    common = 0.05 * total if total <= 180 else 9 + 0.116 * (total - 180)
    correction = over_octaves({float(hz): db for hz, db in _NAL_R_CORRECTION_DB.items()}, frequencies_hz)
    return (common + 0.31 * loss + correction).clip(0, cap_db)


RULES = {"fig6": fig6, "nal-r": nal_r}
