import numpy as np
import pytest
from hypothesis import given

from pyhearing.constants import PH_TRACKER_HOP, PH_VAD_SILENCE
from pyhearing.fallback import vad
from pyhearing.reference import vad as reference
from pyhearing.scenes.voices import synthetic_speech
from tests.signals import hard_audio


def flags(levels):
    state = vad.create()
    return np.array([vad.update(state, int(level)) for level in levels])


def levels_of(signal):
    hops = np.rint(signal[: len(signal) // PH_TRACKER_HOP * PH_TRACKER_HOP]).astype(np.int16)
    return np.array([vad.level(hop, 0) for hop in hops.reshape(-1, PH_TRACKER_HOP)])


@given(hard_audio(1, 200 * PH_TRACKER_HOP))
def test_c_equals_numba(native, audio):
    state, twin = native.ffi.new("ph_vad *"), vad.create()
    hops = (audio[: len(audio) // PH_TRACKER_HOP * PH_TRACKER_HOP] >> 15).astype(np.int16)
    for index, hop in enumerate(hops.reshape(-1, PH_TRACKER_HOP)):
        level = native.lib.ph_vad_level(native.pointer(hop), index % 3 - 1)
        assert level == vad.level(hop, index % 3 - 1)
        assert native.lib.ph_vad_update(state, level) == vad.update(twin, level)


def test_the_same_flags_as_the_float_reference():
    signal = np.rint(synthetic_speech()[:96000] * 32768 + np.random.default_rng(0).normal(0, 200, 96000))
    expected = reference.levels(signal.reshape(-1, PH_TRACKER_HOP))
    assert np.abs(levels_of(signal) / 2**16 - expected).max() < 1e-4
    assert (flags(levels_of(signal)) == reference.speech(expected)).all()


@pytest.mark.parametrize("noise_rms", [3, 300])
def test_speech_is_found_over_any_floor(noise_rms):
    speech = np.pad(synthetic_speech()[:96000], (32000, 0)) * 10**1.5 * noise_rms * 4
    found = flags(levels_of(speech + np.random.default_rng(0).normal(0, noise_rms, len(speech))))
    powers = np.square(speech).reshape(-1, PH_TRACKER_HOP).mean(1)
    assert not found[:100].any()
    assert found[powers > powers.mean()].mean() > 0.9


def test_the_floor_follows_a_rise_within_two_seconds():
    noise = np.random.default_rng(0).standard_normal(96000) * np.repeat([30, 3000, 3000], 32000)
    found = flags(levels_of(noise))
    assert found[100:110].all() and not found[200:].any()


def test_digital_silence_leaves_the_floor_alone():
    assert not flags([20 << 16] * 10 + [PH_VAD_SILENCE] * 100 + [20 << 16] * 10).any()
