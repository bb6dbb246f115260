import numpy as np
from hypothesis import given, settings

from pyhearing import constants as c
from pyhearing.fallback.isdr import isdr
from pyhearing.reference import isdr as reference
from tests.sensor_signals import core_spectra, plane_wave
from tests.signals import hard_audio


@settings(max_examples=20)
@given(audio=hard_audio(4, 1500))
def test_c_numba_and_the_reference_agree(native, audio):
    words, _, spectra = core_spectra(audio, c.PH_WINDOW_HAMMING)
    ours, twins = np.zeros((2, len(words), 3 * c.PH_SENSOR_BINS), np.int16)
    for frame, spectrum in enumerate(words):
        native.lib.ph_isdr(native.pointer(spectrum), native.pointer(ours[frame]))
        isdr(spectrum, twins[frame])
    np.testing.assert_array_equal(ours, twins)
    np.testing.assert_allclose(
        ours.ravel() / 2**c.PH_ISDR_BITS, reference.ratios(spectra).clip(-8, 8).ravel(), atol=6e-4
    )


def test_the_ratios_of_a_plane_wave_are_its_direction():
    ratios = reference.ratios(core_spectra(plane_wave(-135, -45, 2000), c.PH_WINDOW_HAMMING)[2])
    np.testing.assert_allclose(np.median(ratios, (0, 1)), [-0.5, -0.5, -(0.5**0.5)], atol=1e-4)
