"""Twin of `focus.c`. A direction is an array of angle, speech and confidence, as in `ph_direction`."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import divide
from pyhearing.fallback.literals import int64

_FIELDS = ("support_q15", "challenge_q15", "doubt_q15", "angle_cdeg", "confidence_q15")
_FOCUS = np.dtype([(name, np.int64) for name in _FIELDS])
_ANGLES, _HALF_WIDTH = c.PH_BELIEF_ANGLES, c.PH_FOCUS_HALF_WIDTH


def create() -> np.ndarray:
    return np.zeros(1, _FOCUS)


@kernel
def _mass_q15(chances_q30: np.ndarray, centre: int, half_width: int) -> int:
    total = 0
    for angle in range(max(centre - half_width, 0), min(centre + half_width + 1, _ANGLES)):
        total += chances_q30[angle] >> 15
    return total


@kernel
def _find_peak(chances_q30: np.ndarray) -> tuple[int, int]:
    centre = peak_q15 = moment = 0
    for angle in range(_ANGLES):
        mass = _mass_q15(chances_q30, angle, int64(_HALF_WIDTH))
        if mass > peak_q15:
            centre, peak_q15 = angle, mass
    for angle in range(max(centre - _HALF_WIDTH, 0), min(centre + _HALF_WIDTH + 1, _ANGLES)):
        moment += (chances_q30[angle] >> 15) * angle * c.PH_BELIEF_STEP_CDEG
    return moment // peak_q15, peak_q15


@kernel
def _follow(focus: np.record, peak_cdeg: int, weight_q15: int, is_sure: bool) -> None:
    if not focus.support_q15 or abs(peak_cdeg - focus.angle_cdeg) <= c.PH_FOCUS_NEAR_CDEG:
        repelled = min(focus.challenge_q15, weight_q15)
        focus.challenge_q15 -= repelled
        focus.doubt_q15 += c.PH_FOCUS_DOUBT_GAIN * repelled
        focus.support_q15 = min(focus.support_q15 + weight_q15, c.PH_FOCUS_MOST_DOUBT_Q15)
        memory_q15 = min(focus.support_q15, 1 << (15 + c.PH_FOCUS_GLIDE_SHIFT))
        focus.angle_cdeg += divide((peak_cdeg - focus.angle_cdeg) * weight_q15, memory_q15)
    elif is_sure or focus.support_q15 < c.PH_FOCUS_LEAST_PATIENCE_Q15:
        focus.challenge_q15 += weight_q15
        if focus.challenge_q15 > min(focus.support_q15, c.PH_FOCUS_LEAST_PATIENCE_Q15 + focus.doubt_q15):
            focus.doubt_q15 += min(focus.support_q15, c.PH_FOCUS_SWITCH_DOUBT_Q15)
            focus.support_q15, focus.challenge_q15, focus.angle_cdeg = focus.challenge_q15, 0, peak_cdeg
    forgotten = focus.doubt_q15 * weight_q15 >> (15 + c.PH_FOCUS_DOUBT_SHIFT)
    focus.doubt_q15 = min(focus.doubt_q15 - forgotten, c.PH_FOCUS_MOST_DOUBT_Q15)


@kernel
def update(state: np.ndarray, chances_q30: np.ndarray, speech_q15: int, direction: np.ndarray) -> None:
    focus = state[0]
    if speech_q15 >= (c.PH_FOCUS_FAINT_Q15 if focus.support_q15 else c.PH_FOCUS_FIRST_Q15):
        peak_cdeg, peak_q15 = _find_peak(chances_q30)
        weight_q15 = (peak_q15 * peak_q15 >> 15) * speech_q15 >> 15
        _follow(focus, peak_cdeg, weight_q15, speech_q15 >= c.PH_FOCUS_SURE_Q15)
        faced = (focus.angle_cdeg + c.PH_BELIEF_STEP_CDEG // 2) // c.PH_BELIEF_STEP_CDEG
        gap_q15 = _mass_q15(chances_q30, faced, _HALF_WIDTH + 1) - focus.confidence_q15
        focus.confidence_q15 += gap_q15 * speech_q15 >> (15 + c.PH_FOCUS_GLIDE_SHIFT)
    if focus.support_q15:
        direction[0], direction[2] = focus.angle_cdeg, focus.confidence_q15
