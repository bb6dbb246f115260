"""Twin of `guided_network.c`."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import (
    PH_GUIDED_BAND_INPUTS,
    PH_GUIDED_BAND_UNITS,
    PH_GUIDED_CONTEXT,
    PH_GUIDED_DECISIONS,
    PH_GUIDED_FEATURES,
    PH_GUIDED_GROUP_BANDS,
    PH_GUIDED_SHARED,
    PH_GUIDED_SUMMARY,
    PH_GUIDED_WHOLE_UNITS,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.layers import Network, dense8, dense16, gru

NETWORK = np.dtype(
    [
        ("whole_state", np.int16, PH_GUIDED_WHOLE_UNITS),
        ("band_state", np.int16, c.PH_GUIDED_BANDS * PH_GUIDED_BAND_UNITS),
        ("scratch", np.int16, 6 * PH_GUIDED_BAND_UNITS * PH_GUIDED_GROUP_BANDS),
        ("decisions", np.int16, c.PH_GUIDED_BANDS * PH_GUIDED_DECISIONS),
        ("summaries", np.int8, c.PH_GUIDED_GROUPS * PH_GUIDED_SUMMARY),
        ("whole", np.int8, PH_GUIDED_WHOLE_UNITS + PH_GUIDED_SUMMARY),
        ("context", np.int8, PH_GUIDED_GROUP_BANDS * PH_GUIDED_CONTEXT),
        ("band_inputs", np.int8, PH_GUIDED_GROUP_BANDS * PH_GUIDED_BAND_INPUTS),
        ("band_hidden", np.int8, c.PH_GUIDED_BANDS * PH_GUIDED_BAND_UNITS),
    ]
)
# Not literals, for each of which Numba would compile a layer again.
_NONE, _ONE, _ROWS, _UNITS = np.array([0, 1, PH_GUIDED_GROUP_BANDS, PH_GUIDED_BAND_UNITS])
_INPUTS, _DECISIONS = np.array([PH_GUIDED_BAND_INPUTS, PH_GUIDED_DECISIONS])
_WHOLE, _BAND, _HEAD = np.array([c.PH_GUIDED_WHOLE_LAYER, c.PH_GUIDED_BAND_LAYER, c.PH_GUIDED_HEAD_LAYER])


@kernel
def decide(state: Any, layers: Network, features: np.ndarray, group: int) -> None:
    first = group * PH_GUIDED_GROUP_BANDS
    summary, inputs = state.summaries[group * PH_GUIDED_SUMMARY :], state.band_inputs[:]
    dense8(layers, group, features[(1 + first) * PH_GUIDED_FEATURES :], _NONE, _ONE, summary, _NONE)
    for i in range(PH_GUIDED_SUMMARY):
        state.whole[PH_GUIDED_WHOLE_UNITS + i] = summary[i]
    dense8(layers, c.PH_GUIDED_CONTEXT_LAYER + group, state.whole[:], _NONE, _ONE, state.context[:], _NONE)

    filled = 0
    for row in range(PH_GUIDED_GROUP_BANDS):
        own = (1 + first + row) * PH_GUIDED_FEATURES
        for source, start, count in (
            (features, own, PH_GUIDED_FEATURES),
            (features, own - PH_GUIDED_FEATURES + 1, PH_GUIDED_SHARED),
            (features, own + PH_GUIDED_FEATURES + 1, PH_GUIDED_SHARED),
            (state.context[:], row * PH_GUIDED_CONTEXT, PH_GUIDED_CONTEXT),
        ):
            for i in range(count):
                inputs[filled + i] = source[start + i]
            filled += count
    memory, hidden = state.band_state[first * _UNITS :], state.band_hidden[first * _UNITS :]
    gru(layers, _BAND, inputs, _INPUTS, _ROWS, memory, hidden, _UNITS, state.scratch[:])
    dense16(layers, _HEAD, hidden, _UNITS, _ROWS, state.decisions[first * _DECISIONS :], _DECISIONS)


@kernel
def forget(state: Any) -> None:
    for i in range(PH_GUIDED_WHOLE_UNITS):
        state.whole_state[i] = state.whole[i] = 0
    for i in range(c.PH_GUIDED_BANDS * PH_GUIDED_BAND_UNITS):
        state.band_state[i] = state.band_hidden[i] = 0


@kernel
def advance(state: Any, layers: Network) -> None:
    gru(
        layers,
        _WHOLE,
        state.summaries[:],
        _NONE,
        _ONE,
        state.whole_state[:],
        state.whole[:],
        _NONE,
        state.scratch[:],
    )
