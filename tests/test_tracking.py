"""`pyhearing.track`, `Tracker` and `pyhearing track`."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import pyhearing
from pyhearing.cli import main
from pyhearing.model import MODELS_DIR, save_model, shipped_model
from pyhearing.scenes.voices import synthetic_speech
from pyhearing.tracking import TRACKERS, Frame, Tracker, plot
from tests.pairs import plane_wave, with_hiss

AUDIO = np.rint(with_hiss(plane_wave(np.pad(synthetic_speech()[:40000], (8000, 0)), 60)) * 32768).astype(
    np.int16
)


def median_angle(frames):
    return np.median([frame.angle for frame in frames if frame.speech])


@pytest.mark.parametrize("method", TRACKERS)
def test_every_method_finds_a_talker(method):
    frames = pyhearing.track(AUDIO, 16000, method=method)
    assert [frame.time for frame in frames] == [hop / 50 for hop in range(1, 151)]
    assert not any(frame.speech for frame in frames[:25])
    assert abs(median_angle(frames) - 60) < 1.5
    assert abs(median_angle(pyhearing.track(AUDIO[:, ::-1], 16000, method=method)) - 120) < 1.5


@pytest.mark.parametrize("method", TRACKERS)
def test_an_offset_alone_has_no_speech_and_no_angle(method):
    assert {frame[1:] for frame in pyhearing.track(np.full((3200, 2), 0.5), 16000, method)} == {
        (None, False, 0)
    }


@pytest.mark.parametrize("frames", [0, 319, 320, 639])
def test_only_whole_hops_give_estimates(frames):
    assert len(pyhearing.track(AUDIO[:frames], 16000)) == frames // 320


def test_the_stream_equals_the_function_and_resets():
    stream, expected = Tracker(), pyhearing.track(AUDIO, 16000)
    padded = np.pad(AUDIO, ((0, stream.delay), (0, 0)))
    for _ in range(2):
        assert [
            frame for block in np.split(padded, [0, 1, 700, 9000]) for frame in stream.process(block)
        ] == expected
        stream.reset()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "music"}, "choose from steered"),
        ({"spacing": 13}, "spacing"),
        ({"backend": "gpu"}, "backend"),
        ({"model": MODELS_DIR / "paper.safetensors"}, "needs a steered model"),
        ({"method": "gcc", "model": MODELS_DIR / "paper.safetensors"}, "takes no model"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        pyhearing.track(AUDIO, 16000, **options)


def test_a_model_of_another_shape_is_refused(tmp_path):
    save_model(
        replace(shipped_model("steered"), constants=np.ones(5, np.int32)), tmp_path / "odd.safetensors"
    )
    with pytest.raises(ValueError, match="5 constants"):
        Tracker(model=tmp_path / "odd.safetensors")


@pytest.fixture
def pair():
    return AUDIO[:, [1, 1, 0]]


def test_the_command_prints_json_and_draws(folder, capsys):
    assert main(["track", "in.wav", "--channels", "2,0", "--json", "--plot", "track.png"]) == 0
    printed = [
        (one["time"], one["angle"], one["speech"]) for one in json.loads(capsys.readouterr().out)["frames"]
    ]
    assert printed == [frame[:3] for frame in pyhearing.track(AUDIO, 16000)]
    assert (folder / "track.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("frames", [100, 700_000])
def test_the_json_of_any_length_is_the_files_frames(folder, capsys, frames):
    soundfile.write("in.wav", np.resize(AUDIO, (frames, 2)), 16000)
    assert main(["track", "in.wav", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["frames"] == [
        frame._asdict() | {"confidence": pytest.approx(frame.confidence, abs=0.00051)}
        for frame in pyhearing.track_file("in.wav")
    ]


def test_the_command_prints_a_row_every_half_second(folder, capsys):
    assert main(["track", "in.wav", "--channels", "2,0", "--method", "gcc"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    assert len(rows) == 6 and rows[0] == ["0.50", "-", "0.00", "0%"] and rows[2][:2] == ["1.50", "60.4"]


def test_a_long_plot_is_thinned_but_every_frame_passes(tmp_path, monkeypatch):
    monkeypatch.setattr(plot, "_MOST_FRAMES", 8)
    frames = [Frame(hop / 50, hop, True, 1) for hop in range(100)]
    assert list(plot.plotted(frames, tmp_path / "long.svg", truth_deg=np.arange(100))) == frames
    assert (tmp_path / "long.svg").exists()
