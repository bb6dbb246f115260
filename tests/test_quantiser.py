"""The quantised torch network equals the core, and stays close to the float one."""

import numpy as np
import pytest
import torch
from torch import nn

from pyhearing import constants as c
from pyhearing.errors import InputError
from pyhearing.fallback import layers
from quantize.layers import Dense, Fixed, Gru, set_quantised, sigmoid_of
from quantize.quantiser import calibrate, layer_errors_db, to_model

BANDS, FRAMES = 5, 40


class Everything(nn.Module):
    """Each kind of layer, source and output."""

    def __init__(self):
        super().__init__()
        self.embed = Dense(Fixed(18, bits=4), 12, relu=True)
        self.gru = Gru([self.embed, Fixed(4, bits=4)], 24)
        self.head = Dense(self.gru, 3, bits=c.PH_LOGIT_BITS, wide=True)

    def forward(self, x):
        return self.head(self.gru(torch.cat([self.embed(x), x[..., :4]], -1))[0])


def calibrated(change=lambda network: None):
    torch.manual_seed(0)
    network, x = Everything(), (torch.randn(BANDS, FRAMES, 18) * 32).round().clamp(-128, 127) / 16
    with torch.no_grad():
        change(network)
    calibrate(network, lambda: network(x))
    return network, x


def run_integers(x, dense8, gru, dense16):
    """`Everything` as a stage would run it, through one backend's functions."""
    features, joined = np.zeros((BANDS, 32), np.int8), np.zeros((BANDS, 16), np.int8)
    state, hidden = np.zeros(BANDS * 24, np.int16), np.zeros(BANDS * 32, np.int8)
    scratch, y = np.zeros(6 * 24 * BANDS, np.int16), np.zeros((FRAMES, BANDS * 3), np.int16)
    for frame in range(FRAMES):
        features[:, :18] = x[:, frame].numpy() * 16
        joined[:, 12:] = features[:, :4]
        dense8(0, features.ravel(), 32, BANDS, joined.ravel(), 16)
        gru(1, joined.ravel(), 16, BANDS, state, hidden, 32, scratch)
        dense16(3, hidden, 32, BANDS, y[frame], 3)
    return y.reshape(FRAMES, BANDS, 3).swapaxes(0, 1).copy()


@pytest.mark.parametrize("with_gradients", [False, True])
def test_quantised_torch_equals_c(native, isa, with_gradients):
    from pyhearing.backends.native_layers import NativeModel

    network, x = calibrated(lambda network: [weight.mul_(4) for weight in network.gru.parameters()])
    model = NativeModel(to_model(network, "test"))

    def bound(function):
        def call(index, *rest):
            rest = (native.pointer(one) if isinstance(one, np.ndarray) else one for one in rest)
            function(isa, model.pointer.layers + index, *rest)

        return call

    in_c = run_integers(x, *map(bound, (native.lib.ph_dense8, native.lib.ph_gru, native.lib.ph_dense16)))
    set_quantised(network, True)
    with torch.set_grad_enabled(with_gradients):
        y = network(x)
    np.testing.assert_array_equal(y.detach() * 2**c.PH_LOGIT_BITS, in_c)
    native.lib.ph_sigmoid(isa, native.pointer(in_c), in_c.size)
    np.testing.assert_array_equal(sigmoid_of(network.head, y).detach() * 2**c.PH_SIGMOID_BITS, in_c)


def test_quantised_torch_equals_numba():
    network, x = calibrated()
    net = layers.network(to_model(network, "test"))
    functions = (lambda *rest, f=f: f(net, *rest) for f in (layers.dense8, layers.gru, layers.dense16))
    set_quantised(network, True)
    np.testing.assert_array_equal(network(x).detach() * 2**c.PH_LOGIT_BITS, run_integers(x, *functions))


def test_a_quantised_gru_resumes_from_its_state():
    torch.manual_seed(0)
    gru, x = Gru(Fixed(3, bits=5), 8), torch.randn(2, 10, 3)
    set_quantised(gru, True)
    first, state = gru(x[:, :4])
    assert torch.equal(torch.cat([first, gru(x[:, 4:], state)[0]], 1), gru(x)[0])


def one_loud_unit(network):
    network.embed.weight[0] *= 1000
    network.embed.bias[0] *= 1000
    network.gru.weight_ih_l0[:, 0] /= 1000


def one_outlying_weight(network):
    network.gru.weight_hh_l0[5, 3] = 50


def dead_units(network):
    network.embed.weight[:2] = 0
    network.embed.bias[:2] = torch.tensor([0, 1.5])
    network.embed.bias[2] = -1e4
    network.head.weight[0] = 1e-30


@pytest.mark.parametrize("change", [lambda network: None, one_loud_unit, one_outlying_weight, dead_units])
def test_quantisation_keeps_accuracy(change):
    network, x = calibrated(change)
    to_model(network, "test")
    errors_db = layer_errors_db(network, lambda: network(x))
    assert list(errors_db) == ["embed", "gru", "head"]
    assert all(-70 < error < -33 for error in errors_db.values()), errors_db


def test_gradients_pass_through_the_rounding():
    network, x = calibrated()
    gradients = []
    for quantised in (False, True):
        set_quantised(network, quantised)
        gradients.append(torch.autograd.grad(network(x).square().sum(), list(network.parameters())))
    for smooth, rounded in zip(*gradients, strict=True):
        assert (rounded - smooth).norm() < 0.1 * smooth.norm()


def test_outputs_read_in_pieces_share_one_step():
    torch.manual_seed(0)
    context = Dense(Fixed(6, bits=4), 12)
    network = nn.Sequential(context, nn.Unflatten(1, (3, 4)), Dense((context, 4), 2, bits=10, wide=True))
    x = torch.randn(100, 6)
    calibrate(network, lambda: network(x))
    assert len(context.step.unique()) == 1
    assert layer_errors_db(network, lambda: network(x))["2"] < -30


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e12, "overflow")])
def test_a_bad_weight_is_refused_by_layer_name(value, cause):
    network, _ = calibrated()
    network.head.weight.data[1, 2] = value
    with pytest.raises(InputError, match=f"layer head.*{cause}"):
        to_model(network, "test")


def test_an_uncalibrated_network_is_refused():
    with pytest.raises(InputError, match="layer embed is not calibrated"):
        to_model(Everything(), "test")
