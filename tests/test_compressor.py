import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhearing import Fitting, InputError
from pyhearing.amplifier import Amplifier
from pyhearing.backends import backend_module
from pyhearing.fitting import measures
from pyhearing.fitting.table import TABLE
from pyhearing.reference.compressor import compress
from pyhearing.scenes.scores import si_sdr_db
from pyhearing.scenes.voices import synthetic_speech
from tests.signals import hard_audio, level_db

AUDIOGRAM_HZ = (250, 500, 1000, 2000, 4000, 8000)
LOUD_OUTPUT = {"output_db_spl": 140, "ceiling_db_spl": 139}
LOSSES = {
    "mild": ((20, 25, 30, 35, 40, 45), {}),
    "sloping": ((15, 20, 35, 55, 70, 80), LOUD_OUTPUT),
    "severe": ((65, 70, 75, 80, 90, 95), {"max_gain_db": 70, **LOUD_OUTPUT}),
}


def fitted(loss, **changes):
    levels, options = LOSSES[loss]
    fitting = Fitting({"left": dict(zip(AUDIOGRAM_HZ, levels, strict=True))}, **options | changes)
    return (lambda audio: Amplifier(fitting).process(audio)[:, 0]), fitting


@st.composite
def any_table(draw):
    rng, table = np.random.default_rng(draw(st.integers(0, 1000))), np.zeros((), TABLE)
    table["ceiling"] = draw(st.integers(1 << 16, 29204 << 12))
    table["unity_gain_q20"] = draw(st.sampled_from([1 << 20, 1000, 2**31 - 1]))
    table["level_offset_db_q8"] = rng.integers(-40000, -10000, 10)
    gains_db = draw(st.sampled_from([[-20, 80], [80], [0, 10, 40], list(range(-20, 81))]))
    table["ears"]["gain_db_q8"] = 256 * rng.choice(gains_db, (2, 10, 20))
    for name in ("attack_q15", "release_q15"):
        table["ears"][name] = rng.choice([1, 3000, 32767], (2, 10))
    return table


@settings(max_examples=100)
@given(hard_audio(1, 6400, most_bits=31), any_table())
def test_for_any_input_and_any_table_twins_agree_and_the_ceiling_holds(native, audio, table):
    outputs = np.empty((2, len(audio), 2), np.int32)
    for backend, output in zip(("c", "numba"), outputs, strict=True):
        backend_module(backend, "enhancer").Amplifier(table).process(audio[:, 0], output)
    np.testing.assert_array_equal(*outputs)
    assert np.abs(outputs).max() <= table["ceiling"]


def test_it_follows_the_float_reference():
    chain, fitting = fitted("mild")
    speech = synthetic_speech()[:16000].astype(float) / 3
    assert si_sdr_db(chain(speech), compress(speech, fitting.table, 0)) > 55


@pytest.mark.parametrize("rule", ["fig6", "nal-r"])
@pytest.mark.parametrize("loss", LOSSES)
def test_third_octave_gains_are_within_2_db_of_the_prescription(loss, rule):
    chain, fitting = fitted(loss, rule=rule)
    for level in (50, 65, 80):
        wanted = fitting.gain_db("left", measures.THIRD_OCTAVES_HZ, level)
        np.testing.assert_allclose(measures.third_octave_gains_db(chain, fitting, level), wanted, atol=2)


@pytest.mark.parametrize("times_ms", [(10, 80), (20, 50), (50, 500)])
@pytest.mark.parametrize("loss", LOSSES)
def test_attack_and_release_are_within_a_fifth_of_their_settings(loss, times_ms):
    chain, fitting = fitted(loss, attack_ms=times_ms[0], release_ms=times_ms[1], **LOUD_OUTPUT)
    assert measures.attack_and_release_ms(chain, fitting) == pytest.approx(times_ms, rel=0.2)


@pytest.mark.parametrize("loss", LOSSES)
def test_tones_distort_by_under_1_percent(loss):
    for frequency_hz in (250, 500, 800, 1600, 3150, 5000):
        assert measures.distortion_percent(*fitted(loss), frequency_hz) < 1


def test_gain_stays_under_the_cap():
    chain, fitting = fitted("severe", max_gain_db=40)
    assert 39 < measures.third_octave_gains_db(chain, fitting, 40).max() < 40.1


def test_noise_below_the_knee_is_not_amplified():
    assert measures.third_octave_gains_db(*fitted("mild"), 10).max() < 3


def test_an_ear_without_an_audiogram_gets_no_gain():
    speech = synthetic_speech()[:32000]
    left, right = Amplifier(fitted("mild")[1]).process(speech).T
    assert np.abs(right - speech)[40:].max() < 1e-6
    assert level_db(left) > level_db(speech) + 1


def test_it_adds_no_delay():
    click = np.zeros(4000)
    click[2001] = 0.01
    assert np.abs(fitted("sloping", rule="nal-r")[0](click)).argmax() == 2001


def test_the_core_refuses_a_table_that_is_out_of_range(native):
    table = fitted("mild")[1].table.copy()
    assert table.nbytes == native.ffi.sizeof("ph_fitting")
    table["ears"]["gain_db_q8"][1, 9, 19] = 81 * 256
    with pytest.raises(InputError, match="out of range"):
        backend_module("c", "enhancer").Amplifier(table)
