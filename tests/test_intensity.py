import numpy as np
from hypothesis import given, settings

from pyhearing import constants as c
from pyhearing.fallback import intensity as twin
from pyhearing.reference import intensity as reference
from tests.sensor_signals import core_spectra, plane_wave, room_scene
from tests.signals import hard_audio

SIZE = c.PH_INTENSITY_BANDS * c.PH_INTENSITY_FEATURES


def twin_cues(words, exponents):
    state, features, vectors = twin.create(), np.zeros((len(words), SIZE), np.int8), []
    for frame, exponent in enumerate(exponents):
        twin.analyse(state, words[frame], exponent, features[frame])
        vectors.append(state[0]["vectors"].copy())
    return features.reshape(len(words), c.PH_INTENSITY_BANDS, -1), np.array(vectors), state[0]


@settings(max_examples=25)
@given(audio=hard_audio(4, 4000))
def test_c_and_numba_agree(native, audio):
    words, exponents, _ = core_spectra(audio, c.PH_WINDOW_HANN)
    state, features = native.ffi.new("ph_intensity *"), np.zeros((len(words), SIZE), np.int8)
    for frame, exponent in enumerate(exponents):
        native.lib.ph_intensity_analyse(
            state, native.pointer(words[frame]), exponent, native.pointer(features[frame])
        )
    expected, _, bands = twin_cues(words, exponents)
    np.testing.assert_array_equal(features.ravel(), expected.ravel())
    assert native.ffi.buffer(state.bands)[:] == bands.tobytes()


def test_follows_the_float_reference():
    words, exponents, spectra = core_spectra(room_scene().mixture, c.PH_WINDOW_HANN)
    features, vectors, _ = twin_cues(words, exponents)
    expected = reference.analyse(spectra)
    assert np.abs(features - expected.features * 2**c.PH_INTENSITY_FEATURE_BITS).max() < 3
    errors = np.abs(vectors / 2**c.PH_INTENSITY_VECTOR_BITS - expected.vectors)
    assert errors.mean() < 1e-3
    assert errors.max() < 0.04


def test_every_view_of_a_plane_wave_points_at_it():
    _, vectors, _ = twin_cues(*core_spectra(plane_wave(120, 30, 4000), c.PH_WINDOW_HANN)[:2])
    views = vectors[:, :, : c.PH_INTENSITY_LATE + 1] / 2**c.PH_INTENSITY_VECTOR_BITS
    assert np.median(np.abs(views - [-(3**0.5) / 4, 0.75, 0.5])) < 1e-3


def test_early_and_late_tell_the_halves_of_a_window_apart():
    audio = np.zeros((256, 4))
    audio[64], audio[192] = [0.5, 0, 0, 0.5], [0, 0.5, 0, 0.5]
    _, vectors, _ = twin_cues(*core_spectra(audio, c.PH_WINDOW_HANN)[:2])
    halves = vectors[1, :, c.PH_INTENSITY_EARLY : c.PH_INTENSITY_LATE + 1] / 2**c.PH_INTENSITY_VECTOR_BITS
    assert np.abs(halves - [[1, 0, 0], [0, 1, 0]]).max() < 0.01


def test_features_do_not_depend_on_level():
    loud, quiet = (
        twin_cues(*core_spectra(room_scene().mixture * gain, c.PH_WINDOW_HANN)[:2])[0] for gain in (3, 0.02)
    )
    assert np.abs(loud - quiet.astype(int)).mean() < 0.1
