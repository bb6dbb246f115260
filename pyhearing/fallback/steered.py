"""Twin of `steered.c`. A direction is an array of angle, speech and confidence, as in `ph_direction`."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import belief, cues, focus, kernel
from pyhearing.fallback.arith import exp2
from pyhearing.fallback.layers import Network, dense8, dense16, gru, sigmoid
from pyhearing.fallback.literals import int64

_BANDS, _CONTEXT = c.PH_CUES_BANDS, c.PH_STEERED_CONTEXT


class Steered(NamedTuple):
    cues: cues.Cues
    belief: belief.Belief
    focus: np.ndarray
    memory: np.ndarray
    gates: np.ndarray
    hints: np.ndarray
    trusts: np.ndarray
    votes: np.ndarray
    squeezed: np.ndarray
    embedded: np.ndarray
    context: np.ndarray
    hidden: np.ndarray


def create(spacing_um: int, measured_phases: np.ndarray) -> Steered:
    fresh, diffuse_q14 = belief.create(spacing_um, measured_phases)
    wide = (_CONTEXT, 6 * _CONTEXT, c.PH_STEERED_HINTS, _BANDS * c.PH_STEERED_TRUSTS, 2 * _BANDS)
    narrow = (_BANDS * c.PH_STEERED_SQUEEZED, _CONTEXT, _CONTEXT, _BANDS * c.PH_STEERED_HIDDEN)
    buffers = [np.zeros(size, np.int16) for size in wide] + [np.zeros(size, np.int8) for size in narrow]
    return Steered(cues.create(diffuse_q14), fresh, focus.create(), *buffers)


@kernel
def _run_network(self: Steered, net: Network) -> None:
    values, bands, one = self.cues.values, int64(_BANDS), int64(1)
    count, squeezed, hidden = int64(c.PH_CUES_COUNT), int64(c.PH_STEERED_SQUEEZED), int64(c.PH_STEERED_HIDDEN)
    dense8(net, int64(c.PH_STEERED_SQUEEZE), values, count, bands, self.squeezed, squeezed)
    dense8(net, int64(c.PH_STEERED_EMBED), self.squeezed, one, one, self.embedded, one)
    gru(net, int64(c.PH_STEERED_GRU), self.embedded, one, one, self.memory, self.context, one, self.gates)
    dense16(net, int64(c.PH_STEERED_HINT), self.context, one, one, self.hints, one)
    dense8(net, int64(c.PH_STEERED_BAND), values, count, bands, self.hidden, hidden)
    dense16(
        net, int64(c.PH_STEERED_TRUST), self.hidden, hidden, bands, self.trusts, int64(c.PH_STEERED_TRUSTS)
    )


@kernel
def _vote(now: int, usual: int, recent: int, usual_share: int, recent_share: int, weight_q16: int) -> int:
    fresh = (now << c.PH_LOGIT_BITS) - usual * usual_share - recent * recent_share
    fresh_q16, shift = fresh >> (c.PH_COEFFICIENT_BITS + c.PH_LOGIT_BITS - 16), 32 - c.PH_BELIEF_VOTE_BITS
    return min(max((fresh_q16 * weight_q16 + (1 << (shift - 1))) >> shift, -32768), 32767)


@kernel
def _cast_votes(self: Steered) -> None:
    bands = self.cues.bands
    is_inverted = bands[0].usual_re + bands[1].usual_re < -(1 << (c.PH_COEFFICIENT_BITS - 1))
    shapes, loudest = self.cues.values[c.PH_CUES_SHAPE :: c.PH_CUES_COUNT], -128
    for shape in shapes:
        loudest = max(loudest, shape)
    for index in range(_BANDS):
        band, trust = bands[index], self.trusts[index * c.PH_STEERED_TRUSTS :]
        log2_q16 = (trust[0] + self.hints[index]) << (16 - c.PH_LOGIT_BITS)
        size_q16 = exp2((16 << 16) + min(log2_q16, c.PH_STEERED_MAX_LOG2_WEIGHT << 16))
        size_q16 *= loudest - shapes[index] <= c.PH_STEERED_EMPTY_STEPS
        weight_q16, share = -size_q16 if is_inverted else size_q16, trust[1] + self.hints[_BANDS + index]
        self.votes[2 * index] = _vote(band.now_re, band.usual_re, band.recent_re, share, trust[2], weight_q16)
        self.votes[2 * index + 1] = _vote(
            band.now_im, band.usual_im, band.recent_im, share, trust[2], weight_q16
        )


@kernel
def estimate(self: Steered, net: Network, hop: np.ndarray, direction: np.ndarray) -> None:
    """Every step for one hop."""
    direction[1] = direction[2] = 0
    live = cues.transform(self.cues, hop)
    if not live:
        return
    cues.measure(self.cues)
    _run_network(self, net)
    speech_q15 = sigmoid(int64(self.hints[-1]))
    direction[1] = speech_q15 >= c.PH_FOCUS_SURE_Q15
    if live == 2:
        _cast_votes(self)
        belief.update(self.belief, self.votes)
        focus.update(self.focus, self.belief.chances_q30, speech_q15, direction)
    cues.remember(self.cues)
