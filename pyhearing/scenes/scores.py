"""Scale-invariant SDR (Le Roux et al., 2019) and the gain that enhancement is scored by."""

import numpy as np

from pyhearing.constants import PH_RATE_HZ

SETTLING_FRAMES = 2 * PH_RATE_HZ


def si_sdr_db(estimate: np.ndarray, reference: np.ndarray) -> float:
    """Both `(frames,)`."""
    estimate, reference = estimate.astype(np.float64), reference.astype(np.float64)
    wanted = reference * (estimate @ reference) / (reference @ reference)
    return float(10 * np.log10((wanted @ wanted) / np.sum((estimate - wanted) ** 2)))


def gain_db(output: np.ndarray, mixture: np.ndarray, reference: np.ndarray) -> float:
    """SI-SDR of `output` over that of the first microphone of `mixture`, skipping the first 2 s."""
    scored = slice(SETTLING_FRAMES, None)
    return si_sdr_db(output[scored], reference[scored]) - si_sdr_db(mixture[scored, 0], reference[scored])
