"""`pyhearing live`: its chain by itself, then through real PortAudio on ALSA's file plug-in."""

import ctypes.util
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import soxr
from scipy.signal import correlate

from pyhearing import Enhancer, Fitting
from pyhearing.cli import main
from pyhearing.cli.live import status_line
from pyhearing.live.chain import DeviceChain
from pyhearing.scenes.scores import si_sdr_db
from tests.signals import level_db

COMMAND = [sys.executable, "-m", "pyhearing", "live"]
# The whole of ALSA's configuration, so that no real card or sound server can be reached.
VIRTUAL_DEVICE = """
pcm.default {{
    type asym
    capture.pcm {{ type file slave.pcm {{ type null }} infile "{folder}/captured.raw" file "/dev/null" }}
    playback.pcm {{ type file slave.pcm {{ type null }} file "{played}" }}
}}
"""
needs_portaudio = pytest.mark.skipif(
    sys.platform != "linux" or not ctypes.util.find_library("portaudio"),
    reason="the virtual device needs Linux and PortAudio (apt install libportaudio2)",
)


def at_rate(scene, rate):
    return soxr.resample(scene.mixture[:48000], 16000, rate)


def through(chain, pair, block):
    return np.concatenate(
        [chain.process(pair[start : start + block]) for start in range(0, len(pair), block)]
    )


def lag_ms(played, captured, rate):
    return 1000 * (np.argmax(correlate(played, captured)) - len(captured) + 1) / rate


@pytest.mark.parametrize(("rate", "block"), [(16000, 80), (48000, 256), (44100, 221), (8000, 37)])
def test_the_chain_enhances_with_the_delay_that_it_states(still_scene, rate, block):
    pair, chain = at_rate(still_scene, rate), DeviceChain(Enhancer(look=50), rate)
    played = through(chain, pair, block)
    assert played.shape == (len(pair), 1)
    assert lag_ms(played[:, 0], pair[:, 0], rate) == pytest.approx(sum(chain.stages_ms.values()), abs=0.03)
    lag = round(sum(chain.stages_ms.values()) * rate / 1000)
    talker = soxr.resample(still_scene.reference[:48000], 16000, rate)[2 * rate : -lag]
    assert si_sdr_db(played[2 * rate + lag :, 0], talker) > si_sdr_db(pair[2 * rate : -lag, 0], talker) + 1
    assert chain.reading.input_dbfs == pytest.approx(level_db(pair[-rate // 5 :]), abs=4)


def test_the_chain_fades_in_and_out():
    noise = np.random.default_rng(0).normal(0, 0.05, (16000, 2)).astype(np.float32)
    chain = DeviceChain(Enhancer(max_attenuation_db=0), 16000)
    played = through(chain, noise, 80)
    assert level_db(played[:2400]) < level_db(played[-4000:]) - 20
    chain.fade_out()
    last = through(chain, noise[:400], 80)
    assert level_db(last[:40]) > level_db(last[240:280]) + 15
    assert chain.has_faded_out
    assert not last[330:].any()


@pytest.mark.parametrize("fitting", [None, Fitting({"right": {1000: 70}}, ceiling_db_spl=85)])
def test_the_ceiling_holds_after_resampling(fitting):
    loud = 2 * np.sign(np.sin(np.arange(48000)[:, None] * [0.21, 0.13])).astype(np.float32)
    loud[30000] = np.nan, np.inf
    played = through(DeviceChain(Enhancer(max_attenuation_db=0, audiogram=fitting), 48000), loud, 240)
    ceiling = 10 ** ((85 - 105 if fitting else -1) / 20)
    assert 0.8 * ceiling < np.abs(played).max() <= ceiling


def test_the_display_shows_direction_level_dropouts_and_latency():
    report = {"angle": 44.6, "speech": True, "bypassed": False, "input_dbfs": -31.0, "output_dbfs": -35.0}
    line = status_line(report | {"dropouts": 2, "latency_ms": 17.04})
    assert line == "[---O---------]  45 deg  in  -31 out  -35 dBFS  dropouts 2  latency 17.0 ms"


@pytest.fixture
def no_portaudio(tmp_path, monkeypatch):
    """As sounddevice fails where the library is missing."""
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ears.csv").write_text("frequency,left,right\n1000,60,\n")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("", "libportaudio2"),
        ("--list-devices", "libportaudio2"),
        ("--audiogram ears.csv", "--output-db-spl"),
        ("--audiogram ears.csv --output-db-spl 105", "libportaudio2"),
        ("--channels 1,1", "--channels"),
        ("--block-ms 0", "block"),
    ],
)
def test_one_line_says_what_to_do(no_portaudio, capsys, arguments, named):
    assert main(["live", *arguments.split()]) == 2
    printed = capsys.readouterr().err
    assert printed.count("\n") == 1
    assert named in printed


def environment(folder, configuration):
    (folder / "alsa.conf").write_text(configuration)
    servers = {"JACK_DEFAULT_SERVER": f"pyhearing-test-{os.getpid()}", "PULSE_SERVER": f"unix:{folder}/none"}
    return os.environ | servers | {"ALSA_CONFIG_PATH": str(folder / "alsa.conf"), "JACK_NO_START_SERVER": "1"}


@pytest.fixture
def device(tmp_path, still_scene):
    """The environment of a device that captures the scene at 48 kHz, as fast as it is read."""
    at_rate(still_scene, 48000).tofile(tmp_path / "captured.raw")
    return environment(tmp_path, VIRTUAL_DEVICE.format(folder=tmp_path, played=tmp_path / "played.raw"))


def live(env, *arguments):
    return subprocess.run([*COMMAND, *arguments], env=env, capture_output=True, text=True, timeout=120)


@needs_portaudio
def test_portaudio_plays_the_fitted_stream(device, tmp_path):
    (tmp_path / "ears.csv").write_text("frequency,left,right\n1000,60,\n")
    fitting = ["--audiogram", tmp_path / "ears.csv", "--output-db-spl", "120"]
    done = live(device, "--rate", "48000", "--seconds", "2.5", "--json", *fitting)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    captured, played = (
        np.fromfile(tmp_path / f"{name}.raw", np.float32).reshape(-1, 2) for name in ("captured", "played")
    )
    assert report["seconds"] == pytest.approx(2.5, abs=0.02)
    assert report["dropouts"] == 0
    assert report["angle"] == pytest.approx(50, abs=15)
    assert level_db(played[:, 0]) > level_db(played[:, 1]) + 5
    assert np.abs(played).max() <= 10 ** ((100 - 120) / 20)
    # The file starts with the silence that PortAudio fills the output buffer with.
    primed_ms = len(played) / 48 - 1000 * report["seconds"]
    own_ms = report["stages"]["enhancer"] + report["stages"]["resampling"]
    assert lag_ms(played[:, 1], captured[:, 0], 48000) == pytest.approx(own_ms + primed_ms, abs=0.25)
    assert report["latency_ms"] == pytest.approx(own_ms + primed_ms, abs=5.01)


@needs_portaudio
def test_ctrl_c_stops_with_a_summary(device, tmp_path):
    endless = environment(tmp_path, VIRTUAL_DEVICE.format(folder=tmp_path, played="/dev/null"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--seconds", "600"], env=endless, text=True, **pipes) as process:
        assert process.stderr.readline().startswith("Playing default to default")
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().startswith("Played")
    assert process.returncode == 0


@needs_portaudio
def test_devices_are_listed_and_picked(device):
    assert "default (ALSA, default input, default output)" in live(device, "--list-devices").stdout
    done = live(device, "--input-device", "absent")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--list-devices" in done.stderr


@needs_portaudio
def test_no_device_gets_one_line(tmp_path):
    empty = environment(tmp_path, "pcm.unplugged { type absent }")  # PortAudio aborts if there is no entry.
    for arguments in (["--list-devices"], []):  # The second starts only once the first has found nothing.
        done = live(empty, *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "no sound device" in done.stderr
