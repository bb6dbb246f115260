import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pyhearing.backends import backend_module
from pyhearing.reference.limiter import limit
from tests.signals import hard_audio

MINUS_1_DBFS = 10 ** (-1 / 20) * 2**27


def limited(samples, ceiling, backend="numba"):
    output = samples.copy()
    backend_module(backend, "enhancer").Limiter(ceiling).process(output)
    return output


@given(hard_audio(1, 4000, most_bits=31), st.integers(1 << 16, 2**31 - 1))
def test_no_sample_passes_the_ceiling_and_twins_agree(native, audio, ceiling):
    output = limited(audio[:, 0], ceiling)
    np.testing.assert_array_equal(limited(audio[:, 0], ceiling, "c"), output)
    assert np.abs(output.astype(float)).max() <= min(ceiling, MINUS_1_DBFS)


def test_sound_below_the_ceiling_is_untouched():
    samples = np.random.default_rng(0).integers(-(10**8), 10**8, 1000, np.int32)
    np.testing.assert_array_equal(limited(samples, 2**27), samples)


def test_it_follows_the_float_reference():
    rng = np.random.default_rng(0)
    samples = (rng.standard_normal(8000) * 2.0 ** rng.integers(20, 28, 8).repeat(1000)).astype(np.int32)
    np.testing.assert_allclose(limited(samples, 2**24), limit(samples, 2**24), rtol=1e-3, atol=2)


def test_a_tone_12_db_over_is_turned_down_not_clipped():
    tone = np.sin(2 * np.pi * 250 * np.arange(32000) / 16000)
    output = limited((tone * 2**28).astype(np.int32), 2**26)[16000:] / 2**26
    assert np.abs(output - tone[16000:]).max() < 0.01
