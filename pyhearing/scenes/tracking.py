"""The scenes that direction tracking is scored on, and the score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyhearing.constants import PH_RATE_HZ, PH_TRACKER_HOP
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import SPACING_M, PairRoom, PairScene, mix, render, render_moving

ANGLES_DEG = tuple(range(0, 181, 30))
T60S_S = (0.2, 0.4)
SNRS_DB = (-5, 0, 5)
NOISE_KINDS = ("machinery", "babble", "traffic")
TOLERANCE_DEG = 15
_NOISE_SOURCES = 4
_VOICES_PER_BABBLE_SOURCE = 2


@dataclass(frozen=True)
class TrackingRoom:
    """Responses from a talker at each of some angles, 1 m away, and from four sources all round at 2 m."""

    talkers: dict[float, np.ndarray]
    noises: list[np.ndarray]
    spacing_m: float
    t60_s: float

    @classmethod
    def random(
        cls,
        t60_s: float,
        rng: np.random.Generator,
        spacing_m: float = SPACING_M["phone"],
        angles_deg: Sequence[float] = ANGLES_DEG,
    ) -> "TrackingRoom":
        room = PairRoom.random(t60_s, spacing_m, rng)
        around = [(90 * index + rng.uniform(0, 90), 2.0) for index in range(_NOISE_SOURCES)]
        talkers = room.responses([(angle, 1.0) for angle in angles_deg])
        return cls(dict(zip(angles_deg, talkers, strict=True)), room.responses(around), spacing_m, t60_s)

    def noise(self, corpus: Corpus, kind: str, frames: int, rng: np.random.Generator) -> np.ndarray:
        """`(frames, 2)`: a recording of `kind`, or two voices for babble, from each of the four sources."""
        if kind == "babble":
            sources = corpus.pick_talkers(_NOISE_SOURCES * _VOICES_PER_BABBLE_SOURCE, rng)
        else:
            sources = [corpus.pick_noise([kind], rng) for _ in self.noises]
        signals = np.reshape([one.excerpt(frames, rng) for one in sources], (_NOISE_SOURCES, -1, frames))
        return np.sum([render(one.sum(0), at) for one, at in zip(signals, self.noises, strict=True)], 0)

    def scene(
        self,
        corpus: Corpus,
        path_deg: Sequence[float],
        kind: str,
        snr_db: float,
        rng: np.random.Generator,
        seconds: float = 10.0,
    ) -> PairScene:
        """A talker who spends an equal time at each angle of `path_deg`. `angle_deg` is the last."""
        frames = round(seconds * PH_RATE_HZ)
        (talker,) = corpus.pick_talkers(1, rng)
        others = Corpus(tuple(one for one in corpus.talkers if one != talker) or (talker,), corpus.noises)
        speech = talker.excerpt(frames, rng)
        image, early, _ = render_moving(speech, [self.talkers[angle] for angle in path_deg])
        signals = mix(image, early, self.noise(others, kind, frames, rng), snr_db, rng)
        return PairScene(*signals, path_deg[-1], self.spacing_m, kind, self.t60_s)


def frame_powers(signal: np.ndarray) -> np.ndarray:
    """Mean square of `signal` (samples,) in each whole frame of the tracker."""
    whole = len(signal) // PH_TRACKER_HOP * PH_TRACKER_HOP
    return np.mean(np.square(signal[:whole]).reshape(-1, PH_TRACKER_HOP), 1)


def counted_frames(talker: np.ndarray) -> np.ndarray:
    """The frames in which `talker` (samples, 2) is within 10 dB of its mean power."""
    powers = frame_powers(talker[:, 0])
    return powers > powers.mean() / 10


def errors_deg(angles_deg: Sequence[float | None] | np.ndarray, truth_deg: float | np.ndarray) -> np.ndarray:
    """The size of each error. No estimate (None or NaN) is as wrong as can be."""
    return np.nan_to_num(np.abs(np.array(angles_deg, float) - truth_deg), nan=180.0)
