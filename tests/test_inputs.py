"""Arrays as users bring them, through every function and method."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soxr

import pyhearing
from pyhearing import InputError, locating, sphere, tracking
from pyhearing.scenes.scores import gain_db, si_sdr_db
from pyhearing.scenes.workshop import workshop_scene
from pyhearing.stft import Stft
from tests.sensor_signals import room_scene
from tests.signals import level_db

ENHANCERS = ["enhance guided", "enhance iva", "simulate guided", "simulate iva"]
TRACKERS = [f"track {method}" for method in tracking.TRACKERS]
LOCATORS = [f"locate {method}" for method in locating.METHODS]
JOBS = ENHANCERS + TRACKERS + LOCATORS
DEFAULTS = ["enhance guided", "simulate guided", "track steered", "locate compact"]
TALKER_DEG = 50


def run(job, audio, rate, **options):
    """Sound, or rows of the fields of `Frame` or `Talker`."""
    name, method = job.split()
    if name == "locate":
        talkers = None if job in DEFAULTS else 2
        return np.array(pyhearing.locate(audio, rate, "avs", talkers, method, **options)).reshape(-1, 3)
    if name == "simulate":
        return pyhearing.simulate(audio, rate, "on-aid", cpu_mhz=2000, method=method, **options).heard
    if name == "track":
        return np.array(pyhearing.track(audio, rate, method, **options), float)
    return pyhearing.enhance(audio, rate, method, **options)


@functools.cache
def pair_scene(snr_db):
    return workshop_scene([TALKER_DEG], seconds=8, snr_db=snr_db)[0]


def recording(job):
    """Audio and its rate. The plain trackers need a talker who stands out."""
    if job in LOCATORS:
        return room_scene().mixture, 8000
    return pair_scene(0 if job in ENHANCERS else 20).mixture, 16000


def excerpt(job):
    audio, rate = recording(job)
    return np.round(audio[: rate * 3 // 2] * 32768).astype(np.int16), rate


def at_16_khz(job, output, rate):
    """In step with the input."""
    if job.startswith("simulate"):
        return output[-len(pair_scene(0).mixture) :]
    return soxr.resample(output, rate, 16000)


def band_limited(audio, top_rate):
    return soxr.resample(soxr.resample(audio, 16000, top_rate), top_rate, 16000)


def error(job, audio, rate, top_rate=16000):
    """Less is better: the negative gain in dB, or the angle from the truth in degrees."""
    result = run(job, audio, rate)
    if job in ENHANCERS:
        truth = (band_limited(one, top_rate) for one in (pair_scene(0).mixture, pair_scene(0).reference))
        return -gain_db(at_16_khz(job, result, rate), *truth)
    if job in TRACKERS:
        return abs(np.median(result[100:, 1][result[100:, 2] > 0]) - TALKER_DEG)
    assert len(result) == 2
    return sphere.separation_deg(sphere.to_vectors(*result.T[:2]), room_scene().directions).min(0).max()


@functools.cache
def usual_error(job):
    return error(job, *recording(job))


def allowed_error(job, loss_db, loss_deg):
    """Peak picking may move to the next of its 13 angles, and the paper's locators are rough anyway."""
    rough_deg = 11 if job in ("track gcc", "track phat") else 3 if job in LOCATORS[1:] else 0
    return usual_error(job) + (loss_db if job in ENHANCERS else max(loss_deg, rough_deg))


@pytest.mark.parametrize(
    ("job", "backend"), [*((job, None) for job in JOBS), *((job, "numba") for job in DEFAULTS)]
)
def test_every_kind_of_array_gives_the_same_result_and_is_left_alone(job, backend):
    plain, rate = excerpt(job)
    expected = run(job, plain, rate)
    for dtype, scale, offset, arrange in [
        ("int16", 1, 0, np.copy),
        ("int16", 1, 0, lambda x: np.repeat(x, 2, axis=1)[:, ::2]),
        ("int32", 65536, 0, np.copy),
        ("float32", 2**-15, 0, np.asfortranarray),
        ("float64", 2**-15, 0, lambda x: x[::-1].copy()[::-1]),
        (">i2", 1, 0, np.copy),
        ("uint16", 1, 32768, np.copy),
    ]:
        original = (plain.astype(float) * scale + offset).astype(dtype)
        audio = arrange(original)
        audio.flags.writeable = False
        result = run(job, audio, rate, backend=backend)
        np.testing.assert_array_equal(audio, original)
        if job in ENHANCERS:
            assert result.dtype.name == audio.dtype.name
            np.testing.assert_allclose((result.astype(float) - offset) / scale, expected, atol=0.51)
        else:
            np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("new_rate", [8000, 22050, 44100, 48000, 96000, "telephone audio at 48000"])
def test_other_rates_give_the_same_directions_and_quality(job, new_rate):
    audio, rate = recording(job)
    if isinstance(new_rate, str):
        audio, rate, new_rate = soxr.resample(audio, rate, 7400), 7400, 48000
    top_rate = min(new_rate, 16000) if rate != 7400 else rate
    assert error(job, soxr.resample(audio, rate, new_rate), new_rate, top_rate) < allowed_error(job, 1, 2)


# Each with what it may cost, in dB and in degrees.
SPOILS = {
    "-60 dBFS in 16 bits": (lambda x: np.rint(x * 32.768 / x.std()) / 32768, 0.5, 1),
    "a little over 1": (lambda x: x * 1.2 / np.abs(x).max(), 0.5, 1),
    "DC offset": (lambda x: x + np.resize([0.05, -0.02], x.shape[1]), 1, 1),
    "clipped": (lambda x: (x * 12).clip(-1, 1), 3.5, 4),  # the output limiter costs 1.4 dB of that
    "3 dB apart": (lambda x: x * np.append(np.ones(x.shape[1] - 1), 0.7), 2, 3),
    "inverted": (lambda x: x * [1, -1], 1, 1),
}


@pytest.mark.parametrize(
    ("job", "spoil"),
    [(job, x) for job in JOBS for x in SPOILS if x != "inverted" or job not in LOCATORS],
)
def test_a_poor_recording_degrades_gently(job, spoil):
    (audio, rate), (change, loss_db, loss_deg) = recording(job), SPOILS[spoil]
    if spoil == "clipped" and job.endswith("iva"):
        loss_db = -usual_error(job)  # A linear filter: it need only match the unclipped input.
    assert error(job, change(audio), rate) < allowed_error(job, loss_db, loss_deg)


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(("frames", "rate"), [(0, 16000), (1, 44100), (8000, 16000), (8000, 48000)])
def test_silence_gives_silence_and_nobody(job, frames, rate):
    result = run(job, np.zeros((frames, 4 if job in LOCATORS else 2)), rate)
    if job in TRACKERS:
        assert all(np.isnan(angle) and not speech and not sure for _, angle, speech, sure in result)
    else:
        assert not result.any()


def hiss(channel, level):
    def change(pair):
        pair = pair.copy()
        pair[:, channel] = np.random.default_rng(0).normal(0, level, len(pair))
        return pair

    return change


FAULTS = {
    "silence": np.zeros_like,
    "first dead": hiss(0, 0),
    "second dead": hiss(1, 0),
    "first hisses": hiss(0, 0.001),
    "second hisses loudly": hiss(1, 0.015),
    "duplicate": lambda x: x[:, [0, 0]],
    "inverted": lambda x: x * [1, -1],
}


@pytest.mark.parametrize("job", ENHANCERS + TRACKERS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_makes_no_burst_and_is_forgotten_within_2_s(job, fault):
    pair = recording(job)[0].copy()
    normal = run(job, pair, 16000)
    pair[32000:64000] = FAULTS[fault](pair[32000:64000])
    result = run(job, pair, 16000)
    if job in TRACKERS:
        is_speech = result[300:, 2] > 0
        assert np.mean(np.abs(result[300:, 1] - normal[300:, 1])[is_speech] < 5) > 0.9
        return
    assert np.abs(result).max() < 1.5 * np.abs(pair).max()
    reference = pair_scene(0).reference[96000:]
    before, after = (si_sdr_db(at_16_khz(job, one, 16000)[96000:], reference) for one in (normal, result))
    # IVA learns from hiss until it is found, and takes seconds to unlearn it.
    assert after > before - (2.5 if job.endswith("iva") and "hisses" in fault else 1.5)


@pytest.mark.parametrize("job", TRACKERS)
@pytest.mark.parametrize("snr_db", [0, 20])
@pytest.mark.parametrize(("channel", "level"), [(0, 0), (1, 3e-4), (0, 0.005), (1, 0.015)])
def test_a_dead_microphone_gives_speech_but_no_angle(job, snr_db, channel, level):
    _, angles, speech, confidences = run(job, hiss(channel, level)(pair_scene(snr_db).mixture), 16000)[100:].T
    assert np.isnan(angles).all() and not confidences.any()
    assert speech.mean() > 0.2


@pytest.mark.parametrize("job", ENHANCERS)
@pytest.mark.parametrize(
    ("mixing", "live"),
    [([[1, 0], [0, 0]], 0), ([[0, 0], [0, 1]], 1), ([[1, 1], [0, 0]], 0), ([[1, -1], [0, 0]], 0)],
    ids=["second dead", "first dead", "duplicate", "inverted duplicate"],
)
@pytest.mark.parametrize("look", ["auto", TALKER_DEG])
def test_with_nothing_to_separate_the_live_microphone_passes(job, look, mixing, live):
    talker = pair_scene(0).talker
    output = at_16_khz(job, run(job, talker @ mixing, 16000, look=look), 16000)
    assert level_db(output - talker[:, live]) < level_db(output) - 45


@pytest.mark.parametrize("job", LOCATORS)
def test_gaps_of_silence_and_dead_channels_of_a_sensor(job):
    audio = room_scene().mixture
    assert error(job, np.insert(audio, [0] * 5120 + [12800] * 5120, 0, 0), 8000) < usual_error(job) + 1
    assert not len(run(job, audio[:8000] * [1, 1, 1, 0], 8000))
    for mixing in (np.diag([1, 1, 0, 1]), np.diag([1, 1, 1, -1]), np.eye(4)[:, [3, 3, 3, 3]]):
        assert np.isfinite(run(job, audio[:8000] @ mixing, 8000)).all()


@pytest.mark.parametrize("job", ENHANCERS)
def test_the_talker_keeps_its_level_and_its_place_after_a_pause(job):
    scene = pair_scene(10)
    paused = np.concatenate([scene.mixture, (scene.mixture - scene.talker)[:64000], scene.mixture])
    output, talker = at_16_khz(job, run(job, paused, 16000), 16000)[-len(scene.talker) :], scene.talker[:, 0]
    assert 20 * np.log10(output @ talker / (talker @ talker)) == pytest.approx(0, abs=1)


@pytest.mark.parametrize("method", locating.METHODS)
def test_layouts_give_the_same_talkers(method):
    def found(layout, *channels):
        return pyhearing.locate(np.column_stack(channels), 8000, layout, 2, method)

    u, v, w, o = room_scene().mixture.T
    expected = found("avs", u, v, w, o)
    assert found("ambix", o, v, w, u) == expected
    np.testing.assert_allclose(found("fuma", o / 2**0.5, u, v, w), expected, atol=0.15)


CALLS = {
    **{job: (lambda x, job=job: run(job, x, 48000), 4 if job in LOCATORS else 2) for job in DEFAULTS},
    "Enhancer": (lambda x: pyhearing.Enhancer().process(x), 2),
    "Tracker": (lambda x: pyhearing.Tracker().process(x), 2),
    "Locator": (lambda x: pyhearing.Locator("avs").process(x), 4),
    "Stft": (lambda x: Stft(channels=2).process(x), 2),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_bad_array_is_named(call):
    function, channels = CALLS[call]
    good = np.zeros((1000, channels))
    for audio, cause in [
        (good.T, r"\(channels, frames\)"),
        (good[:, 0], "mono"),
        (good[:, :1], "mono"),
        (np.zeros((1000, 5)), f"{channels} channels"),
        (good + 12000, "32768"),
        (good + np.nan, "NaN"),
        (good - np.inf, "infinity"),
        (good.astype(complex), "complex"),
        (good.astype(np.int64), "int64"),
    ]:
        with pytest.raises(InputError, match=cause):
            function(audio)


@pytest.mark.parametrize("job", DEFAULTS)
@pytest.mark.parametrize("rate", [0, 16, 3999, 768001, float("nan"), "16000", None])
def test_a_rate_past_the_limits_is_named(job, rate):
    with pytest.raises(InputError, match="sample rate"):
        run(job, excerpt(job)[0], rate)


@pytest.mark.parametrize("job", ["enhance iva", *DEFAULTS])
@pytest.mark.parametrize("backend", [None, "numba"])
def test_runs_repeat_and_do_not_interfere_across_threads(job, backend):
    audio, rate = excerpt(job)
    inputs = [np.roll(audio, turn, axis=1)[turn * 500 :] for turn in range(4)]
    expected = [run(job, one, rate) for one in inputs]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda one: run(job, one, rate, backend=backend), inputs)
    for result, alone in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, alone)
