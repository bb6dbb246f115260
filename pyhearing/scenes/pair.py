"""Two microphones in an image-method room, and the scenes that enhancement is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyroomacoustics
from numpy.typing import ArrayLike
from scipy.signal import oaconvolve

from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.corpus import Corpus

SPACING_M = {"phone": 0.13, "aid": 0.01}
KINDS = ("talker", "machine", "babble")
T60S_S = (0.2, 0.4, 0.6)
MACHINE_NOISES = ("machinery", "traffic")
TALKER_DBFS = -30.0
EARLY_FRAMES = PH_RATE_HZ // 20
_WALL_GAP_M = 0.1


def point_in_room(
    size_m: ArrayLike, start_m: ArrayLike, direction: np.ndarray, distance_m: float
) -> np.ndarray:
    """The point in that direction from `start_m`, brought closer if a wall is in the way."""
    room_left = np.where(direction > 0, np.subtract(size_m, start_m), start_m) - _WALL_GAP_M
    reach = np.min(room_left / np.maximum(np.abs(direction), 1e-9))
    return np.asarray(start_m) + direction * min(distance_m, reach)


@dataclass(frozen=True)
class PairRoom:
    """A shoebox with a level pair of microphones, whose 0-degree direction is `heading_deg` from +x."""

    size_m: np.ndarray
    t60_s: float
    centre_m: np.ndarray
    heading_deg: float
    spacing_m: float

    @classmethod
    def random(cls, t60_s: float, spacing_m: float, rng: np.random.Generator) -> "PairRoom":
        size = rng.uniform([4.5, 4.2, 2.5], [8.0, 6.0, 3.2])
        centre = np.append(size[:2] / 2 + rng.uniform(-0.2, 0.2, 2), rng.uniform(1.2, 1.6))
        return cls(size, t60_s, centre, rng.uniform(0, 360), spacing_m)

    def position(self, angle_deg: float, distance_m: float) -> np.ndarray:
        """The point at that pair angle (negative: the other side), or as far as the room allows."""
        azimuth = np.radians(self.heading_deg + angle_deg)
        direction = np.array([np.cos(azimuth), np.sin(azimuth), 0.0])
        return point_in_room(self.size_m, self.centre_m, direction, distance_m)

    def responses(self, places: Sequence[tuple[float, float]]) -> list[np.ndarray]:
        """A `(taps, 2)` impulse response for each `(angle_deg, distance_m)`."""
        absorption, order = pyroomacoustics.inverse_sabine(self.t60_s, self.size_m)
        room = pyroomacoustics.ShoeBox(
            self.size_m, fs=PH_RATE_HZ, materials=pyroomacoustics.Material(absorption), max_order=order
        )
        room.add_microphone_array(np.stack([self.position(end, self.spacing_m / 2) for end in (0, 180)], 1))
        for place in places:
            room.add_source(self.position(*place))
        room.compute_rir()
        taps = round(self.t60_s * PH_RATE_HZ)
        return [
            np.stack([np.pad(rir, (0, taps))[:taps] for rir in pair], 1).astype(np.float32)
            for pair in zip(*room.rir, strict=True)
        ]


@dataclass(frozen=True)
class PairScene:
    mixture: np.ndarray  # (frames, 2)
    reference: np.ndarray  # (frames,): the talker at the first microphone, through 50 ms of the room
    talker: np.ndarray  # (frames, 2): the talker's part of the mixture
    angle_deg: float
    spacing_m: float
    kind: str
    t60_s: float


def rms(signal: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(signal, dtype=np.float64))))


def render(signal: np.ndarray, response: np.ndarray) -> np.ndarray:
    """`signal` (frames,) as heard through `response` (taps, channels): (frames, channels)."""
    return oaconvolve(signal[:, None], response, axes=0)[: len(signal)]


def early_part(response: np.ndarray) -> np.ndarray:
    """`response` (taps, channels) up to 50 ms after its direct sound."""
    size = np.abs(response[:, 0])
    return response[: np.argmax(size > size.max() / 2) + EARLY_FRAMES]


def render_moving(
    speech: np.ndarray, responses: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A talker who stays equally long at each response: the image, its early part and each sample's stop."""
    stop = np.arange(len(speech)) * len(responses) // len(speech)
    turns = [(speech * (stop == index), response) for index, response in enumerate(responses)]
    image = np.sum([render(words, response) for words, response in turns], 0)
    early = np.sum([render(words, early_part(response)) for words, response in turns], 0)
    return image, early, stop


def mix(
    talker: np.ndarray, early: np.ndarray, interference: np.ndarray, snr_db: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Set the levels, then add sensor noise 40 dB down and up to 0.5 dB of gain mismatch.

    Takes `(frames, 2)` images and returns the mixture, the reference and the talker's part of the mixture.
    """
    level = 10 ** (TALKER_DBFS / 20)
    gains = np.array([1, 10 ** (rng.uniform(-0.5, 0.5) / 20)]) * level
    wanted = talker / rms(talker[:, 0]) * gains
    unwanted = interference / rms(interference[:, 0]) * gains * 10 ** (-snr_db / 20)
    mixture = wanted + unwanted + rng.standard_normal(talker.shape) * level / 100
    reference = early[:, 0] / rms(talker[:, 0]) * level
    return mixture.astype(np.float32), reference.astype(np.float32), wanted.astype(np.float32)


def enhancement_scene(
    corpus: Corpus,
    device: str,
    kind: str,
    t60_s: float,
    rng: np.random.Generator,
    seconds: float = 10.0,
    snr_db: float = 0.0,
) -> PairScene:
    """A talker at 1 m against another talker or a machine at 1.5 m, or eight voices all round at 2 m."""
    frames = round(seconds * PH_RATE_HZ)
    room = PairRoom.random(t60_s, SPACING_M[device], rng)
    angle = rng.uniform(0, 180) if device == "phone" else 0.0
    wanted, *others = corpus.pick_talkers(9, rng)
    if kind == "babble":
        places = [(45 * index + rng.uniform(0, 45), 2.0) for index in range(8)]
    else:
        apart = np.abs(np.arange(181) - angle) >= (45 if device == "phone" else 90)
        places = [(rng.choice(np.flatnonzero(apart)) * rng.choice([-1, 1]), 1.5)]
        others = others[:1] if kind == "talker" else [corpus.pick_noise(MACHINE_NOISES, rng)]

    response, *other_responses = room.responses([(angle, 1.0), *places])
    speech = wanted.excerpt(frames, rng)
    images = [render(one.excerpt(frames, rng), at) for one, at in zip(others, other_responses, strict=True)]
    signals = mix(
        render(speech, response), render(speech, early_part(response)), np.sum(images, 0), snr_db, rng
    )
    return PairScene(*signals, angle, room.spacing_m, kind, t60_s)


def moving_scene(
    room: PairRoom,
    speech: np.ndarray,
    angles_deg: Sequence[float],
    noises: Sequence[tuple[np.ndarray, float, float]],
    snr_db: float,
    rng: np.random.Generator,
) -> tuple[PairScene, np.ndarray]:
    """A talker at 1 m who stays equally long at each angle; `noises` are `(signal, angle_deg, distance_m)`.

    Returns the scene, with the first angle as its own, and the true angle at each sample.
    """
    responses = room.responses([(angle, 1.0) for angle in angles_deg] + [noise[1:] for noise in noises])
    talker, early, stop = render_moving(speech, responses[: len(angles_deg)])
    noise = np.sum(
        [render(noise[0], at) for noise, at in zip(noises, responses[len(angles_deg) :], strict=True)], 0
    )
    signals = mix(talker, early, noise, snr_db, rng)
    return PairScene(*signals, angles_deg[0], room.spacing_m, "moving", room.t60_s), np.take(angles_deg, stop)
