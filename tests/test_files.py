"""Files as users bring them, through every command."""

import csv
import json
import resource
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from pyhearing.cli import main
from pyhearing.files.reading import AudioReader
from pyhearing.model import MODELS_DIR
from pyhearing.scenes.scores import si_sdr_db
from tests.sensor_signals import plane_wave

PROGRAM = [sys.executable, "-m", "pyhearing"]
COMMANDS = {
    "enhance": "enhance {IN} {OUT}.wav --look 50",
    "simulate": "simulate {IN} --link asha --out {OUT}.wav --look 50",
    "track": "track {IN}",
    "locate": "locate {IN} --layout avs --talkers 1",
}
each_command = pytest.mark.parametrize("name", COMMANDS)
EARS = "frequency,left,right\n500,30,\n4000,50,\n"


def command(name, source="in.wav", out="out"):
    return [*(word.format(IN=source, OUT=out) for word in COMMANDS[name].split()), "--json"]


@pytest.fixture
def audio(name, still_scene, tmp_path, monkeypatch):
    """What suits the command, in 16 bits; also as in.wav, in a new working folder."""
    sound = plane_wave(60, 20, 48000) if name == "locate" else still_scene.mixture[:48000]
    sound = np.round(sound.astype(float) * 32768) / 32768
    monkeypatch.chdir(tmp_path)
    soundfile.write("in.wav", (sound * 32768).astype(np.int16), 16000)
    return sound


def result(name, source, capfd, *options):
    assert main([*command(name, source), *options]) == 0
    report = json.loads(capfd.readouterr().out)
    if name == "track":
        return np.array([frame["angle"] or 0 for frame in report["frames"]])
    if name == "locate":
        return np.array([[*talker.values()] for talker in report["talkers"]])
    return soundfile.read("out.wav")[0]


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(arguments, cause, capfd):
    before = contents()
    assert main(arguments) == 2, arguments
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1) and cause in err, arguments
    assert contents() == before, arguments


@each_command
def test_every_container_gives_the_plain_files_result(name, audio, capfd):
    plain = result(name, "in.wav", capfd)
    for source, container, subtype in [
        ("a.wav", "WAV", "PCM_24"),
        ("a.wav", "WAVEX", "PCM_32"),
        ("a.wav", "WAV", "DOUBLE"),
        ("a.wav", "RF64", "FLOAT"),
        ("Café take 1.WAV", "WAV", "PCM_24"),
        ("a.flac", "FLAC", "PCM_24"),
        ("a.aif", "AIFF", "PCM_16"),
        ("a.ogg", "OGG", "VORBIS"),
        *([] if name == "locate" else [("a.mp3", "MP3", "MPEG_LAYER_III")]),  # It holds two channels.
    ]:
        quality = {"compression_level": 0} if container in ("OGG", "MP3") else {}
        soundfile.write(source, audio, 16000, subtype, format=container, **quality)
        other = result(name, source, capfd)
        if quality:
            assert (
                si_sdr_db(other, plain) > 8 if "OUT" in COMMANDS[name] else np.median(abs(other - plain)) < 2
            )
        else:
            np.testing.assert_allclose(other, plain, atol=2**-15, rtol=0, err_msg=subtype)


@pytest.mark.parametrize("name", ["enhance", "simulate", "track"])
def test_channels_are_picked_from_0_among_up_to_1024(name, audio, capfd):
    soundfile.write("in.wav", audio[:16000], 16000)
    soundfile.write("many.wav", np.pad(audio[:16000, ::-1], ((0, 0), (1022, 0))), 16000)
    picked = result(name, "many.wav", capfd, "--channels", "1023,1022")
    np.testing.assert_array_equal(picked, result(name, "in.wav", capfd))
    for channels, cause in {"1,1024": "0 to 1023", "1,1": "different", "1": "two channel numbers"}.items():
        assert_refused([*command(name, "many.wav"), "--channels", channels], cause, capfd)


@each_command
def test_a_bad_file_gets_one_line_and_changes_nothing(name, audio, capfd):
    for path, text in {"empty.wav": "", "text.wav": "not a sound\n" * 9, "out.wav": "keep me"}.items():
        Path(path).write_text(text)
    soundfile.write("no-frames.wav", audio[:0], 16000)
    soundfile.write("mono.wav", audio[:, 0], 16000)
    soundfile.write("five.wav", audio[:, [0, 1, 1, 1, 1]], 16000)
    soundfile.write("slow.wav", audio, 3999)
    soundfile.write("fast.wav", audio, 768001)
    soundfile.write("nan.wav", np.vstack([audio, audio[:1] * np.nan]), 16000, "FLOAT")
    soundfile.write("scaled.wav", audio * 32768, 16000, "FLOAT")
    soundfile.write("cut.flac", audio, 16000)
    Path("cut.flac").write_bytes(Path("cut.flac").read_bytes()[:-5000])
    Path("header.wav").write_bytes(Path("in.wav").read_bytes()[:30])
    for source, cause in {
        "missing.wav": "No such file",
        ".": "directory",
        "empty.wav": "empty",
        "no-frames.wav": "empty",
        "text.wav": "not audio",
        "header.wav": "damaged",
        "cut.flac": "cut off",
        "nan.wav": "NaN",
        "scaled.wav": "32768",
        "mono.wav": "mono",
        "five.wav": "4 channels" if name == "locate" else "--channels",
        "slow.wav": "sample rate",
        "fast.wav": "sample rate",
    }.items():
        assert_refused(command(name, source), cause, capfd)
    if name != "enhance":
        assert_refused([*command(name, "nan.wav"), "--plot", "a.png"], "NaN", capfd)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(
            (line.format(out), cause)
            for line in (
                "enhance in.wav {}.wav",
                "simulate in.wav --link asha --out {}.wav",
                "simulate in.wav --link asha --plot {}.png",
            )
            for out, cause in {"link": "same file", "nowhere/out": "does not exist"}.items()
        ),
        ("enhance in.wav in.wav", "same file"),
        ("enhance in.wav ears.wav --audiogram ears.wav", "same file"),
        ("enhance in.wav model.wav --tracker-model model.wav", "same file"),
        ("simulate in.wav --link asha --out ears.wav --audiogram ears.wav", "same file"),
        ("simulate in.wav --link on-aid --out ears.wav --audiogram ears.wav", "same file"),
        ("simulate in.wav --link asha --out model.wav --tracker-model model.wav", "same file"),
        ("simulate in.wav --link asha --plot ears.png --audiogram ears.png", "same file"),
        ("track in.wav --plot model.png --model model.png", "same file"),
        ("track in.wav --plot link.png", "same file"),
        ("track in.wav --plot nowhere/a.png", "does not exist"),
        ("locate in.wav --layout avs --plot link.png", "same file"),
        ("locate in.wav --layout avs --plot nowhere/a.png", "does not exist"),
        ("fit ears.png --plot ears.png", "same file"),
        ("fit ears.png --plot nowhere/a.png", "does not exist"),
        ("demo --out in.wav", "cannot make the folder"),
        ("export in.wav", "it is a file"),
        ("export loop.wav", "loop.wav"),
        ("enhance in.wav out.txt", "format"),
        ("enhance in.wav loop.wav", "form a loop"),
        ("enhance fast.wav out.ogg", "cannot hold 384000 Hz"),
        ("enhance fast.wav out.mp3", "cannot hold 384000 Hz"),
        *(
            (f"{line} {source}", cause)
            for line in ("fit", "enhance in.wav out.wav --audiogram", "export core --audiogram")
            for source, cause in {
                "no.csv": "No such",
                "empty": "header",
                "in.wav": "in.wav",
                "big": "1 MB",
            }.items()
        ),
        *(
            (f"{line} --model {source}", cause)
            for line in ("enhance in.wav out.wav", "track in.wav", "export core")
            for source, cause in {"none": "No such", "empty": "damaged", "in.wav": "damaged"}.items()
        ),
    ],
)
@pytest.mark.parametrize("name", ["enhance"])
def test_a_bad_output_audiogram_or_model_gets_one_line_and_changes_nothing(audio, capfd, arguments, cause):
    for suffix in ("wav", "png"):
        Path(f"link.{suffix}").symlink_to("in.wav")
        Path(f"ears.{suffix}").write_text(EARS)
        Path(f"model.{suffix}").write_bytes((MODELS_DIR / "steered.safetensors").read_bytes())
    Path("loop.wav").symlink_to("loop.wav")
    Path("empty").touch()
    Path("big").write_text(EARS + " " * 2**20)
    soundfile.write("fast.wav", audio, 384000)
    assert_refused(arguments.split(), cause, capfd)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *(("enhance", f"enhance in.wav out.{suffix}") for suffix in ("wav", "flac", "ogg")),
        ("simulate", "simulate in.wav --link asha --out out.wav"),
        ("track", "track in.wav --plot a.png"),
        ("locate", "locate in.wav --layout avs --plot a.svg"),
        ("enhance", "fit ears.csv --plot a.pdf"),
        ("enhance", "demo --out ."),
        ("enhance", "export core"),
    ],
)
def test_a_full_disk_leaves_no_output(audio, capfd, monkeypatch, arguments):
    Path("ears.csv").write_text(EARS)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert main(arguments.split()) == 0  # Old outputs must survive, and what is cached is written now.
    Path("core/src/fft.c").unlink(missing_ok=True)
    Path("core/src/iva.c").unlink(missing_ok=True)
    capfd.readouterr()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (6000, limits[1]))
    try:
        assert_refused(arguments.split(), "too large", capfd)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("name", "stop"), [("enhance", signal.SIGTERM), *((name, signal.SIGINT) for name in COMMANDS)]
)
def test_an_interruption_leaves_no_output(name, audio, stop):
    soundfile.write("in.wav", np.tile(audio, (100, 1)), 16000)
    with subprocess.Popen(
        [*PROGRAM, *command(name), *([] if "OUT" in COMMANDS[name] else ["--plot", "a.png"])],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(Path().glob(".partial*")):
            time.sleep(0.001)
        process.send_signal(stop)
        assert process.communicate() == ("", "pyhearing: interrupted\n")
    assert process.returncode == 130
    assert list(Path().iterdir()) == [Path("in.wav")]


@pytest.mark.parametrize("name", ["enhance", "track", "locate"])
def test_a_long_file_takes_the_memory_of_a_short_one(name, audio, monkeypatch):
    def peak_bytes(repeats):
        soundfile.write("in.wav", np.tile(audio, (repeats, 1)), 16000)
        tracemalloc.start()
        assert main(command(name)) == 0
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    monkeypatch.setattr("pyhearing.tracking.report._SPOOL_BYTES", 1)
    with Path("printed").open("w") as printed:
        monkeypatch.setattr(sys, "stdout", printed)
        assert main(command(name)) == 0
        assert peak_bytes(100) < peak_bytes(30) + 200_000


@pytest.mark.parametrize("name", ["enhance", "simulate", "track"])
@pytest.mark.parametrize("suffix", ["wav", "rf64", "w64", "au", "aiff", "ogg", "mp3"])
def test_a_file_that_is_cut_off_is_used_as_far_as_it_goes_and_named(name, audio, caplog, suffix):
    soundfile.write(path := Path(f"a.{suffix}"), audio, 16000)
    assert main(command(name, path)) == 0 and not caplog.text
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    assert main(command(name, path)) == 0 and f"{path} is cut off" in caplog.text


@each_command
def test_a_file_that_was_written_to_a_pipe_is_whole(name, audio, capfd, caplog):
    soundfile.write("a.flac", (audio * 32768).astype(np.int16), 16000)
    wav, flac = (bytearray(Path(path).read_bytes()) for path in ("in.wav", "a.flac"))
    wav[4:8] = wav[40:44] = b"\xff" * 4
    flac[22:26] = bytes(4)
    plain = result(name, "in.wav", capfd)
    for path, content in {"piped.wav": wav, "piped.flac": flac}.items():
        Path(path).write_bytes(content)
        np.testing.assert_array_equal(result(name, path, capfd), plain)
    assert not caplog.text


@each_command
def test_files_from_real_editors_and_recorders(name, audio, shared_data, capfd, caplog):
    real, wanted = shared_data / "formats" / "containers", audio.shape[1]
    for row in csv.DictReader((real / "index.csv").read_text().splitlines()):
        path, channels, frames, rate = (
            real / row["file"],
            *(int(row[key]) for key in ("channels", "frames", "rate")),
        )
        if channels != wanted:
            cause = "4 channels" if wanted == 4 else "mono" if channels == 1 else "--channels"
            assert_refused(command(name, path), cause, capfd)
            continue
        with AudioReader(path, wanted=wanted) as reader:
            scale = 1 if reader.dtype.kind == "f" else -np.iinfo(reader.dtype).min
            peak = max(np.abs(block / scale).max() for block in reader.blocks())
        assert peak == pytest.approx(float(row["peak"]), abs=1e-4)
        length = len(result(name, path, capfd))
        if name == "enhance":
            assert (soundfile.info("out.wav").samplerate, length) == (rate, frames)
        elif name == "track":
            assert length == frames * 50 // rate
    assert not caplog.text
