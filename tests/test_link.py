"""Audio through the whole loop, and `pyhearing simulate`."""

import json
import sys
import tracemalloc

import G722
import numpy as np
import pytest
import soundfile
import soxr
from pystoi import stoi
from scipy.ndimage import maximum_filter1d
from scipy.signal import correlate

from pyhearing import Enhancer, Fitting, InputError
from pyhearing.cli import main
from pyhearing.link import simulate, simulate_file
from pyhearing.link.codecs import open_codec
from pyhearing.link.estoi import estoi
from pyhearing.link.meter import find_lag
from pyhearing.scenes.scores import si_sdr_db
from pyhearing.scenes.voices import synthetic_speech
from tests.signals import level_db

LINKS = ["on-aid", "asha", "le-audio"]
RADIOS = LINKS[1:]
CODECS = [("G.722", 160), ("G.722", 320), ("LC3", 160), ("LC3", 120)]
FITTING = Fitting({"left": {500: 50, 4000: 70}}, ceiling_db_spl=85)


@pytest.fixture(scope="module")
def pair(still_scene):
    return np.round(still_scene.mixture[:40000] * 32768).astype(np.int16)


def lag_ms(heard, sound):
    return (np.argmax(correlate(heard.astype(float), sound.astype(float))) - len(sound) + 1) / 16


@pytest.mark.parametrize(
    ("link", "settings"),
    [
        *((link, {}) for link in LINKS),
        ("on-aid", {"block": 100, "converter_ms": 1, "cpu_mhz": 2000}),
        ("asha", {"packet_ms": 20, "block": 37, "drift_ppm": -700}),
        ("le-audio", {"packet_ms": 7.5, "block": 320, "buffer_ms": 30, "presentation_ms": 40}),
    ],
)
def test_the_stages_add_up_to_the_lag_of_what_is_heard(pair, link, settings):
    heard, report = simulate(pair, 16000, link, **settings)
    assert report["latency_ms"] == pytest.approx(lag_ms(heard, pair[:, 0]), abs=0.07)
    # Drift stretches the buffer.
    assert report["latency_ms"] == pytest.approx(sum(report["stages"].values()), abs=0.13)
    assert report["lost_packets"] == report["missed_deadlines"] == report["underruns"] == 0
    assert report["estoi"] > 0.9
    assert len(heard) == len(pair) + 16 * sum(report["stages"].values())
    assert any("cannot meet the 10 ms" in note for note in report["notes"]) == (link in RADIOS)


@pytest.mark.parametrize(("link", "most_ms"), [("on-aid", 8.5), ("le-audio", 60)])
def test_the_defaults_meet_their_latency(pair, link, most_ms):
    assert simulate(pair, 16000, link).report["latency_ms"] <= most_ms


@pytest.mark.parametrize(
    ("link", "packet_ms", "codec_ms", "buffer_ms", "most_buffer_ms"),
    [
        ("asha", 10, 1.375, 60, 80),
        ("asha", 20, 1.375, 120, 160),
        ("le-audio", 10, 2.5, 10, 95),
        ("le-audio", 7.5, 4, 7.5, 75),
    ],
)
def test_the_links_keep_to_their_specifications(pair, link, packet_ms, codec_ms, buffer_ms, most_buffer_ms):
    usual, deepest, too_deep = (
        simulate(pair[:100], 16000, link, packet_ms=packet_ms, buffer_ms=ms).report
        for ms in (None, most_buffer_ms, most_buffer_ms + 1)
    )
    names, lengths_ms = list(usual["stages"]), list(usual["stages"].values())
    radio = names.index("radio and receive buffer")
    assert lengths_ms[radio - 1 : radio + 1] == [codec_ms, buffer_ms]
    assert link == "asha" or sum(lengths_ms[radio + 1 :]) == 20  # The presentation delay.
    assert ["may not hold" in report["notes"][-1] for report in (deepest, too_deep)] == [False, True]


def test_g722_is_sent_at_half_scale():
    loud = (30000 * np.sin(0.4 * np.arange(1600))).astype(np.int16)
    on_air = G722.G722(16000, 64000).decode(open_codec("G.722", 1600).encode(loud))
    assert np.std(on_air[800:]) == pytest.approx(loud.std() / 2, rel=0.01)


def test_a_fixed_look_saves_the_trackers_time(pair):
    tracked, fixed, aid = (
        simulate(pair[:100], 16000, "on-aid", **options).report["worst_block_ms"]
        for options in ({}, {"look": 50}, {"spacing": 0.01})
    )
    assert fixed == aid < tracked


def test_a_lossy_file_keeps_the_ceiling(folder):
    soundfile.write("loud.wav", np.sign(np.sin(np.arange(16000)[:, None] * [0.61, 0.37])), 16000)
    simulate_file("loud.wav", "out.ogg", link="asha", max_attenuation_db=0)
    assert 0.3 < np.abs(soundfile.read("out.ogg")[0]).max() <= 10 ** (-1 / 20)


def test_the_aid_plays_what_firmware_gets_from_hop_calls(pair, native):
    stream = Enhancer()
    hops = pair[: len(pair) // stream.hop * stream.hop].reshape(-1, 2 * stream.hop)
    output = np.empty((len(hops), stream.hop), np.int16)
    for hop, played in zip(hops, output, strict=True):
        native.lib.ph_enhancer_process_hop_s16(
            stream._core.handle, native.pointer(hop), native.pointer(played)
        )
    start = 2 * stream.hop + 16  # The double buffer and both converters.
    heard = simulate(pair, 16000, "on-aid").heard
    np.testing.assert_array_equal(heard[start : start + output.size], output.ravel())


def test_a_missed_deadline_is_a_silent_block(pair):
    hop = Enhancer().hop
    whole, broken = (simulate(pair, 16000, "on-aid", jitter_ms=ms) for ms in (0, hop / 16))
    changed = np.flatnonzero(whole.heard != broken.heard)
    assert not broken.heard[changed].any()
    assert len(set((changed - 16) // hop)) == pytest.approx(broken.report["missed_deadlines"], abs=4)
    assert broken.report["missed_deadlines"] > 4
    assert broken.report["estoi"] < 0.95


@pytest.mark.parametrize("link", RADIOS)
def test_a_seed_repeats_a_run(pair, link):
    first, again, other = (
        simulate(pair, 16000, link, loss=0.55, jitter_ms=8, seed=seed) for seed in (1, 1, 2)
    )
    assert first.report == again.report
    assert first.report["lost_packets"] > 0
    np.testing.assert_array_equal(first.heard, again.heard)
    assert not np.array_equal(first.heard, other.heard)


@pytest.mark.lc3
def test_drift_is_resampled_away(pair):
    steady, drifting = (simulate(pair, 16000, "le-audio", drift_ppm=ppm).heard[-12000:] for ppm in (0, 300))
    assert si_sdr_db(drifting, steady) > 20  # Uncorrected, they would be 10 samples apart by now.


@pytest.mark.parametrize(("name", "frame"), CODECS)
def test_bursts_of_loss_cost_little_and_do_not_click(name, frame):
    speech = synthetic_speech() + np.random.default_rng(0).normal(0, 0.001, len(synthetic_speech()))
    frames = (speech[: len(speech) // frame * frame] * 32768).astype(np.int16).reshape(-1, frame)

    def through(lost):
        codec = open_codec(name, frame)
        packets = [codec.encode(samples) for samples in frames]
        assert len(packets[0]) == {"G.722": frame // 2, "LC3": frame // 4}[name]
        played = [codec.decode(None if lost(index) else packet) for index, packet in enumerate(packets)]
        return np.concatenate(played, dtype=float)[codec.delay :]

    clean, lossy = through(lambda index: False), through(lambda index: index % 60 >= 57)
    sent = frames.ravel()[: len(clean)].astype(float)
    assert lag_ms(clean, sent) == 0
    assert estoi(sent, clean) - estoi(sent, lossy) < (0.07 if frame < 320 else 0.09)
    assert (np.abs(lossy) <= 1.3 * maximum_filter1d(np.abs(clean), 3201)).all()
    assert np.abs(lossy).max() <= np.abs(clean).max()
    assert np.abs(np.diff(lossy)).max() <= np.abs(np.diff(clean)).max()


@pytest.mark.parametrize(("name", "frame"), CODECS)
def test_concealment_carries_a_vowel_on_and_then_fades(name, frame):
    vowel = sum(2000 * np.sin(2 * np.pi * 130 * order * np.arange(9600) / 16000) for order in (1, 2, 5))
    codec = open_codec(name, frame)
    for samples in vowel.astype(np.int16).reshape(-1, frame):
        codec.decode(codec.encode(samples))
    concealed = [codec.decode(None) for _ in range(80)]
    assert level_db(concealed[1]) == pytest.approx(level_db(vowel), abs=5)
    assert level_db(concealed[-1]) < level_db(vowel) - 60


@pytest.mark.parametrize("fitting", [None, FITTING])
@pytest.mark.parametrize("link", LINKS)
def test_the_ceiling_holds_after_codec_concealment_and_drift(link, fitting):
    loud = np.sign(np.sin(np.arange(16000)[:, None] * [0.61, 0.37]))
    heard = simulate(
        loud, 16000, link, loss=0.5, drift_ppm=500, audiogram=fitting, max_attenuation_db=0
    ).heard
    ceiling = 10 ** ((85 - 105 if fitting else -1) / 20)
    assert heard.shape[1:] == ((2,) if fitting else ())
    assert 0.8 * ceiling < np.abs(heard).max() <= ceiling


@pytest.mark.parametrize("link", LINKS)
def test_only_the_fitted_ear_is_amplified(pair, link):
    quiet = pair / 32768 / 10
    plain, fitted = (simulate(quiet, 16000, link, audiogram=fitting) for fitting in (None, FITTING))
    assert level_db(fitted.heard[:, 0]) > level_db(plain.heard) + 10
    assert level_db(fitted.heard[:, 1]) == pytest.approx(level_db(plain.heard), abs=0.5)
    assert fitted.report["latency_ms"] == pytest.approx(plain.report["latency_ms"], abs=0.25)
    assert fitted.report["missed_deadlines"] == 0


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("frames", [0, 5, 12000])
def test_silence_has_no_latency_to_measure(link, frames):
    heard, report = simulate(np.zeros((frames, 2)), 16000, link)
    assert np.abs(heard).max() < 1e-3  # G.722 idles at a few steps of int16.
    assert report["latency_ms"] is report["estoi"] is None


def test_a_dead_link_is_silent(pair):
    heard, report = simulate(pair, 16000, "asha", loss=1)
    assert not heard.any()
    assert report["lost_packets"] == report["packets"] >= 250
    assert report["latency_ms"] is None


@pytest.mark.lc3
def test_latency_is_found_with_a_dead_first_microphone(pair):
    report = simulate(pair * np.int16([0, 1]), 16000, "le-audio").report
    assert report["latency_ms"] == sum(report["stages"].values())


@pytest.mark.parametrize("noise_share", [0, 0.2, 1, 10])
def test_estoi_agrees_with_pystoi(noise_share):
    speech = synthetic_speech()[:64000].astype(float)
    noisy = speech + np.random.default_rng(0).normal(0, noise_share * speech.std(), len(speech))
    assert estoi(speech, noisy) == pytest.approx(stoi(speech, noisy, 16000, extended=True), abs=0.003)


def test_no_lag_is_claimed_for_unrelated_sound():
    first, second = np.random.default_rng(0).normal(size=(2, 16000))
    assert find_lag(first, np.roll(first, 77) + 3 * second, 1000) == 77
    assert find_lag(first, second, 1000) is None


def test_memory_does_not_grow_with_the_run(folder, monkeypatch):
    monkeypatch.setattr("pyhearing.link.meter.WINDOW", 16000)
    peaks = []
    for seconds in (10, 40):
        tracemalloc.start()
        report = simulate_file("in.wav", link="asha", drift_ppm=100, seconds=seconds)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert report["seconds"] == 40
    assert np.ptp(report["latency_range_ms"]) < 0.25
    assert peaks[1] < peaks[0] + 400_000  # 30 s of float32 would be 1.9 MB.


@pytest.mark.lc3
def test_the_command_writes_what_is_heard_at_16_khz(folder, pair, capsys):
    wide = soxr.resample(pair, 16000, 44100)
    soundfile.write("wide.wav", np.column_stack([wide[:, 0], 0 * wide[:, 0], wide[:, 1]]), 44100)
    assert (
        main(["simulate", "wide.wav", "--channels", "0,2", "--loss", "0.4", "--out", "out.wav", "--json"])
        == 0
    )
    report = json.loads(capsys.readouterr().out)
    heard, rate = soundfile.read("out.wav")
    assert rate == 16000
    assert report["latency_ms"] == pytest.approx(lag_ms(heard, pair[:, 0]), abs=0.25)
    assert report["stage_sources"].keys() == report["stages"].keys()
    assert report["lost_packets"] > 0


@pytest.mark.lc3
def test_the_command_needs_no_input_and_draws(folder, capsys):
    assert main(["simulate", "--seconds", "2", "--loss", "0.1", "--sweep", "--plot", "budget.svg"]) == 0
    assert "Smallest buffer that survives: 20 ms" in capsys.readouterr().out
    assert "LC3 codec" in (folder / "budget.svg").read_text()


def test_settings_that_do_nothing_are_named(pair):
    assert "No effect on on-aid: loss." in simulate(pair[:100], 16000, "on-aid", loss=0.1).report["notes"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--loss 1.5", "loss"),
        ("--loss -0.1", "loss"),
        ("--loss nan", "loss"),
        ("--link on-aid --loss 2", "loss"),
        ("--buffer-ms 5", "buffer"),
        ("--packet-ms 20 --buffer-ms 15", "buffer"),
        ("--packet-ms 7.5", "packet"),
        pytest.param("--link le-audio --presentation-ms 2", "presentation", marks=pytest.mark.lc3),
        ("--burst-packets 0.5", "burst"),
        ("--block 0", "block"),
        ("--jitter-ms -1", "jitter"),
        ("--drift-ppm 1e6", "drift"),
        ("--cpu-mhz 0", "CPU"),
        ("--seed -1", "seed"),
        ("--seconds 0", "length"),
        ("--link on-aid --sweep", "sweep"),
        ("--out out.wav --plot plot.txt", "plot.txt"),
    ],
)
def test_an_impossible_setting_gets_one_line_that_names_it(folder, capsys, arguments, named):
    assert main(["simulate", "in.wav", "--link", "asha", *arguments.split()]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert named in printed.err
    assert [path.name for path in folder.iterdir()] == ["in.wav"]


def test_a_missing_codec_says_what_to_install(pair, monkeypatch):
    monkeypatch.setitem(sys.modules, "lc3", None)
    with pytest.raises(InputError, match="pip install lc3py"):
        simulate(pair, 16000, "le-audio")
