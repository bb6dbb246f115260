"""Files and the command line, as users meet them."""

import csv
import json
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from pyhearing import enhance
from pyhearing.cli import main
from pyhearing.scenes.scores import si_sdr_db
from tests.signals import level_db

COMMAND = [sys.executable, "-m", "pyhearing"]


@pytest.fixture(scope="module")
def pair(still_scene):
    return np.round(still_scene.mixture[:48000] * 32768).astype(np.int16)


@pytest.fixture
def folder(tmp_path, monkeypatch, pair):
    monkeypatch.chdir(tmp_path)
    soundfile.write("in.wav", pair, 16000)
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_json_is_the_only_thing_on_standard_output(folder, pair, capsys):
    assert main(["enhance", "in.wav", "out.wav", "--method", "iva", "--look", "50", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report.keys() == {"method", "backend", "delay_ms", "real_time_factor", "updated_fraction"}
    assert report["delay_ms"] == 128
    assert 0.5 < report["updated_fraction"] <= 1
    np.testing.assert_array_equal(
        soundfile.read("out.wav", dtype="int16")[0], enhance(pair, 16000, "iva", 50)
    )


@pytest.mark.parametrize(
    ("name", "container", "subtype", "same_db"),
    [
        ("a.wav", "WAV", "PCM_24", 90),
        ("a.wav", "WAVEX", "PCM_32", 90),
        ("a.wav", "WAV", "DOUBLE", 90),
        ("a.wav", "RF64", "FLOAT", 90),
        ("Café take 1.WAV", "WAV", "PCM_16", 60),
        ("a.flac", "FLAC", "PCM_24", 90),
        ("a.aif", "AIFF", "PCM_16", 60),
        ("a.ogg", "OGG", "VORBIS", 8),
        ("a.mp3", "MP3", "MPEG_LAYER_III", 8),
    ],
)
def test_every_container_gives_the_plain_files_result(folder, pair, name, container, subtype, same_db):
    quality = {"compression_level": 0} if container in ("OGG", "MP3") else {}
    soundfile.write(name, pair / 32768, 16000, subtype, format=container, **quality)
    assert main(["enhance", name, f"out {name}", "--look", "50"]) == 0
    assert si_sdr_db(soundfile.read(f"out {name}")[0], enhance(pair / 32768, 16000, look=50)) > same_db


def test_channels_count_from_0(folder, pair):
    soundfile.write("five.wav", np.insert(pair[:, ::-1], [0, 1, 2], 99, axis=1), 16000)
    assert main(["enhance", "five.wav", "out.wav", "--channels", "3,1"]) == 0
    np.testing.assert_array_equal(soundfile.read("out.wav", dtype="int16")[0], enhance(pair, 16000))


@pytest.mark.parametrize("name", ["out.wav", "out.flac", "out.ogg", "out.mp3"])
def test_an_audiogram_gives_two_ears_and_the_written_samples_keep_the_ceiling(folder, pair, name):
    (folder / "ears.csv").write_text("frequency,left,right\n500,80,\n4000,90,\n")
    soundfile.write("loud.wav", np.sign(pair) * 0.9, 44100)
    assert main(["enhance", "loud.wav", name, "--audiogram", "ears.csv", "--ceiling-db-spl", "90"]) == 0
    output, rate = soundfile.read(name)
    assert (rate, output.shape) == (44100, pair.shape)
    assert 0.05 < np.abs(output).max() <= 10 ** ((90 - 105) / 20)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.wav old.wav", "No such file"),
        (". old.wav", "directory"),
        ("empty.wav old.wav", "empty"),
        ("no-frames.wav old.wav", "empty"),
        ("text.wav old.wav", "not audio"),
        ("cut.flac old.wav", "cut off"),
        ("nan.wav old.wav", "NaN"),
        ("mono.wav old.wav", "mono"),
        ("three.wav old.wav", "--channels"),
        ("three.wav old.wav --channels 1,3", "0 to 2"),
        ("three.wav old.wav --channels 1,1", "different"),
        ("in.wav old.wav --channels 1", "two channel numbers"),
        ("in.wav old.wav --look 200", "0 to 180"),
        ("in.wav old.wav --spacing 13", "metres"),
        ("in.wav old.wav --method other", "invalid choice"),
        ("in.wav old.wav --rule nal-r", "needs --audiogram"),
        ("in.wav old.wav --audiogram text.wav", "header"),
        ("in.wav in.wav", "same file"),
        ("in.wav link.wav", "same file"),
        ("in.wav nowhere/out.wav", "does not exist"),
        ("in.wav out.txt", "format"),
        ("in.wav", "required"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(folder, pair, capfd, arguments, cause):
    for name, text in {"empty.wav": "", "text.wav": "not a sound\n" * 9, "old.wav": "keep me"}.items():
        (folder / name).write_text(text)
    for name, audio in {"no-frames": pair[:0], "mono": pair[:, 0], "three": pair[:, [0, 1, 1]]}.items():
        soundfile.write(f"{name}.wav", audio, 16000)
    soundfile.write("nan.wav", np.append(pair / 32768, [[0, np.nan]], axis=0), 16000, "FLOAT")
    soundfile.write("cut.flac", pair, 16000)
    (folder / "cut.flac").write_bytes((folder / "cut.flac").read_bytes()[:60000])
    (folder / "link.wav").symlink_to("in.wav")
    before = contents(folder)
    assert main(["enhance", *arguments.split()]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert contents(folder) == before


@pytest.mark.parametrize(("name", "limit"), [("out.wav", 20000), ("out.flac", 20000), ("out.ogg", 6000)])
def test_a_full_disk_leaves_no_output(folder, name, limit):
    before = contents(folder)
    result = subprocess.run(
        [*COMMAND, "enhance", "in.wav", name],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "disk is full" in result.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_output(folder, pair, stop):
    soundfile.write("long.wav", np.tile(pair, (200, 1)), 16000)
    with subprocess.Popen(
        [*COMMAND, "enhance", "long.wav", "out.flac"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(path.stat().st_size for path in folder.glob(".partial*")):
            time.sleep(0.001)
        process.send_signal(stop)
        assert process.communicate()[1] == "pyhearing: interrupted\n"
    assert process.returncode == 130
    assert {path.name for path in folder.iterdir()} == {"in.wav", "long.wav"}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy"}), (["enhance", "in.wav", "out.wav"], {"numba", "scipy", "torch", "matplotlib"})],
)
def test_only_what_the_job_needs_is_imported(native, folder, arguments, unwanted):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True
    )
    assert result.returncode == 0
    assert not unwanted & {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}


def test_files_from_real_editors_and_recorders(folder, shared_data, capfd):
    real = shared_data / "formats" / "containers"
    for row in csv.DictReader((real / "index.csv").read_text().splitlines()):
        status, message = main(["enhance", str(real / row["file"]), "out.wav"]), capfd.readouterr().err
        if row["channels"] == "2":
            written = soundfile.info("out.wav")
            assert (status, written.samplerate, written.frames) == (
                0,
                int(row["rate"]),
                int(row["frames"]),
            ), row
        else:
            assert status == 2
            assert ("mono" if row["channels"] == "1" else "--channels") in message


def test_a_real_recording_is_enhanced_in_step(folder, shared_data):
    mixture = shared_data / "recordings" / "isclp_linear_8cm" / "room_mix_snr00.flac"
    assert main(["enhance", str(mixture), "out.wav", "--channels", "0,2", "--spacing", "0.16"]) == 0
    before, after = soundfile.read(mixture)[0][:, 0], soundfile.read("out.wav")[0]
    assert correlate(after, before).argmax() == len(before) - 1
    assert -12 < level_db(after) - level_db(before) < -1


@pytest.mark.parametrize("name", ["cut.wav", "cut.aiff", "cut.ogg", "cut.mp3"])
def test_a_file_that_is_cut_off_is_used_as_far_as_it_goes_and_named(folder, pair, caplog, name):
    soundfile.write(name, pair, 16000)
    assert main(["enhance", name, "whole.wav"]) == 0
    assert not caplog.text
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) * 2 // 3])
    assert main(["enhance", name, "out.wav"]) == 0
    assert f"{name} is cut off" in caplog.text
