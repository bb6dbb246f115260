"""Twin of `paper.c`. A direction is an array of angle, speech and confidence, as in `ph_direction`."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import gcc, kernel, vad
from pyhearing.fallback.arith import exp2
from pyhearing.fallback.layers import Network, dense8, dense16
from pyhearing.fallback.literals import int64
from pyhearing.reference.gcc import POINT_ANGLES_DEG

_POINT_CDEG = np.rint(100 * POINT_ANGLES_DEG).astype(np.int64)


class Paper(NamedTuple):
    gcc: gcc.Gcc
    vad: np.ndarray
    features: np.ndarray
    hidden: np.ndarray
    scores: np.ndarray


def create(spacing_um: int) -> Paper:
    features, hidden = np.zeros(c.PH_GCC_POINTS, np.int8), np.zeros(c.PH_PAPER_HIDDEN, np.int8)
    return Paper(
        gcc.create(spacing_um), vad.create(), features, hidden, np.zeros(c.PH_PAPER_CLASSES, np.int16)
    )


@kernel
def _first_largest(x: np.ndarray) -> int:
    best = 0
    for index in range(len(x)):
        if x[index] > x[best]:
            best = index
    return best


@kernel
def peak(points: np.ndarray, direction: np.ndarray) -> None:
    best = _first_largest(points)
    direction[0] = _POINT_CDEG[best]
    direction[2] = min(max(points[best] >> (c.PH_COEFFICIENT_BITS - 15), 0), c.PH_FULL_CONFIDENCE_Q15)


@kernel
def classify(paper: Paper, net: Network, direction: np.ndarray) -> None:
    points, scores, largest = paper.gcc.points, paper.scores, 1
    for point in points:
        largest = max(largest, abs(point) >> 6)
    for index in range(len(points)):
        size = abs(points[index]) >> 6
        paper.features[index] = min(((size << c.PH_PAPER_INPUT_BITS) + largest // 2) // largest, 127)
    first, one = int64(0), int64(1)
    dense8(net, first, paper.features, one, one, paper.hidden, one)
    dense16(net, one, paper.hidden, one, one, scores, one)

    best, total_q15 = _first_largest(scores), 0
    for score in scores:
        total_q15 += exp2((15 << 16) + (score - scores[best]) * c.PH_PAPER_LOG2_E_Q8)
    direction[0] = best * c.PH_PAPER_CLASS_CDEG
    direction[2] = (c.PH_FULL_CONFIDENCE_Q15 << 15) // total_q15


@kernel
def listen(paper: Paper, hop: np.ndarray, direction: np.ndarray) -> bool:
    """Twin of `listen` and `report`: whether the hop can give an angle."""
    gcc.load(paper.gcc, hop)
    first = vad.level(paper.gcc.samples[0, c.PH_GCC_REACH :], paper.gcc.exponents[0])
    second = vad.level(paper.gcc.samples[1, c.PH_GCC_REACH :], paper.gcc.exponents[1])
    direction[1] = speech = vad.update(paper.vad, max(first, second))
    if first == c.PH_VAD_SILENCE or abs(first - second) >= c.PH_PAPER_DEAD_Q16:
        direction[2] = 0
        return False
    return speech
