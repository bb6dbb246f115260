"""`pyhearing enhance`. What it shares with other commands is in test_files.py."""

import json
import subprocess
import sys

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


def test_json_is_the_only_thing_on_standard_output(folder, pair, capsys):
    assert main(["enhance", "in.wav", "out.wav", "--method", "iva", "--look", "50", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report.keys() == {"method", "backend", "delay_ms", "real_time_factor", "updated_fraction"}
    assert report["delay_ms"] == 128
    assert 0.5 < report["updated_fraction"] <= 1
    np.testing.assert_array_equal(
        soundfile.read("out.wav", dtype="int16")[0], enhance(pair, 16000, "iva", 50)
    )


@pytest.mark.parametrize("name", ["out.wav", "out.flac", "out.ogg", "out.mp3"])
def test_an_audiogram_gives_two_ears_and_the_written_samples_keep_the_ceiling(folder, pair, name):
    (folder / "ears.csv").write_text("frequency,left,right\n500,80,\n4000,90,\n")
    soundfile.write("loud.wav", np.sign(pair) * 0.9, 44100)
    assert main(["enhance", "loud.wav", name, "--audiogram", "ears.csv", "--ceiling-db-spl", "90"]) == 0
    output, rate = soundfile.read(name)
    assert (rate, output.shape) == (44100, pair.shape)
    assert 0.05 < np.abs(output).max() <= 10 ** ((90 - 105) / 20)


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


def test_a_real_recording_is_enhanced_in_step(folder, shared_data):
    mixture = shared_data / "recordings" / "isclp_linear_8cm" / "room_mix_snr00.flac"
    assert main(["enhance", str(mixture), "out.wav", "--channels", "0,2", "--spacing", "0.16"]) == 0
    before, after = soundfile.read(mixture)[0][:, 0], soundfile.read("out.wav")[0]
    assert correlate(after, before).argmax() == len(before) - 1
    assert -12 < level_db(after) - level_db(before) < -1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("out.wav --look 200", "0 to 180"),
        ("out.wav --spacing 13", "metres"),
        ("out.wav --method other", "invalid choice"),
        ("out.wav --rule nal-r", "needs --audiogram"),
        ("", "required"),
    ],
)
def test_a_bad_option_gets_one_line(folder, capfd, options, cause):
    assert main(["enhance", "in.wav", *options.split()]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1) and cause in err


@pytest.mark.parametrize(
    ("name", "same_db"),
    [("Café take 1.WAV", 90), ("a.rf64", 90), ("a.flac", 90), ("a.aif", 90), ("a.ogg", 8), ("a.mp3", 8)],
)
def test_the_outputs_name_picks_its_format_and_24_bits_stay(folder, pair, name, same_db):
    soundfile.write("in.wav", pair, 16000, "PCM_24")
    assert main(["enhance", "in.wav", name, "--look", "50"]) == 0
    assert si_sdr_db(soundfile.read(name)[0], enhance(pair / 32768, 16000, look=50)) > same_db
