import numpy as np
import pytest
from hypothesis import given

from pyhearing.constants import PH_COEFFICIENT_BITS, PH_CUES_BANDS, PH_CUES_BITS, PH_TRACKER_HOP
from pyhearing.fallback import cues
from pyhearing.reference import cues as reference
from pyhearing.samples import to_core
from tests.pairs import core_hops
from tests.signals import hard_audio

DIFFUSE_Q14 = np.linspace(16384, -6000, PH_CUES_BANDS).astype(np.int32)


def run_numba(audio):
    """For each hop: the live microphones, the cues and the coherence."""
    state = cues.create(DIFFUSE_Q14.astype(np.int64))
    for hop in core_hops(audio):
        if live := cues.transform(state, hop):
            cues.measure(state)
            cues.remember(state)
        yield live, state.values.copy(), state.bands["now_re"] + 1j * state.bands["now_im"]


@given(hard_audio(2, 24 * PH_TRACKER_HOP))
def test_c_equals_numba(native, isa, audio):
    lib, state = native.lib, native.ffi.new("ph_cues *")
    lib.ph_cues_init(state, isa, native.pointer(DIFFUSE_Q14))
    for hop, (live, values, coherence) in zip(core_hops(audio), run_numba(audio), strict=True):
        lib.ph_cues_transform(state, native.pointer(hop))
        if state.live:
            lib.ph_cues_measure(state)
            lib.ph_cues_remember(state)
        assert state.live == live
        assert native.ffi.buffer(state.values)[:] == values.tobytes()
        assert [complex(band.now.re, band.now.im) for band in state.bands] == coherence.tolist()


@pytest.mark.parametrize(("gains", "offset"), [((1, 1), 0), ((0.03, 0.03), 0.3), ((8, 2), 0)])
def test_within_one_step_of_the_float_reference_at_any_gain(still_scene, gains, offset):
    audio = still_scene.mixture[:48000].astype(float)
    expected, coherences = reference.cues(*reference.bands(audio), DIFFUSE_Q14 / 2**14)
    _, values, coherence = map(np.array, zip(*run_numba(to_core(audio * gains + offset)), strict=True))
    assert np.abs(values.reshape(expected.shape) - (expected * 2**PH_CUES_BITS).clip(-128, 127)).max() < 1.5
    assert np.abs(coherence / 2**PH_COEFFICIENT_BITS - coherences[..., 0]).max() < 5e-3


@pytest.mark.parametrize(("gains", "live"), [((1, 0.25), 2), ((1, 0), 1), ((0.003, 1), 1), ((0, 0), 0)])
def test_live_microphones_are_counted(still_scene, gains, live):
    assert {row[0] for row in run_numba(to_core(still_scene.mixture[3200:9600] * gains + 0.1))} == {live}
