"""Training scenes, mixed on the fly from a slowly renewed pool of rooms with sounds played in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from pyhearing.constants import PH_RATE_HZ
from pyhearing.errors import InputError
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import early_part
from quantize.recipes.guided import sounds
from quantize.recipes.guided.rooms import TrainingRoom
from quantize.recipes.guided.sounds import FRAMES
from quantize.responses import Response

_SMALL_PAIR_M = 0.03
_POOL_ROOMS = 120
_SCENES_PER_ROOM = 40
_TALKERS, _NOISES, _CROWD = 5, 3, 8
_KINDS = {
    "talker": 0.31,
    "noise": 0.26,
    "crowd": 0.24,
    "both": 0.06,
    "alarm": 0.06,
    "clean": 0.05,
    "absent": 0.02,
}

# From a wanted pair angle and distance to a `(taps, 2)` response and its true pair angle.
Placer = Callable[[float, float], tuple[np.ndarray, float]]


class Scene(NamedTuple):
    mixture: np.ndarray  # (2, FRAMES)
    target: np.ndarray
    alarm: np.ndarray  # at the first microphone; silent in most scenes
    looks_deg: np.ndarray
    spacing_m: float


@dataclass(frozen=True)
class _Played:
    """A looped sound at the two microphones and, in a third row, at the first through 50 ms of the room."""

    rows: np.ndarray
    angle_deg: float

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        return np.roll(self.rows, rng.integers(FRAMES), 1)


@dataclass(frozen=True)
class _Stage:
    spacing_m: float
    talkers: list[_Played]
    noises: list[_Played]
    crowd: list[_Played]
    alarm: _Played


def _power(signal: np.ndarray) -> float:
    return float(signal @ signal) / len(signal) + 1e-20


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows * _power(rows[0]) ** -0.5


def _random_spacing_m(rng: np.random.Generator) -> float:
    ranges = [(0.009, 0.012), (0.008, _SMALL_PAIR_M), (0.11, 0.15), (_SMALL_PAIR_M, 0.2)]
    return rng.uniform(*ranges[rng.choice(4, p=[0.28, 0.14, 0.34, 0.24])])


def _simulated(spacing_m: float, rng: np.random.Generator) -> Placer:
    room = TrainingRoom.random(spacing_m * rng.uniform(0.97, 1.05), rng)

    def place(angle_deg: float, distance_m: float) -> tuple[np.ndarray, float]:
        rise = np.clip(rng.normal(0, 0.1), -0.2, 0.2)
        along = np.cos(np.radians(angle_deg)) / np.hypot(1, rise)
        side = rng.choice([-1, 1])
        return room.response(side * angle_deg, distance_m, rise * distance_m), np.degrees(np.arccos(along))

    return place


def _measured(responses: Sequence[Response], like: Response, rng: np.random.Generator) -> Placer:
    choices = [one for one in responses if (one.room, one.spacing_m) == (like.room, like.spacing_m)]

    def place(angle_deg: float, _: float) -> tuple[np.ndarray, float]:
        nearest = min(choices, key=lambda one: abs(one.angle_deg - angle_deg) + rng.uniform(0, 10))
        return nearest.taps, nearest.angle_deg

    return place


def _microphones(rng: np.random.Generator) -> np.ndarray:
    """The second microphone's response over the first's: most pairs are matched, some are not."""
    if rng.random() < 0.7:
        return np.float32(10 ** (rng.uniform(-0.6, 0.6) / 20)) * np.ones(1, np.float32)
    corners = 1j * sounds.FREQUENCY_HZ + rng.uniform(35, 50, (2, 1)).astype(np.float32)
    return corners[0] / corners[1] * sounds.colour(0.3, rng) * 10 ** (rng.normal(0, 1.5) / 20)


class Scenes:
    """Call it with a generator for a `Scene`."""

    def __init__(
        self, corpus: Corpus, looks: int, responses: Sequence[Response] = (), spacing_m: float | None = None
    ) -> None:
        """`looks` is how many look angles, evenly spread in time, come with a scene."""
        if not (spacing_m or all(one.spacing_m for one in responses)):
            raise InputError("measured responses need --spacing, or a spacing_m column in their index.csv")
        self._corpus, self._looks, self._responses, self._spacing_m = corpus, looks, responses, spacing_m
        self._pool: list[_Stage] = []
        self._hiss = np.random.default_rng(0).standard_normal((2, 2 * FRAMES), np.float32)

    def _stage(self, rng: np.random.Generator) -> _Stage:
        like = self._responses[int(rng.integers(len(self._responses)))] if self._responses else None
        spacing_m = self._spacing_m or (like and like.spacing_m) or _random_spacing_m(rng)
        place = _measured(self._responses, like, rng) if like else _simulated(spacing_m, rng)
        mismatch = _microphones(rng)

        def play(sound: np.ndarray, angle_deg: float, distance_m: float, rows: int = 2) -> _Played:
            response, true_deg = place(angle_deg, distance_m)
            filters = np.zeros((rows, FRAMES), np.float32)
            filters[:2, : len(response)] = response[:FRAMES].T
            early = early_part(response)[:, 0]
            filters[2:, : len(early)] = early[:FRAMES]
            spectra = fft.rfft(filters) * sound
            spectra[1] *= mismatch
            return _Played(_unit(fft.irfft(spectra)), true_deg)

        def talker(index: int) -> _Played:
            angle_deg = rng.uniform(0, 180)
            if spacing_m < _SMALL_PAIR_M:
                angle_deg = abs(rng.normal(0, 10)) if index < 3 else rng.uniform(70, 180)
            distance_m = rng.uniform(0.8, 1.6) if rng.random() < 0.7 else 2 ** rng.uniform(-1.6, 1.6)
            sound = sounds.speech(self._corpus, rng)
            start = play(sound, angle_deg, distance_m, 3)
            if rng.random() < 0.9:
                return start
            end = play(sound, angle_deg + rng.uniform(-12, 12), distance_m * rng.uniform(0.98, 1.02), 3)
            walked = np.sin(np.linspace(0, np.pi, FRAMES, dtype=np.float32)) ** 2
            rows = start.rows + (end.rows - start.rows) * walked
            return _Played(_unit(rows), (start.angle_deg + end.angle_deg) / 2)

        def noise(sound: np.ndarray) -> _Played:
            nearest_deg = 60 if spacing_m < _SMALL_PAIR_M and rng.random() < 0.8 else 0
            return play(sound, rng.uniform(nearest_deg, 180), rng.uniform(0.8, 2.5))

        talkers = [talker(index) for index in range(_TALKERS)]
        crowd_sound = sounds.speech if rng.random() < 0.85 else sounds.noise
        crowd = [
            play(crowd_sound(self._corpus, rng), (index + rng.random()) * 180 / _CROWD, rng.uniform(1.6, 2.8))
            for index in range(_CROWD)
        ]
        noises = [noise(sounds.noise(self._corpus, rng)) for _ in range(_NOISES)]
        return _Stage(spacing_m, talkers, noises, crowd, noise(sounds.alarm(rng)))

    def _pick_stage(self, rng: np.random.Generator) -> _Stage:
        if rng.random() * min(len(self._pool), _SCENES_PER_ROOM) < 1:
            self._pool = [*self._pool[1 - _POOL_ROOMS :], self._stage(rng)]
        return self._pool[rng.integers(len(self._pool))]

    @staticmethod
    def _interference(
        stage: _Stage, kind: str, wanted: list[_Played], rng: np.random.Generator
    ) -> np.ndarray:
        def apart(sources: list[_Played], least_deg: float) -> list[_Played]:
            return [
                one for one in sources if all(abs(one.angle_deg - w.angle_deg) >= least_deg for w in wanted)
            ]

        def one_of(sources: list[_Played]) -> np.ndarray:
            return sources[rng.integers(len(sources))].draw(rng)[:2]

        least_deg = 60 if stage.spacing_m < _SMALL_PAIR_M else 35
        talkers = apart(stage.talkers, least_deg) or apart(stage.crowd, least_deg) or stage.noises
        noises = (rng.random() < 0.85 and apart(stage.noises, least_deg)) or stage.noises
        if kind == "noise":
            return one_of(noises)
        if kind == "alarm":
            return stage.alarm.draw(rng)
        if kind == "both":
            return _unit(one_of(noises) + one_of(talkers + stage.noises) * rng.uniform(0.3, 1.5))
        if kind == "crowd":
            return _unit(np.sum([one.draw(rng) for one in stage.crowd], 0))
        return one_of([*talkers, *noises, stage.alarm] if kind == "absent" else talkers)

    def __call__(self, rng: np.random.Generator) -> Scene:
        return self.of_kind(str(rng.choice(list(_KINDS), p=list(_KINDS.values()))), rng)

    def of_kind(self, kind: str, rng: np.random.Generator) -> Scene:
        stage = self._pick_stage(rng)
        facing_front = stage.spacing_m < _SMALL_PAIR_M and rng.random() < 0.93
        wanted = [stage.talkers[index] for index in rng.permutation(3 if facing_front else _TALKERS)[:2]]
        talker = wanted[0].draw(rng)
        looks_deg = np.full(self._looks, wanted[0].angle_deg, float)
        if rng.random() < 0.08:  # Someone else takes over, and the look direction follows late.
            turn = rng.uniform(0.2, 0.6)
            talker[:, int(turn * FRAMES) :] = wanted[1].draw(rng)[:, int(turn * FRAMES) :]
            looks_deg[int((turn + rng.uniform(0, 0.5) * PH_RATE_HZ / FRAMES) * self._looks) :] = wanted[
                1
            ].angle_deg
        else:
            wanted.pop()
        if rng.random() < 0.1:
            pause = rng.integers(FRAMES)
            talker[:, pause : pause + rng.integers(FRAMES // 2)] = 0
        error_deg = rng.choice([1.0, 3.0, 6.0], p=[0.4, 0.45, 0.15])
        looks_deg += error_deg * (rng.normal() + 0.4 * rng.standard_normal(self._looks))

        snr_db = rng.normal(0, 6 if kind == "alarm" else 3) if rng.random() < 0.9 else rng.uniform(5, 25)
        snr_db = rng.uniform(30, 60) if kind == "clean" else snr_db
        mixture = self._interference(stage, kind, wanted, rng) * 10 ** (-snr_db / 20)
        alarm = mixture[0] * (kind == "alarm")
        talker *= kind != "absent"
        start = rng.integers(FRAMES)
        hiss_db = rng.uniform(-45, -35) if rng.random() < 0.7 else rng.uniform(-70, -28)
        mixture += talker[:2] + self._hiss[:, start : start + FRAMES] * 10 ** (hiss_db / 20)
        if kind in ("talker", "noise", "crowd") and rng.random() < 0.05:
            full_scale = float(mixture.std()) * rng.uniform(1, 3)
            mixture = mixture.clip(-full_scale, full_scale)
        # In quiet the room's late sound is kept too, so that clean speech passes unchanged.
        target = talker[2] + (talker[0] - talker[2]) * float(np.clip((snr_db - 8) / 14, 0, 1))
        return Scene(mixture, target, alarm, looks_deg * (not facing_front), stage.spacing_m)
