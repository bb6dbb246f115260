import numpy as np
import pytest
from hypothesis import given

from pyhearing.fallback import monitor
from pyhearing.fallback.monitor import DUPLICATE, FIRST_DEAD, NO_FAULT, SECOND_DEAD
from pyhearing.samples import to_core
from pyhearing.scenes.workshop import workshop_scene
from tests.signals import hard_audio


def verdicts(native, pair):
    """(fault, inverted) after each 40 samples, the same from both twins."""
    in_c, in_numba, result = native.ffi.new("ph_monitor *"), monitor.create(), []
    for hop in pair[: len(pair) // 40 * 40].reshape(-1, 80):
        native.lib.ph_monitor_listen(in_c, native.pointer(hop), 40)
        monitor.listen(in_numba, hop)
        result.append((in_c.fault, in_c.inverted))
    assert native.ffi.buffer(in_c)[:] == in_numba.tobytes()
    return result


@given(hard_audio(2, 16000))
def test_twins_agree(native, pair):
    assert len(verdicts(native, pair)) == len(pair) // 40


@pytest.mark.parametrize("level", [1, 0.03])
@pytest.mark.parametrize(
    ("mixing", "verdict"),
    [
        ([[0, 0], [0, 1]], (FIRST_DEAD, 0)),
        ([[1, 0], [0, 0.005]], (SECOND_DEAD, 0)),
        ([[1, 1], [0, 0]], (DUPLICATE, 0)),
        ([[1, 0], [0, -1]], (NO_FAULT, 1)),
    ],
)
def test_a_fault_is_found_within_a_second_and_so_is_its_end(native, still_scene, mixing, verdict, level):
    pair = still_scene.mixture * level
    pair[32000:80000] = pair[32000:80000] @ mixing
    result = verdicts(native, to_core(pair + 0.01))
    assert set(result[:800]) == set(result[2400:]) == {(NO_FAULT, 0)}
    assert set(result[1200:2000]) == {verdict}


def test_a_healthy_close_pair_is_left_alone(native):
    scene, _ = workshop_scene([90], seconds=4, spacing_m=0.008, snr_db=40)
    assert set(verdicts(native, to_core(scene.mixture))) == {(NO_FAULT, 0)}


@pytest.mark.parametrize("frequency_hz", [300, 500, 700, 857, 1000, 2100, 2572, 4150])
def test_an_alarm_along_a_wide_pair_is_not_taken_for_an_inverted_microphone(native, frequency_hz):
    time_s = np.arange(16000)[:, None] / 16000 - [0, 0.2 / 343]
    result = verdicts(native, to_core(0.3 * np.sin(2 * np.pi * frequency_hz * time_s)))
    assert not any(inverted for _, inverted in result)


def test_wind_on_one_microphone_does_not_make_the_other_dead(native, still_scene):
    wind = np.convolve(
        np.random.default_rng(0).standard_normal(len(still_scene.mixture)), np.ones(12) / 5, "same"
    )
    pair = still_scene.mixture + wind[:, None] * [1, 0]
    assert set(verdicts(native, to_core(pair))[100:]) == {(NO_FAULT, 0)}


@pytest.mark.parametrize("hiss_dbfs", [-70, -46, -35, -26])
@pytest.mark.parametrize(("sound", "channel"), [("talker", 0), ("mixture", 0), ("mixture", 1)])
def test_a_dead_microphone_that_hisses_is_found(native, still_scene, sound, channel, hiss_dbfs):
    pair, speech = getattr(still_scene, sound)[:64000].copy(), still_scene.talker[:64000, 1 - channel]
    pair[:, channel] = np.random.default_rng(0).normal(0, 10 ** (hiss_dbfs / 20), len(pair))
    is_found = np.array(verdicts(native, to_core(pair)))[600:, 0] == FIRST_DEAD + channel
    assert np.average(is_found, weights=(speech**2).reshape(-1, 40).sum(axis=1)[600:]) > 0.97


@pytest.mark.parametrize("gain", [0.99, 0.7, -0.5])
def test_a_duplicate_at_another_gain_is_found(native, still_scene, gain):
    pair = still_scene.mixture[:32000, :1] * np.array([1, gain])
    assert {fault for fault, _ in verdicts(native, to_core(pair))[100:]} == {DUPLICATE}


@pytest.mark.parametrize("frequency_hz", [500, 1000, 3000])
def test_a_tone_from_one_side_is_no_duplicate(native, frequency_hz):
    time_s = np.arange(8000)[:, None] / 16000 - [0, 0.01 / 343]
    pair = np.sin(2 * np.pi * frequency_hz * time_s) * [0.1, 0.08]
    assert set(verdicts(native, to_core(pair))) == {(NO_FAULT, 0)}


@pytest.mark.parametrize("frequency_hz", [400, 790, 1000, 1300])
def test_a_tone_that_drowns_the_talker_at_one_microphone_is_no_hiss(native, still_scene, frequency_hz):
    tone = np.sin(2 * np.pi * frequency_hz * (np.arange(64000)[:, None] - [0, 3]) / 16000)
    pair = still_scene.talker[:64000] + tone * [0.15, 0.02]
    assert set(verdicts(native, to_core(pair))[100:]) == {(NO_FAULT, 0)}


def test_an_unplugged_microphone_that_hums_is_found(native, still_scene):
    pair = still_scene.talker[:64000].copy()
    pair[:, 1] = 0.02 * np.sin(2 * np.pi * 100 * np.arange(64000) / 16000)
    is_found = np.array(verdicts(native, to_core(pair)))[600:, 0] == SECOND_DEAD
    assert np.average(is_found, weights=(pair[:, 0] ** 2).reshape(-1, 40).sum(axis=1)[600:]) > 0.9
