"""Twin of `layers.c`. Arrays are flat, with strides as in C, and a layer is an index into a `Network`."""

from typing import NamedTuple

import numba
import numpy as np

from pyhearing.constants import (
    PH_HIDDEN_BITS,
    PH_SIGMOID_REACH,
    PH_SIGMOID_STEP_BITS,
    PH_TANH_BITS,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import clamp, shr_round
from pyhearing.model import Model
from pyhearing.reference.layers import SIGMOID_TABLE

# For thin wrappers, which would otherwise be compiled again for each caller's literal arguments.
_inlined = numba.njit(cache=True, error_model="numpy", inline="always")


class Network(NamedTuple):
    """A model in a form that kernels take. The first five arrays have one entry for each layer."""

    inputs: np.ndarray
    outputs: np.ndarray
    relu: np.ndarray
    first_weight: np.ndarray
    first_scale: np.ndarray
    weights: np.ndarray  # every layer's (outputs, inputs), end to end
    scales: np.ndarray  # (all outputs, 3): multiplier, bias, shift
    constants: np.ndarray


def network(model: Model) -> Network:
    layers = model.layers
    return Network(
        np.array([layer.inputs for layer in layers]),
        np.array([layer.outputs for layer in layers]),
        np.array([layer.relu for layer in layers]),
        np.cumsum([0, *(layer.weights.size for layer in layers[:-1])]),
        np.cumsum([0, *(layer.outputs for layer in layers[:-1])]),
        np.concatenate([layer.weights.ravel() for layer in layers]),
        np.concatenate([np.stack([layer.multipliers, layer.biases, layer.shifts], 1) for layer in layers]),
        model.constants.copy(),
    )


@kernel
def _dense(net: Network, sizes: tuple[int, ...], x: np.ndarray, y: np.ndarray) -> None:
    """Callers pass each size through int(): Numba would compile a copy for each literal."""
    index, x_stride, rows, y_stride = sizes
    inputs = net.inputs[index]
    weights = net.weights[net.first_weight[index] :]
    scales = net.scales[net.first_scale[index] :]
    highest = np.iinfo(y.dtype).max
    lowest = 0 if net.relu[index] else -highest - 1
    for row in range(rows):
        for column in range(net.outputs[index]):
            # Unsigned indices and a 32-bit sum let this loop vectorise.
            w_start, x_start = np.uint64(column * inputs), np.uint64(row * x_stride)
            total = np.int32(0)
            for i in range(inputs):
                total = np.int32(total + weights[w_start + np.uint64(i)] * x[x_start + np.uint64(i)])
            scaled = (total * scales[column, 0] + scales[column, 1]) >> scales[column, 2]
            y[row * y_stride + column] = min(max(scaled, lowest), highest)


@_inlined
def dense16(
    net: Network, index: int, x: np.ndarray, x_stride: int, rows: int, y: np.ndarray, y_stride: int
) -> None:
    """The type of `y` sets where it saturates, so this is also `dense8`."""
    _dense(net, (int(index), int(x_stride), int(rows), int(y_stride)), x, y)


dense8 = dense16


@kernel
def sigmoid(x: int) -> int:
    offset = clamp(x + PH_SIGMOID_REACH, 0, 2 * PH_SIGMOID_REACH - 1)
    segment, within = divmod(offset, 1 << PH_SIGMOID_STEP_BITS)
    rise = SIGMOID_TABLE[segment + 1] - SIGMOID_TABLE[segment]
    return SIGMOID_TABLE[segment] + shr_round(rise * within, PH_SIGMOID_STEP_BITS)


@kernel
def _tanh(x: int) -> int:
    return sigmoid(2 * x) - (1 << PH_TANH_BITS)


@kernel
def gru_gates(
    units: int,
    rows: int,
    from_input: np.ndarray,
    from_hidden: np.ndarray,
    state: np.ndarray,
    hidden: np.ndarray,
    hidden_stride: int,
) -> None:
    for row in range(rows):
        for unit in range(units):
            i = 3 * row * units + unit
            reset = sigmoid(from_input[i] + from_hidden[i])
            update = sigmoid(from_input[i + units] + from_hidden[i + units])
            candidate = _tanh(from_input[i + 2 * units] + shr_round(from_hidden[i + 2 * units] * reset, 15))
            following = candidate + shr_round((state[row * units + unit] - candidate) * update, 15)
            state[row * units + unit] = following
            hidden[row * hidden_stride + unit] = min(shr_round(following, PH_TANH_BITS - PH_HIDDEN_BITS), 127)


@_inlined
def gru(
    net: Network,
    index: int,
    x: np.ndarray,
    x_stride: int,
    rows: int,
    state: np.ndarray,
    hidden: np.ndarray,
    hidden_stride: int,
    scratch: np.ndarray,
) -> None:
    gates = net.outputs[index]
    from_hidden = scratch[rows * gates :]
    dense16(net, index, x, x_stride, rows, scratch, gates)
    dense16(net, index + 1, hidden, hidden_stride, rows, from_hidden, gates)
    gru_gates(gates // 3, int(rows), scratch, from_hidden, state, hidden, int(hidden_stride))
