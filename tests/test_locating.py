"""`pyhearing.locate` and `pyhearing locate`, as users call them."""

import json

import numpy as np
import pytest
import soundfile

from pyhearing import InputError, locate, sphere
from pyhearing import constants as c
from pyhearing.cli import main
from pyhearing.locating import METHODS, Locator, locate_file
from pyhearing.model import MODELS_DIR
from pyhearing.scenes.direction_scores import matched_errors
from tests.sensor_signals import plane_wave, room_scene


def worst_deg(talkers, truth):
    assert len(talkers) == len(truth)
    return matched_errors(talkers, truth)[:, 0].max()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("angles", [(30, 10), (135, -40), (-100, 60), (-45, 0), (180, 0), (0, 90), (0, -90)])
def test_geometry(method, angles):
    audio = plane_wave(*angles, 8000) + np.random.default_rng(0).normal(0, 3e-4, (8000, 4))
    error_deg = worst_deg(
        locate(audio, 8000, "avs", method=method), sphere.to_vectors([angles[0]], angles[1])
    )
    assert error_deg < (3 if method.startswith("dnn") else 1)


@pytest.mark.parametrize("method", METHODS)
def test_two_talkers_in_a_room(method):
    scene = room_scene()
    talkers = locate(scene.mixture, 8000, "avs", 2, method)
    assert worst_deg(talkers, scene.directions) < (4 if method == "compact" else 12)
    assert talkers[0].weight >= talkers[1].weight
    assert sum(talker.weight for talker in talkers) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_counts_the_talkers(count):
    assert worst_deg(locate(room_scene(count).mixture, 8000, "avs"), room_scene(count).directions) < 6


@pytest.mark.parametrize("method", METHODS)
def test_noise_has_no_talker(method):
    assert locate(np.random.default_rng(0).normal(0, 0.1, (24000, 4)), 8000, "avs", method=method) == []


def test_steady_sounds_are_no_talker_but_are_found_on_request():
    rng, manifold = np.random.default_rng(0), [0.6, 0, 0.8, 1]
    fan = rng.normal(0, 0.05, (60 * 8000, 1)) * manifold
    assert locate(fan, 8000, "avs") == []
    assert worst_deg(locate(fan[:16000], 8000, "avs", 1), np.array([manifold[:3]])) < 3
    assert locate(np.full((16000, 4), 0.3), 8000, "avs") == []


@pytest.mark.parametrize("hiss", [0, 3e-4, 1e-2])
@pytest.mark.parametrize("span", [(0, 24000), (8050, 24000), (3000, 17000)])
@pytest.mark.parametrize("frequency_hz", [382, 1000, 2547])
def test_a_pure_tone_is_no_talker_but_is_found_on_request(frequency_hz, span, hiss):
    manifold, hum = [0.6, 0, 0.8, 1], np.random.default_rng(0).normal(0, hiss, (24000, 4))
    hum[slice(*span)] += 0.3 * np.sin(2 * np.pi * frequency_hz / 8000 * np.arange(*span))[:, None] * manifold
    assert locate(hum, 8000, "avs") == []
    assert worst_deg(locate(hum, 8000, "avs", 1), np.array([manifold[:3]])) < 5


@pytest.mark.parametrize("backend", ["c", "numba"])
def test_later_beeps_take_nothing_from_the_evidence_of_speech(native, backend):
    stream, time_s = Locator("avs", backend=backend), np.arange(16000) / 8000
    beep = 0.03 * (np.sin(2 * np.pi * 1000 * time_s) * (time_s < 1))[:, None] * [0.6, 0, 0.8, 1]
    hiss, evidence = np.random.default_rng(0).normal(0, 1e-4, (8, 16000, 4)), []
    stream.process(room_scene().mixture)
    for block in beep + hiss:
        stream.process(block)
        evidence.append(stream._engine.sums[c.PH_DIRECTION_MAP_EVIDENCE])
    assert evidence[-1] >= evidence[2] > 0


@pytest.mark.parametrize("backend", ["c", "numba"])
@pytest.mark.parametrize("method", METHODS)
def test_blocks_and_backends_change_nothing(native, method, backend):
    audio = room_scene().mixture[4000:7000]
    whole, pieces = Locator("avs", method), Locator("avs", method, backend=backend)
    whole.process(audio)
    pieces.process(audio[:300])
    pieces.reset()
    for block in np.split(audio, [0, 1, 38, 166, 966]):
        pieces.process(block)
    np.testing.assert_allclose(
        pieces.talkers(2), whole.talkers(2), rtol=0, atol=0 if method == "compact" else 1e-6
    )
    assert whole.talkers(2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"layout": None}, "layout is missing"),
        ({"layout": "acn"}, "unknown layout"),
        *(({"talkers": count}, "talkers must be") for count in (0, -1, 13, 1.5, True)),
        ({"method": "best"}, "unknown method"),
        ({"method": "isdr", "model": "any"}, "takes no model"),
        ({"model": MODELS_DIR / "tlsb.safetensors"}, "needs a locator model"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        locate(**{"x": np.zeros((100, 4)), "rate": 8000, "layout": "avs", **options})


def test_measured_rooms(shared_data):
    from bench.locating.trials import measured_rooms
    from pyhearing.scenes.corpus import Corpus

    corpus, rng = Corpus.load([shared_data / "speech" / "librispeech"], [], "test"), np.random.default_rng(0)
    trials = [
        room.scene(corpus, [20, -90], 15, rng)
        for room in measured_rooms(sorted(shared_data.glob("rir/*_foa")))
    ]
    assert np.median([worst_deg(locate(one.mixture, 8000, "avs", 2), one.directions) for one in trials]) < 12


def test_command_reports_and_draws_talkers_over_time(tmp_path, capsys):
    turns = np.concatenate(
        [plane_wave(60, 0, 16000), np.zeros((16000, 4)), plane_wave(-120, 20, 12000, voice=1)]
    )
    soundfile.write(path := tmp_path / "turns.flac", turns[:, [3, 1, 2, 0]], 8000)
    command = ["locate", str(path), "--layout", "ambix", "--every", "2"]
    assert main([*command, "--json", "--plot", str(tmp_path / "map.png")]) == 0
    result = json.loads(capsys.readouterr().out)
    azimuths = [
        [round(one["azimuth"] / 10) for one in part["talkers"]] for part in [*result["intervals"], result]
    ]
    assert [*azimuths[:3], sorted(azimuths[3])] == [[6], [], [-12], [-12, 6]]
    assert [(one["start"], one["end"]) for one in result["intervals"]] == [(0, 2), (2, 4), (4, 5.5)]
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert main(command) == 0
    assert "no talkers" in capsys.readouterr().out


def test_a_b_format_file_names_its_layout(tmp_path, caplog):
    u, v, w, o = plane_wave(100, 20).T
    soundfile.write(path := tmp_path / "b.amb", np.column_stack([o / 2**0.5, u, v, w]), 8000, format="WAVEX")
    pcm, b_format = bytes.fromhex("00001000800000aa00389b71"), bytes.fromhex("2107d3118644c8c1ca000000")
    path.write_bytes(path.read_bytes().replace(pcm, b_format, 1))
    assert worst_deg(locate_file(path).talkers, sphere.to_vectors([100], 20)) < 2
    locate_file(path, "ambix")
    assert "says it is fuma" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"), [([], "layout"), (["--layout", "avs", "--talkers", "0"], "talkers")]
)
def test_command_fails_in_one_line(tmp_path, capsys, options, cause):
    soundfile.write(path := tmp_path / "in.wav", np.zeros((800, 4)), 8000)
    assert main(["locate", str(path), *options, "--plot", str(tmp_path / "map.png")]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [path])
    assert cause in printed.err
