"""The default tracker with its shipped weights."""

import numpy as np
import pytest
import soundfile

from pyhearing.scenes.tracking import counted_frames
from pyhearing.scenes.voices import synthetic_speech
from pyhearing.scenes.workshop import machine_noise, workshop_scene
from pyhearing.tracking import track
from quantize.recipes.tracking.float_tracker import float_track
from tests.pairs import plane_wave, with_hiss


def follow(audio, spacing_m=0.13):
    """Angles (NaN: none), speech flags and confidences."""
    return np.array(track(audio, 16000, spacing=spacing_m), float).T[1:]


def test_near_the_float_tracker(still_scene):
    angles, speech, confidences = follow(still_scene.mixture)
    float_angles, float_speech, float_confidences = float_track(still_scene.mixture, 0.13)
    assert np.abs(angles - float_angles)[50:].max() < 1
    assert np.abs(confidences - float_confidences)[50:].max() < 0.05
    assert np.mean(speech == float_speech) > 0.97


@pytest.mark.parametrize("spacing_m", [0.03, 0.13, 0.2])
@pytest.mark.parametrize("angle_deg", [0, 33, 72, 90, 126, 180])
def test_angles_agree_with_geometry(angle_deg, spacing_m):
    angles, _, confidences = follow(
        with_hiss(plane_wave(synthetic_speech()[:48000], angle_deg, spacing_m)), spacing_m
    )
    # A pair is least precise along its own axis.
    assert np.abs(angles[50:] - angle_deg).max() < (15 if angle_deg in (0, 180) else 6)
    assert confidences[50:].min() > 0.6


CHANGES = {
    "as it is": lambda x: x,
    "at -60 dBFS in 16 bits": lambda x: np.rint(x * 1036).astype(np.int16),
    "clipped": lambda x: (x * 15).clip(-1, 1),
    "offset": lambda x: x + np.float32([0.3, -0.2]),
    "6 dB apart": lambda x: x * [1, 0.5],
    "inverted": lambda x: x * [1, -1],
    "after silence": lambda x: np.concatenate([np.zeros((32000, 2)), x]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_talker_is_held_against_a_machine(still_scene, change):
    angles, _, _ = follow(CHANGES[change](still_scene.mixture))
    assert np.abs(angles[-300:] - still_scene.angle_deg).max() < 10


def test_a_jump_is_followed_within_a_second():
    scene, truth_deg = workshop_scene([50, 110], seconds=8)
    errors = np.abs(follow(scene.mixture)[0] - truth_deg[::320])
    assert errors[50:200].max() < 10 and errors[250:].max() < 10


def test_a_long_pause_beside_a_machine_moves_nothing():
    talker = plane_wave(np.pad(synthetic_speech()[:64000], (0, 30 * 16000)), 60)
    machine = plane_wave(machine_noise(len(talker), np.random.default_rng(0)) * 0.02, 140)
    angles, speech, _ = follow(with_hiss(talker + machine))
    assert np.abs(angles[100:] - 60).max() < 5
    assert speech[250:].mean() < 0.02


@pytest.mark.parametrize(("spacing_m", "gains"), [(0.008, (1, 1)), (0.13, (1, 0)), (0.13, (0, 1))])
def test_speech_is_flagged_without_a_direction_to_go_by(spacing_m, gains):
    talker = plane_wave(np.pad(synthetic_speech()[:64000], (160000, 0)), 0, spacing_m)
    _, speech, _ = follow(with_hiss(talker, 3e-3) * gains, spacing_m)
    assert speech[counted_frames(talker)].mean() > 0.85 and speech[:500].mean() < 0.05


def test_a_dead_microphone_holds_the_angle_with_no_confidence(still_scene):
    audio = still_scene.mixture.copy()
    audio[48000:80000, 1] = 0
    angles, _, confidences = follow(audio)
    assert (angles[150:250] == angles[149]).all() and not confidences[150:250].any()
    assert np.abs(angles[250:] - still_scene.angle_deg).max() < 10 and confidences[-1] > 0.8


def test_a_real_room_with_babble_and_a_second_talker(shared_data):
    audio, _ = soundfile.read(shared_data / "recordings/isclp_linear_8cm/room_mix_snr00.flac")
    assert abs(np.nanmedian(follow(audio[:, [0, 2]], 0.16)[0]) - 89) < 3
