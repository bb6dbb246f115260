"""Whole arrays, as users bring them."""

import numpy as np
import pytest
import soxr

from pyhearing import Fitting, InputError, enhance
from pyhearing.scenes.scores import gain_db
from tests.signals import level_db


@pytest.fixture(scope="module")
def pair16(still_scene):
    return np.round(still_scene.mixture[:32000] * 32768).astype(np.int16)


@pytest.fixture(scope="module")
def usual_gain_db(still_scene):
    return gain_db(enhance(still_scene.mixture, 16000), still_scene.mixture, still_scene.reference)


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        ("int32", 65536, 0),
        ("float32", 2**-15, 0),
        ("float64", 2**-15, 0),
        (">i2", 1, 0),
        ("uint16", 1, 32768),
    ],
)
def test_every_sample_type_gives_the_same_result(pair16, dtype, scale, offset):
    output = enhance((pair16.astype(float) * scale + offset).astype(dtype), 16000)
    assert output.dtype == dtype
    np.testing.assert_allclose((output.astype(float) - offset) / scale, enhance(pair16, 16000), atol=0.51)


@pytest.mark.parametrize("dtype", ["int16", "int32", "float32"])
def test_strided_and_read_only_input_is_left_alone(pair16, dtype):
    plain = (pair16 / 32768 if dtype == "float32" else pair16).astype(dtype)
    for view in (np.asfortranarray(plain), np.repeat(plain, 2, axis=1)[:, ::2], plain.copy()):
        view.flags.writeable = False
        np.testing.assert_array_equal(enhance(view, 16000), enhance(plain, 16000))
        np.testing.assert_array_equal(view, plain)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 96000])
def test_other_rates_keep_the_quality_and_the_timing(still_scene, usual_gain_db, rate):
    pair, reference = (soxr.resample(x, 16000, rate) for x in (still_scene.mixture, still_scene.reference))
    gain = gain_db(*(soxr.resample(x, rate, 16000) for x in (enhance(pair, rate), pair, reference)))
    assert gain == pytest.approx(usual_gain_db, abs=1)


@pytest.mark.parametrize("rate", [4000, 11025, 16000, 44100, 768000])
@pytest.mark.parametrize("frames", [0, 1, 2, 39, 1000, 32769])
def test_the_length_and_the_tail_are_kept(rate, frames):
    tone = 0.1 * np.hanning(frames) * np.sin(2 * np.pi * 500 * np.arange(frames) / rate)
    output = enhance(np.stack([tone, tone], axis=1), rate)
    assert output.shape == (frames,)
    if frames > rate / 100:
        np.testing.assert_allclose(output, tone, atol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "loss_db"),
    [
        (lambda x: x * 0.03, 0.5),
        (lambda x: x + np.array([0.05, -0.02]), 1),
        (lambda x: x * [1, 0.7], 2),
        (lambda x: (x * 12).clip(-1, 1), 3),
    ],
    ids=["-60 dBFS", "DC offset", "3 dB apart", "clipped"],
)
def test_quality_degrades_gently(still_scene, usual_gain_db, spoil, loss_db):
    output = enhance(spoil(still_scene.mixture), 16000)
    assert gain_db(output, still_scene.mixture, still_scene.reference) > usual_gain_db - loss_db


def test_the_talker_keeps_its_level(still_scene):
    output = enhance(still_scene.talker, 16000)
    assert level_db(output[32000:]) == pytest.approx(level_db(still_scene.talker[32000:, 0]), abs=1)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
@pytest.mark.parametrize(("fitting", "ceiling_dbfs"), [(None, -1), (Fitting({"left": {1000: 90}}), -5)])
def test_the_ceiling_holds_after_resampling(rate, fitting, ceiling_dbfs):
    loud = np.sign(np.random.default_rng(0).standard_normal((rate, 1))) * [1.5, 1.5]
    peak = np.abs(enhance(loud, rate, audiogram=fitting)).max()
    assert ceiling_dbfs - 3 < 20 * np.log10(peak) <= ceiling_dbfs


@pytest.mark.parametrize(
    ("audio", "rate", "cause"),
    [
        (np.zeros((2, 1000)), 16000, r"\(channels, frames\)"),
        (np.zeros(1000), 16000, "mono"),
        (np.zeros((1000, 1)), 16000, "mono"),
        (np.zeros((1000, 4)), 16000, "2 channels"),
        (np.full((1000, 2), 12000.0), 16000, "32768"),
        (np.full((1000, 2), np.nan), 16000, "NaN"),
        (np.full((1000, 2), -np.inf), 48000, "infinity"),
        (np.zeros((1000, 2), complex), 16000, "complex"),
        (np.zeros((1000, 2)), 16, "sample rate"),
    ],
)
def test_bad_input_is_named(audio, rate, cause):
    with pytest.raises(InputError, match=cause):
        enhance(audio, rate)
