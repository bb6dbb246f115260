"""Each stage of the guided method in C, against geometry, NumPy's least squares or the torch model."""

import numpy as np
import pytest
import torch

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BANDS, PH_GUIDED_BINS, PH_GUIDED_DECISIONS, PH_GUIDED_FRAME_HOPS
from pyhearing.guided import guided_model
from quantize.quantiser import set_quantised
from quantize.recipes.guided.bands import EDGES
from quantize.recipes.guided.features import Features
from quantize.recipes.guided.network import trained_network
from quantize.recipes.guided.post import post_filter
from tests.signals import level_db

RADIANS_PER_BIN_AND_M = 2 * np.pi * 62.5 / 343


def noise(rng, *shape, size=2**20):
    return np.round(rng.standard_normal((*shape, PH_GUIDED_BINS, 2)) * size) @ [1, 1j]


def array(native, member, dtype):
    return np.frombuffer(native.ffi.buffer(member), dtype)


def write(signals, **spectra):
    for name, spectrum in spectra.items():
        getattr(signals, name).re = spectrum.real.astype(int).tolist()
        getattr(signals, name).im = spectrum.imag.astype(int).tolist()


def read(spectrum):
    return np.array(list(spectrum.re)) + 1j * np.array(list(spectrum.im))


def error_db(estimate, truth):
    return level_db(np.abs(estimate - truth)) - level_db(np.abs(truth))


@pytest.mark.parametrize(("spacing_m", "angle_deg"), [(0.008, 0), (0.13, 37), (0.2, 90), (0.2, 180)])
def test_steering_blocks_the_look_direction_and_equalises_the_difference(native, isa, spacing_m, angle_deg):
    steering, signals = native.ffi.new("ph_guided_steering *"), native.ffi.new("ph_guided_signals *")
    native.lib.ph_guided_steering_init(steering, round(spacing_m * 1e6))
    native.lib.ph_guided_steer(steering, angle_deg * 100, 65536, 1)
    first, aperture = (
        noise(np.random.default_rng(0), size=2**26),
        RADIANS_PER_BIN_AND_M * spacing_m * np.arange(128),
    )
    second = np.sqrt(2) * first * np.exp(-1j * aperture * np.cos(np.radians(angle_deg)))
    spectra = np.pad([first, second], ((0, 0), (0, 1))).view(float).astype(np.int32)
    native.lib.ph_guided_split(isa, steering, native.pointer(spectra), 0, signals)
    assert error_db(read(signals.difference), (first - second) / 64 / 2 / aperture.clip(0.05, 1)) < -70
    assert level_db(np.abs(read(signals.blocked))) < level_db(np.abs(first / 64)) - 60


def test_features_match_the_torch_model(native):
    ffi, lib, rng, frames = native.ffi, native.lib, np.random.default_rng(0), 80
    steering, features, signals = (
        ffi.new(f"ph_guided_{name} *") for name in ("steering", "features", "signals")
    )
    lib.ph_guided_steering_init(steering, 50000)
    lib.ph_guided_features_init(features, EDGES, steering.phase_step)
    x, second, b, y = noise(rng, 4, frames) * 2 ** rng.integers(0, 3, (4, frames, 1))
    smooth = Features(torch.tensor([RADIANS_PER_BIN_AND_M * 0.05]))
    for frame in range(frames):
        write(signals, first=x[frame], second=second[frame], blocked=b[frame], filtered=y[frame])
        for band in range(PH_GUIDED_BANDS):
            lib.ph_guided_measure(features, signals, EDGES, band, 16384)
        lib.ph_guided_features_advance(features, 0)
        spectra = (torch.tensor(one[None, [frame]]).cfloat() for one in (x, second, b, y))
        wanted = smooth(*spectra, torch.tensor(0.5))[0, 0].numpy() * 128
    values = array(native, features.values, np.int8).reshape(-1, c.PH_GUIDED_FEATURES)
    np.testing.assert_allclose(values[1:-1], wanted, atol=2)


def test_the_network_equals_the_quantised_torch_model(native, isa):
    from pyhearing.backends.native_layers import NativeModel

    network, model = trained_network(), NativeModel(guided_model())
    set_quantised(network, True)
    values = np.random.default_rng(0).integers(-128, 128, (6, 1, PH_GUIDED_BANDS, c.PH_GUIDED_FEATURES))
    with torch.no_grad():
        wanted = network(torch.tensor(values / 128).float(), network.first_state(1))[0] * 2**c.PH_LOGIT_BITS
    state, features = native.ffi.new("ph_guided_network *"), native.ffi.new("ph_guided_features *")
    for frame, decisions in zip(values, wanted, strict=True):
        features.values = np.pad(frame[0], ((1, 1), (0, 0))).ravel().tolist()
        for group in range(c.PH_GUIDED_GROUPS):
            native.lib.ph_guided_decide(isa, state, model.pointer.layers, features, group)
        native.lib.ph_guided_network_advance(isa, state, model.pointer.layers)
        np.testing.assert_array_equal(list(state.decisions), decisions.ravel())


@pytest.mark.parametrize("size", [2**17, 2**24])
def test_the_filter_is_the_weighted_least_squares_fit(native, isa, size):
    ffi, lib, rng, hops = native.ffi, native.lib, np.random.default_rng(0), 200
    wiener, signals = ffi.new("ph_guided_wiener *"), ffi.new("ph_guided_signals *")
    lib.ph_guided_wiener_init(wiener)
    pair = noise(rng, 2, hops + 1, size=size)
    pair[1] = np.round(pair[0] + pair[1] / 4)
    late = [np.pad(pair, ((0, 0), (4 * stage, 0), (0, 0)))[:, : hops + 1] for stage in range(6)]
    taps = np.concatenate(late) * ((np.arange(12) < 2)[:, None, None] | (np.arange(128) < 32))
    target = np.round(0.2j * taps[1] - 0.3 * taps[6] + noise(rng, hops + 1, size=size // 8))
    trust = rng.uniform(0.3, 0.99, hops)
    for hop in range(hops + 1):
        write(signals, first=pair[0, hop], difference=pair[1, hop])
        if hop == hops:
            for k in range(PH_GUIDED_BINS):
                lib.ph_guided_solve(wiener, k, 1)
        lib.ph_guided_filter(isa, wiener, signals)
        if hop < hops:
            write(signals, filtered=target[hop])
            for low in range(0, PH_GUIDED_BINS, 8):
                lib.ph_guided_observe(
                    wiener, signals, low, low + 8, [0, int(trust[hop] * 32768), 0, 32767, 0]
                )
            lib.ph_guided_wiener_advance(isa, wiener)

    energy = (np.abs(taps[:, :hops]) ** 2).sum(0).reshape(hops, -1, 8).sum(-1).repeat(8, -1)
    weighted, wanted = taps[:, :hops] * trust[:, None] / np.sqrt(energy), []
    for k, rows in enumerate(weighted.T):
        load = np.diag(np.sqrt((np.abs(rows) ** 2).sum(0) / 1024 + 1 / 4096))
        goal = np.append(target[:hops, k] * trust / np.sqrt(energy[:, k]), load[0])
        wanted.append(np.linalg.lstsq(np.vstack([rows, load]), goal)[0] @ taps[:, hops, k])
    assert error_db(read(signals.filtered), np.array(wanted)) < -40


@pytest.mark.parametrize("floor", [0.001, 0.18])
def test_the_post_filter_matches_the_torch_model(native, isa, floor):
    """The first group's bands, whose frames start when the torch model's do."""
    ffi, lib, rng = native.ffi, native.lib, np.random.default_rng(0)
    post, signals, out = (
        ffi.new("ph_guided_post *"),
        ffi.new("ph_guided_signals *"),
        np.zeros((5, 256), np.int32),
    )
    y, x, b = noise(rng, 3, PH_GUIDED_FRAME_HOPS)
    x = np.round(x / np.abs(x) * rng.uniform(2**20, 2**22, x.shape))  # no nulls: its gain stops at 2
    decisions = rng.integers(-400, 400, (PH_GUIDED_BANDS, PH_GUIDED_DECISIONS), np.int16)
    for band in range(PH_GUIDED_BANDS):
        lib.ph_guided_post_set(post, EDGES[band], EDGES[band + 1], native.pointer(decisions[band]))
    for hop, row in enumerate(out):
        write(signals, filtered=y[hop], first=x[hop], blocked=b[hop])
        lib.ph_guided_post_run(
            isa,
            post,
            signals,
            EDGES,
            native.pointer(decisions),
            hop,
            [int(floor * 32768), 0, 0],
            native.pointer(row),
        )
    result = out.astype(float).view(complex) * 2 ** (c.PH_GUIDED_OUT_EXPONENT - c.PH_GUIDED_EXPONENT)
    logit, _, real, imaginary, slopes = (
        torch.tensor(decisions.T / 1024).float()[:, None, None].split([1, 4, 3, 3, 3])
    )
    spectra = tuple(torch.tensor(one[None]).cfloat() for one in (y, x, b))
    wanted = post_filter(spectra, logit[0], torch.complex(real, imaginary), slopes, floor)[0].numpy()
    assert error_db(result[:, : EDGES[8]], wanted[:, : EDGES[8]]) < -30
    remaining, whole = (np.add.reduceat((one * x.conj()).real, EDGES[:-1], 1) for one in (result, x))
    assert (remaining / whole).min() > floor - 0.001
