"""Twin of `focus.c`. A direction is an array of angle, speech and confidence, as in `ph_direction`."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import kernel
from pyhearing.fallback.literals import int64

_FOCUS = np.dtype([(name, np.int64) for name in ("support", "challenge", "doubt", "angle", "confidence")])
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
    if not focus.support or abs(peak_cdeg - focus.angle) <= c.PH_FOCUS_NEAR_CDEG:
        repelled = min(focus.challenge, weight_q15)
        focus.challenge -= repelled
        focus.doubt += c.PH_FOCUS_DOUBT_GAIN * repelled
        focus.support = min(focus.support + weight_q15, c.PH_FOCUS_MOST_DOUBT_Q15)
        memory_q15 = min(focus.support, 1 << (15 + c.PH_FOCUS_GLIDE_SHIFT))
        focus.angle += int((peak_cdeg - focus.angle) * weight_q15 / memory_q15)
    elif is_sure or focus.support < c.PH_FOCUS_LEAST_PATIENCE_Q15:
        focus.challenge += weight_q15
        if focus.challenge > min(focus.support, c.PH_FOCUS_LEAST_PATIENCE_Q15 + focus.doubt):
            focus.doubt += min(focus.support, c.PH_FOCUS_SWITCH_DOUBT_Q15)
            focus.support, focus.challenge, focus.angle = focus.challenge, 0, peak_cdeg
    forgotten = focus.doubt * weight_q15 >> (15 + c.PH_FOCUS_DOUBT_SHIFT)
    focus.doubt = min(focus.doubt - forgotten, c.PH_FOCUS_MOST_DOUBT_Q15)


@kernel
def update(state: np.ndarray, chances_q30: np.ndarray, speech_q15: int, direction: np.ndarray) -> None:
    focus = state[0]
    if speech_q15 >= (c.PH_FOCUS_FAINT_Q15 if focus.support else c.PH_FOCUS_FIRST_Q15):
        peak_cdeg, peak_q15 = _find_peak(chances_q30)
        weight_q15 = (peak_q15 * peak_q15 >> 15) * speech_q15 >> 15
        _follow(focus, peak_cdeg, weight_q15, speech_q15 >= c.PH_FOCUS_SURE_Q15)
        faced = (focus.angle + c.PH_BELIEF_STEP_CDEG // 2) // c.PH_BELIEF_STEP_CDEG
        gap_q15 = _mass_q15(chances_q30, faced, _HALF_WIDTH + 1) - focus.confidence
        focus.confidence += gap_q15 * speech_q15 >> (15 + c.PH_FOCUS_GLIDE_SHIFT)
    if focus.support:
        direction[0], direction[2] = focus.angle, focus.confidence
