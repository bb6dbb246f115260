"""Vector-sensor audio with known directions, and the core's view of it."""

import functools

import numpy as np

from pyhearing import constants as c
from pyhearing import samples
from pyhearing.fallback.sensor import Sensor
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.voices import synthetic_corpus


@functools.cache
def room_scene(talkers=2, t60_s=0.25, snr_db=15, seed=0):
    rng = np.random.default_rng(seed)
    return scenes.simulated_scene(
        synthetic_corpus(), scenes.random_directions(talkers, rng), t60_s, snr_db, rng
    )


def plane_wave(azimuth_deg, elevation_deg, frames=12000, voice=0):
    """u, v, w and o straight from the paper's equation 9, with no help from the package's geometry."""
    theta, phi = np.radians([90 - elevation_deg, azimuth_deg])
    speech = scenes.excerpts(synthetic_corpus().talkers, np.random.default_rng(1), frames)[voice]
    return (
        0.03 * speech[:, None] * [np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta), 1]
    )


def core_spectra(audio, window):
    """Words and exponents as the core has them, and the same as complex `(frames, 4, bins)`."""
    core = audio if audio.dtype == np.int32 else samples.to_core(audio)
    words, exponents = Sensor("avs", window).analyse(core)
    spectra = np.ldexp(words, exponents[:, None]).view(complex)
    return words, exponents.tolist(), spectra.reshape(len(words), 4, c.PH_SENSOR_BINS)
