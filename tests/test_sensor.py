import numpy as np
import pytest
from hypothesis import given, settings

from pyhearing import constants as c
from pyhearing.fallback.sensor import Sensor
from pyhearing.layouts import LAYOUTS
from pyhearing.reference import stft
from tests.signals import hard_audio


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=8)
@given(audio=hard_audio(4, 2000, most_bits=31))
def test_c_and_numba_agree(native, layout, audio):
    from pyhearing.backends.native_locator import PaperCore

    for block in (audio, (audio >> 16).astype(np.int16)):
        words, exponents, *_ = PaperCore(layout, None, 0).process(block)
        twin_words, twin_exponents = Sensor(layout, c.PH_WINDOW_HAMMING).analyse(block)
        np.testing.assert_array_equal(words, twin_words)
        np.testing.assert_array_equal(exponents, twin_exponents)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_spectra_of_u_v_w_and_o(layout):
    x, y, z, w = avs = np.random.default_rng(0).normal(0, 2**22, (4, 1000))
    stored, scale = {"avs": (avs, 1), "ambix": ([w, y, z, x], 1), "fuma": ([w / 2**0.5, x, y, z], 2**-0.5)}[
        layout
    ]
    words, exponents = Sensor(layout, c.PH_WINDOW_HANN).analyse(np.transpose(stored).astype(np.int32))
    expected = stft.analyse(avs.T * scale, 256, 128, c.PH_WINDOW_HANN)
    np.testing.assert_allclose(
        np.ldexp(words, exponents[:, None]).view(complex), expected.reshape(7, -1), atol=100
    )
