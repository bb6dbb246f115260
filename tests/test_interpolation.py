"""Against tones, whose value at any moment is known."""

import numpy as np
import pytest

from pyhearing.interpolation import Interpolator, Resampler
from tests.signals import level_db


def tone(hertz, times_s):
    return np.sin(2 * np.pi * hertz * times_s)[:, None]


@pytest.mark.parametrize("hertz", [200, 3000, 6500])
def test_reads_between_samples(hertz):
    stream = Interpolator(1)
    stream.push(tone(hertz, np.arange(2000) / 16000))
    positions = np.arange(100, 1900, 1.0137)
    assert level_db(stream.read(positions) - tone(hertz, positions / 16000)) < -60


@pytest.mark.parametrize(("from_rate", "to_rate"), [(48000, 16000), (16000, 44100), (8000, 16000)])
def test_resampler_has_its_stated_delay_and_holds_nothing_back(from_rate, to_rate):
    resampler = Resampler(from_rate, to_rate, 1)
    blocks = np.split(tone(2000, np.arange(from_rate // 4) / from_rate), [0, 1, 2, 39, 500])
    output = np.concatenate([resampler.process(block) for block in blocks])
    assert len(output) == to_rate // 4
    assert resampler.delay_s == pytest.approx(16 / min(from_rate, to_rate))
    truth = tone(2000, np.arange(len(output)) / to_rate - resampler.delay_s)
    assert level_db((output - truth)[400:]) < -60


@pytest.mark.parametrize("hertz", [8500, 12000, 20000])
def test_sound_above_the_new_band_does_not_alias(hertz):
    assert level_db(Resampler(48000, 16000, 1).process(tone(hertz, np.arange(9600) / 48000))[100:]) < -60
