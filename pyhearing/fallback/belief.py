"""Twin of `belief.c`."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, cos_q30, exp2, sin_q30
from pyhearing.fallback.correlation import correlate
from pyhearing.fallback.cues import EDGES

_ANGLES = c.PH_BELIEF_ANGLES


class Belief(NamedTuple):
    chances_q30: np.ndarray
    phasors: np.ndarray
    sums: np.ndarray


def _free_air_phases(spacing_um: int) -> np.ndarray:
    reach_q16 = spacing_um * (c.PH_RATE_HZ // 1000 << 16) // c.PH_SOUND_MM_PER_S
    lags_q16 = [reach_q16 * cos_q30(angle * ((1 << 31) // (_ANGLES - 1))) >> 30 for angle in range(_ANGLES)]
    return np.outer(lags_q16, EDGES[:-1] + EDGES[1:] - 1).ravel() * (32768 // c.PH_CUES_FFT)


def create(spacing_um: int, measured: np.ndarray) -> tuple[Belief, np.ndarray]:
    """The state and `diffuse_q14`. With no `measured` phases, the microphones are in free air."""
    phases = (
        measured.astype(np.int64) << (32 - c.PH_BELIEF_PHASE_BITS)
        if len(measured)
        else _free_air_phases(spacing_um)
    )
    shift = 30 - c.PH_BELIEF_PHASOR_BITS
    parts_q30 = np.array([(cos_q30(phase), sin_q30(phase)) for phase in phases.tolist()])
    phasors = ((parts_q30 + (1 << (shift - 1))) >> shift).astype(np.int16).reshape(_ANGLES, -1)
    share_q30 = (1 << 30) // _ANGLES
    belief = Belief(np.full(_ANGLES, share_q30), phasors, np.zeros(_ANGLES, np.int64))
    return belief, phasors[:, ::2].sum(0) * share_q30 >> 30


@kernel
def update(belief: Belief, votes: np.ndarray) -> None:
    chances, sums, best, total = belief.chances_q30, belief.sums, -(1 << 62), 0
    for angle in range(_ANGLES):
        correlate(votes, belief.phasors[angle], sums[angle : angle + 1])
        best = max(best, sums[angle])
    for angle in range(_ANGLES):
        inflow = chances[max(angle - 1, 0)] + chances[min(angle + 1, _ANGLES - 1)] - 2 * chances[angle]
        prior = chances[angle] + (inflow >> c.PH_BELIEF_DRIFT_SHIFT) + (1 << (30 - c.PH_BELIEF_JUMP_SHIFT))
        evidence_q16 = (sums[angle] - best) >> (c.PH_BELIEF_VOTE_BITS + c.PH_BELIEF_PHASOR_BITS - 16)
        sums[angle] = prior * exp2((30 << 16) + evidence_q16)
        total += sums[angle]
    shift = bit_length(total) - 30
    inverse_q15 = (1 << 30) // ((total >> (shift + 15)) + 1)
    for angle in range(_ANGLES):
        chances[angle] = (sums[angle] >> shift) * inverse_q15 >> 15
