"""The layers in C and Numba, against integer NumPy and the true activation functions."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyhearing import constants as c
from pyhearing.fallback import layers
from pyhearing.model import Layer, Model

UNTOUCHED = 77
EVERY_INT16 = np.arange(-(2**15), 2**15).astype(np.int16)


def random_layer(rng, inputs, outputs, relu=False, name="layer"):
    """Multipliers as large as the proof allows, and shifts that leave some outputs saturating."""
    weights = rng.integers(-127, 128, (outputs, inputs))
    weights[0] = 127 * rng.choice([-1, 1])
    biases = rng.integers(-(2**24), 2**24, outputs)
    multipliers = (2**31 - 1 - np.abs(biases)) // np.maximum(128 * np.abs(weights).sum(1), 1)
    scales = (array.astype(np.int32) for array in (multipliers, biases, rng.integers(10, 26, outputs)))
    return Layer(name, weights.astype(np.int8), *scales, relu)


def random_rows(rng, rows, inputs):
    """Rows at an odd address and stride, with noise in their padding. The first is at the negative limit."""
    stride = inputs + -inputs % c.PH_TILE_INPUTS + int(rng.integers(3))
    x = rng.integers(-128, 128, rows * stride + 1).astype(np.int8)[1:].reshape(rows, stride)
    x[:1] = -128
    return x


def expected(layer, x, dtype):
    sums = x[:, : layer.inputs].astype(np.int64) @ layer.weights.T.astype(np.int64)
    limits = np.iinfo(dtype)
    scaled = (sums * layer.multipliers + layer.biases) // 2 ** layer.shifts.astype(np.int64)
    return scaled.clip(0 if layer.relu else limits.min, limits.max).astype(dtype)


def native_model(*its_layers):
    from pyhearing.backends.native_layers import NativeModel

    return NativeModel(Model("test", its_layers))


dense_cases = given(
    inputs=st.integers(1, 150),
    outputs=st.integers(1, 50),
    rows=st.integers(0, 20),
    relu=st.booleans(),
    dtype=st.sampled_from([np.int8, np.int16]),
)


@settings(max_examples=150)
@dense_cases
@example(inputs=484, outputs=512, rows=131, relu=True, dtype=np.int8)
@example(inputs=4096, outputs=5, rows=7, relu=False, dtype=np.int16)
def test_dense_in_c(native, isa, inputs, outputs, rows, relu, dtype):
    rng = np.random.default_rng([inputs, outputs])
    layer, x = random_layer(rng, inputs, outputs, relu), random_rows(rng, rows, inputs)
    model, y = native_model(layer), np.full((rows + 1, outputs + 3), UNTOUCHED, dtype)
    dense = native.lib.ph_dense8 if dtype == np.int8 else native.lib.ph_dense16
    dense(isa, model.pointer.layers, native.pointer(x), x.shape[1], rows, native.pointer(y), y.shape[1])
    np.testing.assert_array_equal(
        y, np.pad(expected(layer, x, dtype), [(0, 1), (0, 3)], constant_values=UNTOUCHED)
    )


@dense_cases
def test_dense_in_numba(inputs, outputs, rows, relu, dtype):
    rng = np.random.default_rng([inputs, outputs])
    layer, x = random_layer(rng, inputs, outputs, relu), random_rows(rng, rows, inputs)
    net = layers.network(Model("test", (random_layer(rng, 3, 5, name="other"), layer)))
    y = np.zeros((rows, outputs), dtype)
    layers.dense16(net, 1, x.ravel(), x.shape[1], rows, y.ravel(), outputs)
    np.testing.assert_array_equal(y, expected(layer, x, dtype))


def test_the_sigmoid_at_every_argument(native, isa):
    y = EVERY_INT16.copy()
    for part in (y[:32771], y[32771:]):
        native.lib.ph_sigmoid(isa, native.pointer(part), len(part))
    truth = 1 / (1 + np.exp(EVERY_INT16 / -(2**c.PH_LOGIT_BITS)))
    assert np.abs(y / 2**c.PH_SIGMOID_BITS - truth).max() < 0.0008
    assert (np.diff(y) >= 0).all()
    assert y.tolist() == list(map(layers.sigmoid, EVERY_INT16.tolist()))


@given(groups=st.integers(1, 12), rows=st.integers(1, 9), spread=st.sampled_from([2**11, 2**13, 2**15]))
def test_gates_follow_the_gru_equations(native, isa, groups, rows, spread):
    rng, units = np.random.default_rng([groups, rows]), groups * c.PH_GRU_GROUP
    a, b = rng.integers(-spread, spread, (2, rows, 3, units)).astype(np.int16)
    before = rng.integers(-16373, 16374, (rows, units)).astype(np.int16)
    states, hiddens = np.stack([before] * 2), np.full((2, rows, units + 3), UNTOUCHED, np.int8)
    native.lib.ph_gru_gates(isa, units, rows, *map(native.pointer, (a, b, states[0], hiddens[0])), units + 3)
    layers.gru_gates(units, rows, a.ravel(), b.ravel(), states[1].ravel(), hiddens[1].ravel(), units + 3)
    np.testing.assert_array_equal(*states)
    np.testing.assert_array_equal(*hiddens)

    a, b = a / 2**c.PH_LOGIT_BITS, b / 2**c.PH_LOGIT_BITS
    reset, update = (1 / (1 + np.exp(-a[:, gate] - b[:, gate])) for gate in range(2))
    truth = (1 - update) * np.tanh(a[:, 2] + reset * b[:, 2]) + update * before / 2**c.PH_TANH_BITS
    # The reset gate's error is multiplied by what it gates.
    assert (np.abs(states[0] / 2**c.PH_TANH_BITS - truth) < 0.004 + 0.0008 * np.abs(b[:, 2])).all()
    assert np.abs(hiddens[0, :, :units] - states[0] / 128).max() < 1


def test_a_stage_can_check_its_model(native):
    lib, keep = native.lib, native_model(random_layer(np.random.default_rng(0), 13, 8))
    assert lib.ph_model_is(keep.pointer, b"test", 1, 0)
    for kind, count, constants in [(b"tes", 1, 0), (b"tests", 1, 0), (b"test", 2, 0), (b"test", 1, 1)]:
        assert not lib.ph_model_is(keep.pointer, kind, count, constants)
    assert not lib.ph_model_is(native.ffi.NULL, b"test", 1, 0)
    assert lib.ph_layer_is(keep.pointer.layers, 13, 8)
    assert not lib.ph_layer_is(keep.pointer.layers, 8, 13)
