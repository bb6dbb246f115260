"""Twin of `tracker.c`. A hop's estimate is made at once, and held back for as long as C spreads its steps."""

from typing import Any, NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import gcc, kernel, monitor, paper, steered
from pyhearing.fallback.layers import Network, network
from pyhearing.model import Model, shipped_model

_STEPS = {"steered": c.PH_STEERED_STEPS, "paper": 1, "gcc": 1, "phat": c.PH_PAPER_PHAT_STEPS}
_STEERED, _PAPER, _GCC, _PHAT = range(len(_STEPS))


class State(NamedTuple):
    """One type for every method, so that a kernel which embeds it is compiled once."""

    method: int
    delay: int
    place: np.ndarray  # frames in `hop`, and frames until `pending` is due or else -1
    economy: np.ndarray  # whether it is on, and whether the last hop was passed over
    latest: np.ndarray  # angle, speech and confidence
    pending: np.ndarray
    hop: np.ndarray
    monitor: Any
    dead: np.ndarray
    net: Network
    paper: paper.Paper
    steered: steered.Steered


def create(method: str, model: Model | None, spacing_um: int) -> State:
    net = network(model or shipped_model("paper"))
    nobody = np.array([c.PH_NO_ANGLE, 0, 0])
    return State(
        list(_STEPS).index(method),
        (_STEPS[method] - 1) * c.PH_TRACKER_STEP,
        np.array([0, -1]),
        np.zeros(2, np.bool_),
        nobody,
        nobody.copy(),
        np.zeros((2, c.PH_TRACKER_HOP), np.int32),
        monitor.create(),
        np.zeros(1, np.int64),
        net,
        paper.create(spacing_um),
        steered.create(spacing_um, net.constants),
    )


@kernel
def _watch_microphones(state: State) -> None:
    watch, hop, pair = state.monitor, state.hop, np.empty(2 * c.PH_TRACKER_STEP, np.int32)
    for start in range(0, c.PH_TRACKER_HOP, c.PH_TRACKER_STEP):
        for n in range(c.PH_TRACKER_STEP):
            pair[2 * n], pair[2 * n + 1] = hop[0, start + n], hop[1, start + n]
        monitor.listen(watch, pair)
    for n in range(c.PH_TRACKER_HOP if watch.inverted else 0):
        hop[1, n] = -hop[1, n]
    was_dead = state.dead[0]
    state.dead[0] = monitor.directionless(watch, was_dead)
    if state.dead[0]:
        dead = hop[state.dead[0] - monitor.FIRST_DEAD]
        if not was_dead and dead[-2] | dead[-1]:
            state.pending[0], state.pending[2] = c.PH_NO_ANGLE, 0
        for n in range(c.PH_TRACKER_HOP):
            dead[n] = 0


@kernel
def _estimate(state: State) -> None:
    if state.method == _STEERED:
        steered.estimate(state.steered, state.net, state.hop, state.pending)
    elif paper.listen(state.paper, state.hop, state.pending):
        if state.method == _PHAT:
            gcc.phat(state.paper.gcc)
        else:
            gcc.plain(state.paper.gcc)
        if state.method == _PAPER:
            paper.classify(state.paper, state.net, state.pending)
        else:
            paper.peak(state.paper.gcc.points, state.pending)


@kernel
def log(state: State, samples: np.ndarray, watches: bool, out: np.ndarray) -> int:
    """Feed interleaved int32. While it has room, `out` takes three words for each estimate. Counts those."""
    place, economy, hop, estimates = state.place, state.economy, state.hop, 0
    for n in range(len(samples) // 2):
        for channel in range(2):
            hop[channel, place[0]] = min(max(samples[2 * n + channel], -c.PH_SAMPLE_LIMIT), c.PH_SAMPLE_LIMIT)
        place[0], place[1] = place[0] + 1, max(place[1] - 1, -1)
        if place[0] == c.PH_TRACKER_HOP:
            if watches:
                _watch_microphones(state)
            place[0], economy[1] = 0, economy[0] and not economy[1]
            if not economy[1]:
                _estimate(state)
                place[1] = state.delay
        if not place[1]:
            for field in range(3):
                state.latest[field] = state.pending[field]
                if 3 * estimates < len(out):
                    out[3 * estimates + field] = state.pending[field]
            estimates += 1
    return estimates


@kernel
def follow(state: State, samples: np.ndarray) -> tuple[int, int, int]:
    log(state, samples, False, state.hop[0, :0])
    return state.latest[0], state.latest[1], state.latest[2]


@kernel
def set_economy(state: State, on: bool) -> None:
    state.economy[0] = on
