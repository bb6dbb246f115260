import numpy as np
from hypothesis import given

from pyhearing.fallback import offset
from pyhearing.samples import to_core
from pyhearing.scenes.voices import synthetic_speech
from tests.signals import hard_audio, level_db


def without_offset(pair):
    output = pair.copy()
    for channel in range(2):
        offset.remove(offset.create(), output.ravel()[channel:])
    return output


@given(hard_audio(2, 6400))
def test_twins_agree(native, pair):
    output = pair.copy()
    for channel in range(2):
        native.lib.ph_offset_remove(
            native.ffi.new("ph_offset *"), native.pointer(output) + channel, len(pair)
        )
    np.testing.assert_array_equal(output, without_offset(pair))


def test_an_offset_goes_and_speech_and_silence_stay():
    speech = synthetic_speech()[:96000, None]
    output = without_offset(to_core(np.pad(speech + np.array([0, 0.1]), ((0, 800), (0, 0))))) / 2**27
    assert level_db(output[:96000, 0] - speech[:, 0]) < level_db(speech) - 45
    assert level_db(output[32000:96000, 1] - speech[32000:, 0]) < level_db(speech) - 30
    assert not output[96000:].any()


def test_an_offset_makes_no_click_at_start_up():
    quiet = np.random.default_rng(0).normal(0.05, 1e-4, (800, 2))
    assert np.abs(without_offset(to_core(quiet))).max() / 2**27 < 1e-3
