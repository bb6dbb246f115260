"""Training a tracker for a measured device, and the scenes that trackers are scored on."""

import numpy as np
import pytest
import soundfile

from pyhearing.errors import InputError
from pyhearing.reference.belief import free_air_phases
from pyhearing.scenes.tracking import counted_frames, errors_deg
from pyhearing.scenes.voices import synthetic_speech
from pyhearing.tracking import track
from quantize import weights
from quantize.__main__ import main
from quantize.recipes.tracking import paper, steered
from quantize.recipes.tracking.device import measured_phases
from quantize.responses import Response
from tests.pairs import plane_wave, with_hiss

# Wider than the core's free air allows, as the ears of a head are.
WIDE_M = 0.26


def response(angle_deg):
    return Response(plane_wave(np.eye(256)[64], angle_deg, WIDE_M).astype(np.float32), angle_deg, "")


def test_phases_between_measured_angles_are_those_of_the_geometry():
    phases = measured_phases([response(angle) for angle in (20, 50, 90, 90, 140, 180)])
    assert np.abs(np.exp(1j * phases) - np.exp(1j * free_air_phases(WIDE_M))).max() < 0.25


def test_too_few_angles_are_refused():
    with pytest.raises(InputError, match="three angles"):
        measured_phases([response(0), response(90)])


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    angles = range(0, 181, 30)
    sounds = {
        "speech": synthetic_speech()[:160000].reshape(4, -1),
        "noise": np.random.default_rng(0).uniform(-0.5, 0.5, (4, 16000)),
        "device": [response(angle).taps / 2 for angle in angles],
    }
    for name, rows in sounds.items():
        (tmp_path / name).mkdir()
        for index, row in enumerate(rows):
            soundfile.write(f"{name}/{index}.wav", row, 16000)
    rows = "".join(f"{index}.wav,{angle}\n" for index, angle in enumerate(angles))
    (tmp_path / "device/index.csv").write_text(f"file,angle_deg\n{rows}")
    return [
        *(f"--{name}={name}" for name in ("speech", "noise")),
        "--responses=device",
        "--device=cpu",
        "--out=run",
    ]


def test_a_steered_model_for_a_device_knows_its_geometry(folders, tmp_path, monkeypatch):
    monkeypatch.setattr(steered, "_ROOMS", dict.fromkeys(steered._ROOMS, 1))
    monkeypatch.setattr(steered, "_GROUPS_PER_ROOM", 1)
    monkeypatch.setattr(steered, "_GROUPS_PER_BATCH", 1)
    monkeypatch.setattr(steered.SteeredRecipe, "evaluation_batches", 1)
    shipped = weights.CHECKOUT / weights.TRAINED_DIR / "steered.safetensors"
    assert main(["train", "steered", *folders, "--init", str(shipped), "--steps", "1"]) == 0
    audio = with_hiss(plane_wave(synthetic_speech("john")[:48000], 45, WIDE_M))
    assert abs(track(audio, 16000, model="run/steered.safetensors")[-1].angle - 45) < 3
    assert (tmp_path / "run/listen/track.png").exists()


def test_the_papers_network_learns_a_device(folders, monkeypatch, capsys):
    monkeypatch.setattr(paper, "_ROOMS", dict.fromkeys(paper._ROOMS, 1))
    assert main(["train", "paper", *folders, "--steps", "400", "--tune-steps", "0"]) == 0
    scores = next(line for line in capsys.readouterr().out.splitlines() if "frames right" in line)
    assert float(scores.split("|")[-2]) > 2 * 100 / 7


def test_frames_count_within_10_db_of_the_mean_and_no_estimate_is_wrong():
    talker = np.repeat([0.0, 0.1, 1.0, 2.0, 0.4], 320)[:, None] * [1, 9]
    assert counted_frames(talker).tolist() == [False, False, True, True, True]
    assert errors_deg([None, np.nan, 70.0], 60).tolist() == [180, 180, 10]
