import json

import numpy as np
import pytest
import soundfile

from pyhearing import InputError
from pyhearing.cli import main
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import PairRoom, enhancement_scene
from pyhearing.scenes.scores import si_sdr_db
from pyhearing.scenes.voices import synthetic_corpus
from tests.signals import level_db


@pytest.mark.parametrize("angle_deg", [0, 60, -120, 180])
def test_the_lag_between_the_microphones_follows_the_pair_angle(angle_deg):
    response = PairRoom.random(0.2, 0.2, np.random.default_rng(0)).responses([(angle_deg, 1.0)])[0]
    first, second = np.abs(response).argmax(axis=0)
    assert second - first == pytest.approx(0.2 * np.cos(np.radians(angle_deg)) / 343 * 16000, abs=1)


def test_a_scene_has_its_stated_levels_and_is_repeatable():
    scene, again = (
        enhancement_scene(synthetic_corpus(), "phone", "talker", 0.2, np.random.default_rng(1), 2)
        for _ in "ab"
    )
    np.testing.assert_array_equal(scene.mixture, again.mixture)
    assert level_db(scene.talker[:, 0]) == pytest.approx(-30, abs=0.01)
    assert level_db((scene.mixture - scene.talker)[:, 0]) == pytest.approx(-30, abs=0.05)


def test_si_sdr_ignores_scale():
    time = 2 * np.pi * np.arange(1000) / 100
    assert si_sdr_db(-3 * (np.sin(time) + 0.1 * np.cos(time)), np.sin(time)) == pytest.approx(20)


def test_no_talker_or_recording_is_on_both_sides_of_the_split(tmp_path):
    names = [f"speech/clean/{reader}/7/{reader}-7-000{take}.flac" for reader in range(20) for take in (0, 1)]
    for name in names + [f"noise/{place}_{part}.wav" for place in "abcd" for part in (1, 2)]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / name, np.full(10, 0.1), 16000)
    train, validation, test = (
        Corpus.load([tmp_path / "speech"], [tmp_path / "noise"], split)
        for split in ("train", "validation", "test")
    )
    assert sorted(int(one.name) for one in train.talkers + validation.talkers + test.talkers) == list(
        range(20)
    )
    assert sorted(one.name for one in train.noises + test.noises) == list("abcd")
    with pytest.raises(InputError, match="no audio"):
        Corpus.load([tmp_path / "missing"], [], "train")


def test_the_demo_writes_sound_a_picture_and_its_gain(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path / "new"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["gain_db"] > 3
    assert result == json.loads((tmp_path / "new" / "result.json").read_text())
    before, after = (soundfile.info(tmp_path / "new" / f"{name}.wav") for name in ("before", "after"))
    assert (before.channels, after.channels, before.frames) == (2, 1, after.frames)
    assert (tmp_path / "new" / "demo.png").read_bytes().startswith(b"\x89PNG")
