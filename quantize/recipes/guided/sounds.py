"""Dry training sounds as spectra of one looped scene: perturbed recordings and synthetic machines."""

import numpy as np
from scipy import fft

from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.corpus import Corpus, Source
from pyhearing.scenes.pair import MACHINE_NOISES

FRAMES = 153600
FREQUENCY_HZ = fft.rfftfreq(FRAMES, 1 / PH_RATE_HZ).astype(np.float32)
_OCTAVE = np.log2(np.maximum(FREQUENCY_HZ, 31.25) / 31.25)


def smooth_curve(knots: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`knots` joined by straight lines and read at `places`, which run from 0 to 1."""
    return np.interp(places, np.linspace(0, 1, len(knots)), knots).astype(np.float32)


def colour(spread_db: float, rng: np.random.Generator, knots: int = 8) -> np.ndarray:
    """A random frequency response."""
    return smooth_curve(10 ** (rng.normal(0, spread_db, knots) / 20), _OCTAVE / 8)


def _played(source: Source, speed: float, rng: np.random.Generator) -> np.ndarray:
    spectrum = fft.rfft(source.excerpt(fft.next_fast_len(int(FRAMES * speed), real=True), rng))
    return np.pad(spectrum, (0, max(0, len(FREQUENCY_HZ) - len(spectrum))))[: len(FREQUENCY_HZ)]


def speech(corpus: Corpus, rng: np.random.Generator) -> np.ndarray:
    speed = 1.0 if rng.random() < 0.3 else rng.uniform(0.87, 1.15)
    return _played(corpus.pick_talkers(1, rng)[0], speed, rng) * colour(2.5, rng)


def _wander(rate_hz: float, rng: np.random.Generator) -> np.ndarray:
    return smooth_curve(
        rng.standard_normal(2 + int(rate_hz * FRAMES / PH_RATE_HZ)), np.arange(FRAMES) / FRAMES
    )


def _machine(rng: np.random.Generator) -> np.ndarray:
    """Coloured noise, perhaps with a motor's harmonics, a beat, knocks and a drifting level."""
    sound = rng.standard_normal(FRAMES, np.float32)
    if rng.random() < 0.5:
        pitch_hz = 2 ** (rng.uniform(5, 10.5) + rng.uniform(0, 0.4) ** 2 * _wander(rng.uniform(0.3, 3), rng))
        harmonics = rng.standard_normal(max(2, int(7000 / pitch_hz.max())))
        cycle = fft.irfft(np.append(0, harmonics * np.exp(2j * np.pi * rng.random(len(harmonics)))), 4096)
        motor = cycle[(np.cumsum(pitch_hz / PH_RATE_HZ, dtype=float) * 4096).astype(int) % 4096]
        sound += motor / motor.std() * 10 ** rng.uniform(-0.5, 1)
    if rng.random() < 0.3:
        sound *= 1 + rng.random() * np.sin(np.arange(FRAMES) * 2 ** rng.uniform(3, 8) / PH_RATE_HZ)
    if rng.random() < 0.6:
        sound *= np.exp(rng.random() * _wander(2 ** rng.uniform(-1, 5), rng))
    return fft.rfft(sound) * colour(5, rng, int(rng.integers(5, 30))) * 2 ** (-rng.uniform(0, 1.3) * _OCTAVE)


def alarm(rng: np.random.Generator) -> np.ndarray:
    """A steady or sweeping tone or horn, which may beep."""
    cycles = np.arange(FRAMES) / PH_RATE_HZ * 2 ** rng.uniform(-2, 2.5)
    octave = 8 + 3.6 * rng.random() ** 2  # mostly low, where a talker is loudest
    pitch_hz = 2 ** (octave + rng.choice([0, rng.uniform(0, 0.5)]) * np.sin(2 * np.pi * cycles))
    phase = (np.cumsum(pitch_hz / PH_RATE_HZ) % 1 * 2 * np.pi).astype(np.float32)
    harmonics = min(rng.choice([1, 3, 8, 8]), int(8000 / pitch_hz.max()))
    tone = sum(rng.uniform(0.3, 1) / k * np.sin(k * phase) for k in range(1, harmonics + 1))
    return fft.rfft(tone * (cycles % 1 < rng.uniform(0.3, 1.7))).astype(np.complex64)


def noise(corpus: Corpus, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.33 or not corpus.noises:
        return _machine(rng).astype(np.complex64)
    source = corpus.pick_noise(MACHINE_NOISES if rng.random() < 0.4 else (), rng)
    return _played(source, 2 ** rng.uniform(-0.6, 0.7), rng) * colour(5, rng)
