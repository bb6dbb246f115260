import numpy as np
import pytest
from scipy.signal import fftconvolve

from pyhearing import Enhancer, Fitting, enhance
from pyhearing.constants import PH_ENHANCER_IVA_BYTES
from pyhearing.reference.iva import separate
from pyhearing.scenes.scores import gain_db, si_sdr_db
from pyhearing.scenes.voices import synthetic_speech
from pyhearing.scenes.workshop import workshop_scene
from tests.signals import level_db


def plane_wave(signal, angle_deg, spacing_m=0.13):
    """At 0 degrees the first microphone hears it first."""
    lag = spacing_m * np.cos(np.radians(angle_deg)) / 343 * 16000
    taps = np.sinc(np.arange(-64, 65) - lag) * np.hanning(129)
    return np.stack([signal, fftconvolve(signal, taps, "same")], axis=1)


@pytest.mark.parametrize(("wanted_deg", "other_deg"), [(30, 120), (120, 30), (180, 80)])
def test_the_talker_in_the_look_direction_comes_out_at_the_first_microphones_level(wanted_deg, other_deg):
    wanted, other = synthetic_speech("ljspeech")[:128000], synthetic_speech("john")[:128000]
    pair = plane_wave(wanted, wanted_deg) + plane_wave(other, other_deg)
    output = enhance(pair, 16000, "iva", wanted_deg, max_attenuation_db=60)
    assert si_sdr_db(output[48000:], wanted[48000:]) > 15
    assert level_db(output[48000:]) == pytest.approx(level_db(wanted[48000:]), abs=1)


def test_fixed_point_follows_the_float_reference(still_scene):
    fixed = enhance(still_scene.mixture, 16000, "iva-ungated", 50)
    exact = separate(still_scene.mixture, 50, 0.13)
    assert si_sdr_db(fixed, exact) > 20
    gains = [gain_db(output, still_scene.mixture, still_scene.reference) for output in (fixed, exact)]
    assert gains[0] == pytest.approx(gains[1], abs=0.2)
    assert gains[0] > 3


def test_it_rests_while_the_talker_is_still_and_adapts_after_a_move():
    scene, _ = workshop_scene([50] * 6 + [110], seconds=70)
    stream = Enhancer("iva")
    stream.process(scene.mixture[: 60 * 16000])
    still = stream.status
    assert 0.05 < still.adapted_hops / still.hops <= 0.2
    stream.process(scene.mixture[60 * 16000 :])
    assert stream.status.adapted_hops > still.adapted_hops + 50


def test_its_state_fits_256_kb(native):
    stream = Enhancer("iva", backend="c", audiogram=Fitting({"left": {1000: 40}}))
    assert stream._core.state_bytes <= PH_ENHANCER_IVA_BYTES <= 256 * 1024


@pytest.mark.parametrize("gain", [0.71, 1.41])
@pytest.mark.parametrize(("angle_deg", "spacing_m"), [(50, 0.13), (0, 0.01)])
def test_microphones_3_db_apart_do_not_cancel_the_talker(gain, angle_deg, spacing_m):
    speech = synthetic_speech("john")[:96000]
    hiss = np.random.default_rng(0).normal(0, 3e-4, (len(speech), 2))
    output = enhance(
        plane_wave(speech, angle_deg, spacing_m) * [1, gain] + hiss, 16000, "iva", angle_deg, spacing_m
    )
    assert level_db(output[32000:]) == pytest.approx(level_db(speech[32000:]), abs=1)
