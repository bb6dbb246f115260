"""Twin of `gate.c`."""

from typing import Any

import numpy as np

from pyhearing.constants import (
    PH_GATE_HANGOVER_FRAMES,
    PH_GATE_LEARNING_FRAMES,
    PH_GATE_MOVE_CDEG,
    PH_GATE_SAME_CDEG,
    PH_GATE_VOTES,
    PH_RECOVERED_POLARITY,
)
from pyhearing.fallback import kernel

WAIT, REST, ADAPT, RESTART = range(4)
_FIELDS = ("started", "look_cdeg", "candidate_cdeg", "votes_q15", "learning_frames", "hangover_frames")
_GATE = np.dtype([(name, np.int32) for name in _FIELDS])


def create() -> Any:
    return np.zeros(1, _GATE)[0]


@kernel
def _has_moved(gate: Any, look_cdeg: int, confidence_q15: int) -> bool:
    is_far = abs(look_cdeg - gate.look_cdeg) >= PH_GATE_MOVE_CDEG
    if is_far and (not gate.votes_q15 or abs(look_cdeg - gate.candidate_cdeg) <= PH_GATE_SAME_CDEG):
        gate.candidate_cdeg = look_cdeg
        gate.votes_q15 += (confidence_q15 * confidence_q15 * confidence_q15 >> 30) + 1
    else:
        gate.votes_q15 = max(gate.votes_q15 - 32768, 0)
    return gate.votes_q15 >= PH_GATE_VOTES * 32768


@kernel
def update(gate: Any, steering: Any) -> int:
    look_cdeg, is_known = steering.look_cdeg, steering.confidence_q15 > 0
    is_heard = is_known and steering.speech != 0
    is_turning = steering.recovered == PH_RECOVERED_POLARITY
    if is_turning or (not gate.started and not is_known):
        gate.started = 0
        return WAIT
    if steering.recovered:
        gate.learning_frames = PH_GATE_LEARNING_FRAMES

    gate.hangover_frames = PH_GATE_HANGOVER_FRAMES if steering.speech else max(gate.hangover_frames - 1, 0)
    if not gate.started or (is_heard and _has_moved(gate, look_cdeg, steering.confidence_q15)):
        gate.started = 1
        gate.look_cdeg = look_cdeg
        gate.votes_q15 = 0
        gate.learning_frames = PH_GATE_LEARNING_FRAMES
        return RESTART
    if not gate.learning_frames or not gate.hangover_frames:
        return REST

    if is_heard and abs(look_cdeg - gate.look_cdeg) < PH_GATE_MOVE_CDEG:
        gate.look_cdeg += (look_cdeg - gate.look_cdeg) >> 2
    gate.learning_frames -= 1
    return ADAPT
