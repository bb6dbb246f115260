"""A vector sensor in an image-method room or a measured one, and the scenes that locating is scored on.

Everything is at 8 kHz, with channels in the paper's order: u, v, w (the x, y and z dipoles), then o.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyroomacoustics
from scipy import fft, signal

from pyhearing import constants as c
from pyhearing import sphere
from pyhearing.reference import stft, tlsb
from pyhearing.scenes.corpus import Corpus, Source
from pyhearing.scenes.pair import point_in_room, rms

RATE_HZ = c.PH_LOCATOR_RATE_HZ
SCENE_FRAMES = 3 * RATE_HZ
TALKER_DISTANCE_M = 1.7
SPEECH_DBFS = -30.0
DIFFUSE_GAINS = np.sqrt(np.array([1 / 3, 1 / 3, 1 / 3, 1], np.float32))

_SOUND_M_PER_S = c.PH_SOUND_MM_PER_S / 1000
_OVERSAMPLING = 16
# Image sources all have one sign, so they pile up at 0 Hz.
_HIGH_PASS = signal.butter(2, 20, "highpass", fs=RATE_HZ)


@functools.lru_cache(maxsize=8)
def _unit_cube_images(order: int) -> np.ndarray:
    """Which copy of the room, counted along each axis, holds each image source: `(3, images)`."""
    cube = pyroomacoustics.ShoeBox([1, 1, 1], max_order=order)
    cube.add_source([0.5, 0.5, 0.5]).add_microphone([0.25, 0.25, 0.25]).image_source_model()
    return np.floor(cube.sources[0].images).astype(np.int16)


@functools.lru_cache(maxsize=8)
def _room_copies(size_m: tuple[float, ...], reach_m: float) -> np.ndarray:
    """The copies of a room that can hold an image within `reach_m` of a point in it."""
    size = np.array(size_m, np.float32)[:, None]
    order = int(reach_m * np.linalg.norm(1 / size)) + 4
    copies = _unit_cube_images(-(-order // 16) * 16)
    return copies[:, np.linalg.norm(np.maximum(np.abs(copies) - 1, 0) * size, axis=0) < reach_m].copy()


@dataclass(frozen=True)
class SensorRoom:
    """A shoebox; by default the paper's test room. A T60 that Sabine's formula cannot reach is anechoic."""

    t60_s: float
    size_m: tuple[float, ...] = (6.0, 6.0, 4.0)
    sensor_m: tuple[float, ...] = (3.0, 3.0, 1.3)

    def position(self, direction: np.ndarray, distance_m: float) -> np.ndarray:
        return point_in_room(self.size_m, self.sensor_m, direction, distance_m)

    def response(
        self, direction: np.ndarray, distance_m: float = TALKER_DISTANCE_M, seconds: float | None = None
    ) -> np.ndarray:
        """`(taps, 5)`: the four channels, then the direct path alone at o. It lasts T60, or `seconds`."""
        size = np.array(self.size_m, np.float32)
        sabine = 24 * np.log(10) / _SOUND_M_PER_S / (2 * np.sum(1 / size) * max(self.t60_s, 1e-3))
        reflection = np.float32(np.sqrt(max(1 - sabine, 1e-12)))
        taps = 64 * int(np.ceil(max(seconds or self.t60_s, 0.06) * RATE_HZ / 64))
        reach_m = (taps - 16) * _SOUND_M_PER_S / RATE_HZ
        copies = _room_copies(self.size_m, reach_m)

        source = self.position(direction, distance_m)
        centred = (source - size / 2).astype(np.float32)[:, None]
        paths = copies * size[:, None] + centred * (1 - 2 * (copies & 1))
        paths += (size / 2 - self.sensor_m).astype(np.float32)[:, None]
        lengths = np.sqrt(np.einsum("ij,ij->j", paths, paths))
        bounces = np.abs(copies).sum(0, dtype=np.int16)
        pressure = np.exp(np.maximum(np.log(reflection) * bounces, -60)) / lengths * (lengths < reach_m)
        arrivals = np.rint(np.minimum(lengths, reach_m) * (_OVERSAMPLING * RATE_HZ / _SOUND_M_PER_S))
        slots = arrivals.astype(np.intp)
        weights = [*(paths * (pressure / lengths)), pressure, pressure * (bounces == 0)]
        fine = np.array([np.bincount(slots, one, taps * _OVERSAMPLING) for one in weights], np.float32)
        response = fft.irfft(fft.rfft(fine)[:, : taps // 2 + 1], taps)
        return signal.lfilter(*_HIGH_PASS, response).T.astype(np.float32)


def extend_tail(response: np.ndarray, t60_s: float, rng: np.random.Generator) -> np.ndarray:
    """`response` carried on to T60 by decaying noise, far cheaper than the images that it stands for."""
    early = response[:-32]
    times = np.arange(max(round(t60_s * RATE_HZ) - len(early), 0), dtype=np.float32) / RATE_HZ
    # The last 20 ms give each channel's level 10 ms before the join.
    level = early[-RATE_HZ // 50 :].std(0)
    decay = 10 ** (-3 * (times[:, None] + 0.01) / max(t60_s, 1e-3))
    return np.concatenate([early, rng.standard_normal((len(times), len(level)), np.float32) * level * decay])


def turned(response: np.ndarray, angle_deg: float) -> np.ndarray:
    """`(taps, 4)` with the whole sound field turned anticlockwise about the vertical."""
    level = (response[:, 0] + 1j * response[:, 1]) * np.exp(1j * np.radians(angle_deg))
    return np.column_stack([level.real, level.imag, response[:, 2:]]).astype(np.float32)


def random_directions(
    count: int,
    rng: np.random.Generator,
    apart_deg: float = 40,
    elevations_deg: tuple[float, float] = (-30, 50),
) -> np.ndarray:
    """`(count, 3)` unit vectors, each `apart_deg` or more from the others."""
    chosen = np.empty((0, 3))
    while len(chosen) < count:
        new = sphere.to_vectors(rng.uniform(-180, 180, 1), rng.uniform(*elevations_deg))
        if np.all(sphere.separation_deg(chosen, new) >= apart_deg):
            chosen = np.concatenate([chosen, new])
    return chosen


def excerpts(sources: Sequence[Source], rng: np.random.Generator, frames: int = SCENE_FRAMES) -> np.ndarray:
    """`(sources, frames)`, each of unit RMS."""
    parts = [source.excerpt(frames, rng, RATE_HZ) for source in sources]
    return np.array([part / max(rms(part), 1e-6) for part in parts], np.float32)


def heard(sounds: np.ndarray, responses: Sequence[np.ndarray]) -> np.ndarray:
    """The sum of `(sources, frames)` through their `(taps, channels)` responses: `(frames, channels)`."""
    size = fft.next_fast_len(sounds.shape[1] + max(map(len, responses)), real=True)
    spectra = zip(fft.rfft(sounds, size), responses, strict=True)
    total = sum(sound * fft.rfft(response.T, size) for sound, response in spectra)
    return fft.irfft(total, size)[:, : sounds.shape[1]].T


@functools.lru_cache(maxsize=8)
def _babble_responses(room: SensorRoom) -> list[np.ndarray]:
    return [room.response(sphere.to_vectors(azimuth, 5), 2.0)[:, :4] for azimuth in range(10, 360, 45)]


def background(kind: str, corpus: Corpus, room: SensorRoom, rng: np.random.Generator) -> np.ndarray:
    """`(frames, 4)` of noise.

    `white` has equal power in each channel, `babble` is eight voices all round at 2 m, and any other kind
    is a recording of that kind as a diffuse field.
    """
    if kind == "white":
        return rng.standard_normal((4, SCENE_FRAMES), np.float32).T
    if kind == "babble":
        voices = excerpts(corpus.pick_talkers(8, rng), rng)
        return turned(heard(voices, _babble_responses(room)), rng.uniform(0, 360))
    return excerpts([corpus.pick_noise([kind], rng)] * 4, rng).T * DIFFUSE_GAINS


@dataclass(frozen=True)
class SensorScene:
    speech: np.ndarray  # (frames, 4): the talkers, with their reverberation
    noise: np.ndarray  # (frames, 4)
    direct: np.ndarray  # (frames, 1): the talkers' direct paths at o; (frames, 0) in a measured room
    directions: np.ndarray  # (talkers, 3)

    @property
    def mixture(self) -> np.ndarray:
        return self.speech + self.noise

    def spectra_and_mask(self) -> tuple[np.ndarray, np.ndarray]:
        """The paper's STFT `(frames, 4, bins)`, and the ideal mask `(frames, bins)` of a lone talker."""
        channels = np.concatenate([self.mixture, self.direct], 1)
        spectra = stft.analyse(channels, c.PH_SENSOR_FFT_SIZE, c.PH_LOCATOR_HOP, c.PH_WINDOW_HAMMING)
        return spectra[:, :4], tlsb.ideal_mask(spectra[:, 4], spectra[:, 3])


def mix_scene(
    voices: np.ndarray,
    responses: Sequence[np.ndarray],
    directions: np.ndarray,
    noise: np.ndarray,
    snr_db: float,
) -> SensorScene:
    """The SNR is that of all the talkers together, reverberation included, at o."""
    speech = heard(voices, responses)
    level = 10 ** (SPEECH_DBFS / 20)
    speech *= level / rms(speech[:, 3])
    noise = noise * (level * 10 ** (-snr_db / 20) / rms(noise[:, 3]))
    return SensorScene(speech[:, :4], noise, speech[:, 4:], directions)


@functools.lru_cache(maxsize=32)
def _talker_response(room: SensorRoom, direction: tuple[float, ...]) -> np.ndarray:
    return room.response(np.array(direction))


def simulated_scene(
    corpus: Corpus,
    directions: np.ndarray,
    t60_s: float,
    snr_db: float,
    rng: np.random.Generator,
    noise_kind: str = "white",
) -> SensorScene:
    """Equal talkers at 1.7 m in the paper's test room."""
    room = SensorRoom(t60_s)
    voices = excerpts(corpus.pick_talkers(len(directions), rng), rng)
    responses = [_talker_response(room, tuple(direction)) for direction in directions]
    return mix_scene(voices, responses, directions, background(noise_kind, corpus, room, rng), snr_db)


@dataclass(frozen=True)
class MeasuredRoom:
    response: np.ndarray  # (taps, 4)
    azimuth_deg: float
    elevation_deg: float

    def scene(
        self, corpus: Corpus, azimuths_deg: Sequence[float], snr_db: float, rng: np.random.Generator
    ) -> SensorScene:
        """Equal talkers in white noise, each heard through the response turned to its azimuth."""
        voices = excerpts(corpus.pick_talkers(len(azimuths_deg), rng), rng)
        responses = [turned(self.response, azimuth - self.azimuth_deg) for azimuth in azimuths_deg]
        directions = sphere.to_vectors(azimuths_deg, self.elevation_deg)
        return mix_scene(
            voices, responses, directions, background("white", corpus, SensorRoom(0), rng), snr_db
        )
