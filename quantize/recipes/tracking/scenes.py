"""Varied short scenes to train the trackers on, mixed from a bank of rooms or a device's responses."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from pyhearing.constants import PH_RATE_HZ, PH_TRACKER_HOP
from pyhearing.scenes.corpus import Corpus, Split
from pyhearing.scenes.pair import MACHINE_NOISES, PairRoom, rms
from pyhearing.scenes.tracking import frame_powers
from quantize.recipe import Data

FRAMES = 256
SAMPLES = FRAMES * PH_TRACKER_HOP
_HZ = fft.rfftfreq(SAMPLES, 1 / PH_RATE_HZ).astype(np.float32)
_OCTAVES = np.log2(np.maximum(_HZ, 62.5) / 62.5)
_KINDS = {"point": 0.3, "around": 0.33, "babble": 0.22, "talker": 0.1, "quiet": 0.05}
# Reading a file at another rate changes its pitch and pace.
_SPEECH_RATES_HZ = (14000, 16000, 18000)
_NOISE_RATES_HZ = (5000, 8000, 12000, 16000, 22000)


@dataclass(frozen=True)
class Room:
    talkers: list[tuple[float, np.ndarray]]  # (angle_deg, response)
    others: list[np.ndarray]
    spacing_m: float | None  # None: measured on a device


@dataclass(frozen=True)
class Scene:
    mixture: np.ndarray  # (SAMPLES, 2)
    angle_deg: np.ndarray  # (FRAMES,): NaN until the talker has been heard
    speech: np.ndarray  # (FRAMES,): 1 talking, 0 silent, NaN between the two
    spacing_m: float | None


def simulated_room(spacing_m: float | None, rng: np.random.Generator) -> Room:
    """Five talkers, mostly near, and five sources further off. Without a spacing: 1 to 20 cm."""
    drawn = rng.choice([0.13, rng.uniform(0.07, 0.2), rng.uniform(0.01, 0.07)], p=[0.25, 0.45, 0.3])
    room = PairRoom.random(rng.triangular(0.17, 0.3, 0.7), spacing_m or drawn, rng)
    angles = np.clip(rng.uniform(-8, 188, 5), 0, 180)
    near = [(angle * rng.choice([-1, 1]), rng.triangular(0.4, 1.0, 2.0)) for angle in angles]
    far = [(72 * index + rng.uniform(0, 72), rng.uniform(1.3, 2.3)) for index in range(5)]
    return Room(list(zip(angles, room.responses(near), strict=True)), room.responses(far), room.spacing_m)


def _colour(spread_db: float, rng: np.random.Generator) -> np.ndarray:
    """A smooth random gain over frequency."""
    decibels = rng.normal(0, spread_db, 8) + rng.normal(0, spread_db / 3) * np.arange(8)
    return np.exp(np.interp(_OCTAVES, np.arange(8), decibels / 8.686).astype(np.float32))


def _heard(signal: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The `(2, bins)` spectrum of `signal` through `response`, circularly."""
    return fft.rfft(signal.astype(np.float32)) * fft.rfft(response.T, SAMPLES)


def _wandering(spread_db: float, rng: np.random.Generator) -> np.ndarray:
    """A random factor over time, which turns from once to ten times a second."""
    knots = rng.normal(0, spread_db / 8.686, rng.integers(5, 50))
    return np.exp(np.interp(np.arange(SAMPLES), np.linspace(0, SAMPLES, len(knots)), knots))


def _machine(rng: np.random.Generator) -> np.ndarray:
    """Hiss and a wavering buzz, steady, throbbing or knocking: recordings of machines are scarce."""
    seconds = np.arange(SAMPLES) / PH_RATE_HZ
    pitch_hz = rng.uniform(30, 600) * _wandering(rng.choice([0.3, 1, 3]), rng)
    buzz = np.diff(np.cumsum(pitch_hz / PH_RATE_HZ) % 1, prepend=0) * 10 ** rng.uniform(0, 2.5)
    phase = seconds * 10 ** rng.uniform(-0.3, 1.4) % 1
    envelope = 1 + rng.choice([0, 1, 5]) * np.exp(-phase * rng.uniform(1, 20))
    return (rng.standard_normal(SAMPLES) + buzz) * envelope


def _noise(corpus: Corpus, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.25:
        signal = _machine(rng)
    else:
        recording = corpus.pick_noise(MACHINE_NOISES if rng.random() < 0.55 else (), rng)
        signal = recording.excerpt(SAMPLES, rng, int(rng.choice(_NOISE_RATES_HZ)))
    if rng.random() < 0.4:  # Engines rev and tools bite, so a rise alone must not mean speech.
        signal = signal[:: rng.choice([-1, 1])] * _wandering(rng.uniform(1, 6), rng)
    return signal / (rms(signal) + 1e-3)


def _voice(corpus: Corpus, rng: np.random.Generator) -> np.ndarray:
    return corpus.pick_talkers(1, rng)[0].excerpt(SAMPLES, rng, int(rng.choice(_SPEECH_RATES_HZ)))


def _interference(
    corpus: Corpus, kind: str, places: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    if kind == "babble":
        signals = [sum(_voice(corpus, rng) for _ in range(rng.integers(1, 3))) for _ in range(5)]
    elif kind == "talker":
        signals = [_voice(corpus, rng)]
    else:
        signals = [_noise(corpus, rng) for _ in range(1 if kind == "point" else rng.integers(2, 5))]
    order = np.resize(rng.permutation(len(places)), len(signals))
    images = [_heard(np.asarray(signal), places[int(at)]) for signal, at in zip(signals, order, strict=True)]
    return np.sum(images, 0) * _colour(2 if kind in ("babble", "talker") else 6, rng)


def _talker(corpus: Corpus, room: Room, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The spectrum of a talker who may pause, start late or jump, and the angle in each frame."""
    frame = np.arange(FRAMES)
    pause = np.abs(frame - rng.integers(FRAMES)) < rng.choice([0, int(rng.integers(10, 70))])
    leg = frame >= rng.choice([FRAMES, int(rng.integers(60, 200))], p=[0.6, 0.4])
    speech = _voice(corpus, rng)
    spectrum, angles = np.zeros((2, len(_HZ)), np.complex64), np.zeros(FRAMES)
    for index in np.unique(leg):
        angles[leg == index], response = room.talkers[rng.integers(len(room.talkers))]
        gate = np.convolve((leg == index) & ~pause & (frame < FRAMES - 4), [0.25, 0.5, 0.25], "same")
        spectrum += _heard(speech * np.repeat(gate, PH_TRACKER_HOP), response / rms(response))
    return spectrum * _colour(2, rng), angles


def scene(corpus: Corpus, room: Room, rng: np.random.Generator) -> Scene:
    """Any kind of interference from -7 dB up, or no talker at all, at mismatched and coloured microphones."""
    kind = rng.choice(list(_KINDS), p=list(_KINDS.values()))
    wanted, angles = _talker(corpus, room, rng)
    unwanted = _interference(corpus, kind, room.others, rng)
    lowest_db = {"point": -7, "around": -9, "babble": -3, "talker": 0, "quiet": 20}[kind]
    snr_db = lowest_db + rng.exponential(7)
    present = kind == "talker" or rng.random() > 0.14

    device = _colour(2, rng) * ((_HZ > 300) & (_HZ < 3600) if rng.random() < 0.05 else 1)
    skew = np.exp(1j * (rng.normal(0, 0.01) * _HZ / 1000).astype(np.float32))
    device = np.stack([device, device * _colour(0.5, rng) * skew]).astype(np.complex64)
    talker, noise = (fft.irfft(part * device).T for part in (wanted, unwanted))
    talker, noise = talker / (rms(talker) + 1e-20), noise / (rms(noise) + 1e-20) * 10 ** (-snr_db / 20)
    hiss = rng.standard_normal((SAMPLES, 2), np.float32) * 10 ** rng.uniform(-3.5, -1.4)

    powers = frame_powers(talker[:, 0]) * present
    talking = powers > 0.1
    lately = np.convolve(powers > 0.01, np.ones(10))[:FRAMES] > 0
    speech = np.where(talking, 1.0, np.where(lately | (kind == "talker"), np.nan, 0.0))
    last_heard = np.maximum.accumulate(np.where(talking, np.arange(FRAMES), -1))
    angles = np.where(last_heard >= 0, angles[last_heard], np.nan)
    mixture = (talker * present + noise + hiss).astype(np.float32)
    if rng.random() < 0.025:  # The core puts the live microphone in place of a dead one.
        mixture, angles = mixture[:, [0, 0]], angles * 0 + 90
    elif room.spacing_m and rng.random() < 0.5:
        mixture, angles = mixture[:, ::-1], 180 - angles
    return Scene(mixture, angles, speech, room.spacing_m)


def scene_maker(data: Data, split: Split, rooms: int, spacing_m: float | None) -> Callable[[int], Scene]:
    """Numbered scenes in the device's measured rooms, or else in `rooms` simulated ones, made when needed."""
    corpus, seed = data.corpus(split), (data.seed, ("train", "validation", "test").index(split))
    by_room = defaultdict(list)
    for response in data.responses(split):
        by_room[response.room].append((response.angle_deg, response.taps))
    measured = [Room(found, [taps for _, taps in found], None) for found in by_room.values()]

    @functools.cache
    def room(index: int) -> Room:
        if measured:
            return measured[index % len(measured)]
        return simulated_room(spacing_m, np.random.default_rng([*seed, 0, index]))

    return lambda index: scene(corpus, room(index % rooms), np.random.default_rng([*seed, 1, index]))
