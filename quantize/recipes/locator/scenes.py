"""Training scenes for the default locator: many rooms, sensors, noises and talker counts."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, signal
from scipy.spatial.transform import Rotation

from pyhearing import sphere
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import rms

FRAMES = 19200
_LEAD_IN = 2400
_PLACES = 12
_LONGEST_TAIL = 6400
_FFT_SIZE = fft.next_fast_len(FRAMES + _LEAD_IN + _LONGEST_TAIL, real=True)
_OCTAVES = np.log2(np.maximum(np.linspace(0, 4, _FFT_SIZE // 2 + 1, dtype=np.float32), 0.06))
_GAIN_SPREAD_DB = 0.8
_TELEPHONE = signal.butter(8, [300, 3200], "bandpass", output="sos", fs=scenes.RATE_HZ)


@dataclass(frozen=True)
class Room:
    directions: np.ndarray  # (places, 3)
    responses: list[np.ndarray]  # (taps, 4) each, of unit energy at o
    is_anechoic: bool


def random_room(rng: np.random.Generator) -> Room:
    size = rng.uniform([3.5, 3.5, 2.4], [9, 9, 4.5]) * (rng.uniform(1, 2.5) if rng.random() < 0.3 else 1)
    sensor = np.append(size[:2] * rng.uniform(0.35, 0.65, 2), rng.uniform(0.8, 1.7))
    t60_s = np.exp(rng.normal(np.log(0.4), 0.45)) * (size.prod() / 140) ** 0.3 * (rng.random() > 0.06)
    room = scenes.SensorRoom(t60_s, tuple(size), tuple(sensor))
    distance_m = np.exp(rng.normal(np.log(1.7), 0.25))
    directions = scenes.random_directions(_PLACES, rng, 30, (-35, 60))
    # Most sensors stand upright, so the floor's pull can be learned. Some do not.
    tilt = Rotation.random(rng=rng).as_matrix() if rng.random() < 0.1 + (t60_s == 0) else np.eye(3)
    responses = []
    for direction in directions:
        early = room.response(direction, distance_m * rng.uniform(0.85, 1.15), seconds=0.12)
        response = scenes.extend_tail(early[:, :4], t60_s, rng)[:_LONGEST_TAIL]
        response[:, :3] = response[:, :3] @ tilt
        responses.append(response / np.linalg.norm(response[:, 3]))
    return Room(directions @ tilt, responses, t60_s == 0)


def _colour(rng: np.random.Generator, slope_db: float, ripple_db: float) -> np.ndarray:
    """A random smooth gain for each frequency."""
    ripple = np.interp(_OCTAVES, np.arange(-4, 3), rng.normal(0, ripple_db, 7)).astype(np.float32)
    return np.exp((np.float32(slope_db) * _OCTAVES + ripple) * np.float32(np.log(10) / 20))


def _through(sounds: np.ndarray, responses: list[np.ndarray]) -> np.ndarray:
    spectra = zip(fft.rfft(sounds, _FFT_SIZE), responses, strict=True)
    return np.sum([sound * fft.rfft(response.T, _FFT_SIZE) for sound, response in spectra], 0)


def _unrelated_gains(rng: np.random.Generator) -> np.ndarray:
    """`(4, 1)`: equal, as of the electronics' noise, or those of a diffuse field."""
    return scenes.DIFFUSE_GAINS[:, None] ** rng.integers(2).item()


def _noise(
    corpus: Corpus, room: Room, free: np.ndarray, kind: str, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """`(4, frames)` of noise, and its place if it has just one, else -1."""
    frames = FRAMES + _LEAD_IN
    if kind == "white":
        return rng.standard_normal((4, frames), np.float32), -1
    place = -1
    if kind == "babble":
        voices = scenes.excerpts(corpus.pick_talkers(16, rng), rng, frames)
        if rng.random() < 0.3:
            return voices.reshape(4, 4, -1).sum(0) * _unrelated_gains(rng), -1
        places = free[:8]
        voices = voices[: len(places)] + voices[-len(places) :] * (rng.random() < 0.4)
        spectrum = _through(voices, [room.responses[place] for place in places])
    else:
        recorded = kind == "recorded" or (kind == "point" and rng.random() < 0.5)
        count = 1 if kind == "point" else 4
        if recorded:
            sounds = scenes.excerpts([corpus.pick_noise([], rng)] * count, rng, frames)
        else:
            sounds = rng.standard_normal((count, frames), np.float32)
        if kind == "point":
            place = free[0]
            spectrum = _through(sounds, [room.responses[place]])
        else:
            spectrum = fft.rfft(sounds, _FFT_SIZE) * _unrelated_gains(rng)
        spectrum *= _colour(rng, 0 if recorded else rng.uniform(-6, 1), 2)
    return fft.irfft(spectrum, _FFT_SIZE)[:, :frames], place


def training_scene(
    corpus: Corpus, room: Room, talkers: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`(frames, 4)` audio, the directions as the sensor's gains bend them, and those gains' logarithms.

    With no talkers there is one direction: that of the noise, or zero if it has none.
    """
    frames = FRAMES + _LEAD_IN
    order = rng.permutation(_PLACES)
    odds = [0.55, 0.07, 0.08, 0.08, 0.22] if talkers else [0.15, 0.2, 0.25, 0.4, 0]
    kind = rng.choice(["white", "coloured", "recorded", "point", "babble"], p=odds)
    noise, place = _noise(corpus, room, order[talkers:], kind, rng)
    noise = noise / max(rms(noise[3]), 1e-6)
    if talkers:
        voices = scenes.excerpts(corpus.pick_talkers(talkers, rng), rng, frames)
        voices *= 10 ** (rng.normal(0, 1.5, (talkers, 1)) / 20)
        spectrum = _through(voices, [room.responses[place] for place in order[:talkers]])
        spectrum *= _colour(rng, rng.normal(0, 0.7), 1.5)
        if rng.random() < 0.3:
            # Real dipoles match the pressure capsule only roughly, in level and in phase.
            spectrum[:3] *= _colour(rng, 0, 1) * np.exp(1j * np.log(_colour(rng, 0, 1)))
        speech = fft.irfft(spectrum, _FFT_SIZE)[:, :frames]
        lowest_db = 2 * talkers - (2 if kind == "babble" else 11)
        is_clean = rng.random() < (0.6 if room.is_anechoic else 0.12)
        snr_db = rng.uniform(18, 70) if is_clean else rng.triangular(lowest_db, lowest_db, 24)
        noise *= rms(speech[3]) * 10 ** (-snr_db / 20)
        directions = room.directions[order[:talkers]]
    else:
        if rng.random() < 0.3:
            noise[:, : rng.integers(frames)] *= 10 ** rng.uniform(-3, 0)
        speech = rng.standard_normal((4, frames), np.float32) * np.float32(10 ** rng.uniform(-4, -1))
        directions = room.directions[[place]] * (place >= 0)

    log_gains = rng.normal(0, _GAIN_SPREAD_DB * np.log(10) / 20, 3) * rng.choice(3, p=[0.35, 0.55, 0.1])
    gains = np.exp(np.append(log_gains + rng.normal(0, 0.06), 0)).astype(np.float32)[:, None]
    # A gain error in the capsule leaves the electronics' noise alone; one in the amplifier does not.
    audio = speech * gains + noise * (gains if rng.random() < 0.6 else 1)
    if rng.random() < 0.04:
        audio = signal.sosfilt(_TELEPHONE, audio)
    start = _LEAD_IN * rng.integers(2)
    return (
        audio[:, start : start + FRAMES].T,
        sphere.unit(directions * gains[:3, 0]),
        log_gains - log_gains.mean(),
    )
