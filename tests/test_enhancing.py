"""`pyhearing.enhance`. What it shares with other functions is in test_inputs.py."""

import numpy as np
import pytest

from pyhearing import Fitting, enhance
from tests.signals import level_db


@pytest.mark.parametrize("method", ["guided", "iva"])
@pytest.mark.parametrize("rate", [4000, 11025, 16000, 44100, 768000])
@pytest.mark.parametrize("frames", [0, 1, 2, 39, 1000, 32769])
def test_the_length_and_the_tail_are_kept(method, rate, frames):
    tone = 0.1 * np.hanning(frames) * np.sin(2 * np.pi * 500 * np.arange(frames) / rate)
    output = enhance(np.stack([tone, tone], axis=1), rate, method)
    assert output.shape == (frames,)
    if frames > rate / 100:
        np.testing.assert_allclose(output, tone, atol=1e-3)


def test_the_talker_keeps_its_level(still_scene):
    output = enhance(still_scene.talker, 16000)
    assert level_db(output[32000:]) == pytest.approx(level_db(still_scene.talker[32000:, 0]), abs=1)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
@pytest.mark.parametrize(("fitting", "ceiling_dbfs"), [(None, -1), (Fitting({"left": {1000: 90}}), -5)])
def test_the_ceiling_holds_after_resampling(rate, fitting, ceiling_dbfs):
    loud = np.sign(np.random.default_rng(0).standard_normal((rate, 1))) * [1.5, 1.5]
    peak = np.abs(enhance(loud, rate, audiogram=fitting)).max()
    assert ceiling_dbfs - 3 < 20 * np.log10(peak) <= ceiling_dbfs
