import numpy as np
import pytest
import torch
from hypothesis import given, settings

from pyhearing import constants as c
from pyhearing import samples
from pyhearing.backends import numba_locator
from pyhearing.fallback import tlsb as twin
from pyhearing.model import shipped_model
from pyhearing.reference import tlsb as reference
from quantize import weights
from quantize.quantiser import set_quantised
from quantize.recipes.tlsb import TlsbNetwork
from tests.sensor_signals import core_spectra, room_scene
from tests.signals import hard_audio

STEP = 2.0**-c.PH_TLSB_FEATURE_BITS


def core_blocks(words, exponents):
    """`(frames, bins, 484)`, lagging by 5 frames."""
    state, frames = twin.create(), []
    for spectrum, exponent in zip(words, exponents, strict=True):
        twin.push(state, spectrum, exponent)
        frames.append(
            np.lib.stride_tricks.sliding_window_view(state.features, 484)[:: c.PH_TLSB_STRIDE].copy()
        )
    return np.array(frames)


@settings(max_examples=10)
@given(audio=hard_audio(4, 3000))
def test_c_and_numba_features_agree(native, audio):
    ours, theirs = native.ffi.new("ph_tlsb *"), twin.create()
    for spectrum, exponent in zip(*core_spectra(audio, c.PH_WINDOW_HAMMING)[:2], strict=True):
        native.lib.ph_tlsb_push(ours, native.pointer(spectrum), exponent)
        twin.push(theirs, spectrum, exponent)
        assert native.ffi.buffer(ours.features)[: len(theirs.features)] == theirs.features.tobytes()


@pytest.mark.parametrize("gain", [1, 0.03])
def test_blocks_follow_the_reference_at_any_level(gain):
    audio = room_scene().mixture
    expected = reference.blocks(reference.log_spectrogram(core_spectra(audio, c.PH_WINDOW_HAMMING)[2]))[:-5]
    blocks = core_blocks(*core_spectra(audio * gain, c.PH_WINDOW_HAMMING)[:2])[5:]
    errors = np.abs(blocks[::9] - expected[::9].reshape(blocks[::9].shape) / STEP)
    assert np.percentile(errors, 99.9) < 0.7


@pytest.mark.parametrize("head", [c.PH_TLSB_SOFTMAX, c.PH_TLSB_SVM])
def test_masks_are_the_same_in_c_numba_and_torch_and_near_float(native, head):
    from pyhearing.backends.native_locator import PaperCore

    audio = samples.to_core(room_scene(1).mixture[4000:6000])
    ours, twins = (
        kind("avs", shipped_model("tlsb"), head).process(audio)
        for kind in (PaperCore, numba_locator.PaperCore)
    )
    for one, other in zip(ours, twins, strict=True):
        np.testing.assert_array_equal(one, other)

    network = TlsbNetwork().eval().requires_grad_(False)
    weights.load_float(network, weights.CHECKOUT / weights.TRAINED_DIR / "tlsb.safetensors")
    blocks = torch.from_numpy(core_blocks(ours[0], ours[1].tolist())[10:]).flatten(0, 1) * STEP
    masks = ours[3][10:].ravel() / 2**15
    scores = [*network.children()][head](network.represent(blocks))
    assert np.abs(masks - reference.soft_mask(scores.numpy())).mean() < 0.005 < masks.std()
    set_quantised(network, True)
    np.testing.assert_allclose(masks, network(blocks)[:, head - c.PH_TLSB_SOFTMAX], rtol=0, atol=1e-6)


def test_mask_refuses_another_model_or_head(native):
    ffi, lib = native.ffi, native.lib
    state, scratch, mask = ffi.new("ph_tlsb *"), ffi.new("ph_tlsb_scratch *"), ffi.new("int16_t[129]")
    right, wrong = ffi.new("ph_model *", lib.ph_model_tlsb), ffi.new("ph_model *", lib.ph_model_locator)
    assert lib.ph_tlsb_mask(0, state, wrong, c.PH_TLSB_SVM, scratch, mask) == lib.PH_ERROR_MODEL
    assert lib.ph_tlsb_mask(0, state, right, 9, scratch, mask) == lib.PH_ERROR_SETTING
