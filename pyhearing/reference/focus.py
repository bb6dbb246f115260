"""Where to face, given the belief. Times are in hops of sure speech."""

import numpy as np

from pyhearing import constants as c
from pyhearing.reference.belief import ANGLES_DEG

_ONE = 2**15
SURE = c.PH_FOCUS_SURE_Q15 / _ONE
_LEAST_PATIENCE = c.PH_FOCUS_LEAST_PATIENCE_Q15 / _ONE
_MOST_DOUBT = c.PH_FOCUS_MOST_DOUBT_Q15 / _ONE
_GLIDE = 2**c.PH_FOCUS_GLIDE_SHIFT
_STEPS_APART = np.abs(np.subtract.outer(*[np.arange(c.PH_BELIEF_ANGLES)] * 2))
_IN_PEAK = _STEPS_APART <= c.PH_FOCUS_HALF_WIDTH


def focus(chances: np.ndarray, speech: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The angle (NaN: none) and confidence, from chances `(hops, angles)` and those of speech."""
    angle, support, challenge, doubt, confidence = np.nan, 0.0, 0.0, 0.0, 0.0
    rows = []
    for belief, voiced in zip(chances, speech, strict=True):
        if voiced >= (c.PH_FOCUS_FAINT_Q15 if support else c.PH_FOCUS_FIRST_Q15) / _ONE:
            peak = belief * _IN_PEAK[(_IN_PEAK @ belief).argmax()]
            peak_deg, weight = peak @ ANGLES_DEG / peak.sum(), peak.sum() ** 2 * voiced
            if not support:
                angle, support = peak_deg, weight
            elif abs(peak_deg - angle) <= c.PH_FOCUS_NEAR_CDEG / 100:
                repelled = min(challenge, weight)
                challenge, doubt = challenge - repelled, doubt + c.PH_FOCUS_DOUBT_GAIN * repelled
                support = min(support + weight, _MOST_DOUBT)
                angle += (peak_deg - angle) * weight / min(support, _GLIDE)
            elif voiced >= SURE or support < _LEAST_PATIENCE:
                challenge += weight
                if challenge > min(support, _LEAST_PATIENCE + doubt):
                    doubt += min(support, c.PH_FOCUS_SWITCH_DOUBT_Q15 / _ONE)
                    angle, support, challenge = peak_deg, challenge, 0.0
            doubt = min(doubt * (1 - weight / 2**c.PH_FOCUS_DOUBT_SHIFT), _MOST_DOUBT)
            faced = _STEPS_APART[np.abs(ANGLES_DEG - angle).argmin()] <= c.PH_FOCUS_HALF_WIDTH + 1
            confidence += (belief @ faced - confidence) * voiced / _GLIDE
        rows.append((angle, confidence))
    angles_deg, confidences = np.transpose(rows)
    return angles_deg, confidences
