"""The paper's training set: one talker in the rooms of its Table 3, sampled in three parts (section 4.1)."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from pyhearing import constants as c
from pyhearing import sphere
from pyhearing.reference import tlsb
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.corpus import Corpus

_FAR_M = {(4.0, 5.0, 3.0): 3.0, (8.0, 10.0, 3.5): 6.0, (15.0, 18.0, 4.0): 9.0}
_T60S_S = (0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75)
_SNRS_DB = (-5, 0, 5, 10, 15, 20)
_IMAGES_S = 0.25
_MADE_FOR_EACH_KEPT = 7 / 5


@dataclass(frozen=True)
class Samples:
    blocks: np.ndarray  # int8, a view of the spectrograms: (frames, bins, 11, 11, 4)
    points: np.ndarray  # (samples, 2): frame and bin
    labels: np.ndarray
    is_remote: np.ndarray  # of the third part, so it stands for a whole block of points

    def take(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        features = self.blocks[tuple(self.points[chosen].T)].reshape(len(chosen), -1)
        return features, self.labels[chosen], self.is_remote[chosen]


def three_parts(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points kept, and those of them that only the third part holds."""
    around_talker = ndimage.maximum_filter(mask, c.PH_TLSB_SIDE, mode="constant")
    grid = np.zeros_like(mask)
    grid[c.PH_TLSB_REACH :: c.PH_TLSB_SIDE, c.PH_TLSB_REACH :: c.PH_TLSB_SIDE] = True
    return around_talker | grid, grid & ~around_talker


def _scene(corpus: Corpus, setting: tuple, rng: np.random.Generator) -> scenes.SensorScene:
    size_m, is_far, t60_s, snr_db = setting
    room = scenes.SensorRoom(t60_s, size_m, (size_m[0] / 2, size_m[1] / 2, 1.5))
    direction = sphere.to_vectors(rng.uniform(0, 360), rng.uniform(-90, 90))
    early = room.response(direction, _FAR_M[size_m] if is_far else 1.0, min(t60_s, _IMAGES_S))
    response = scenes.extend_tail(early, t60_s, rng)
    voice = scenes.excerpts(corpus.pick_talkers(1, rng), rng)
    noise = scenes.background("white", corpus, room, rng)
    return scenes.mix_scene(voice, [response], direction[None], noise, snr_db)


@functools.lru_cache(maxsize=3)
def make_samples(corpus: Corpus, count: int, seed: int) -> Samples:
    """`count` samples, drawn from 7 / 5 as many."""
    rng = np.random.default_rng([seed, count])
    settings = list(itertools.product(_FAR_M, (False, True), _T60S_S, _SNRS_DB))
    spectrograms, flags, made = [], [], 0
    for index in itertools.cycle(rng.permutation(len(settings))):
        spectra, mask = _scene(corpus, settings[index], rng).spectra_and_mask()
        features = np.rint(tlsb.log_spectrogram(spectra) * 2**c.PH_TLSB_FEATURE_BITS).astype(np.int8)
        flag = np.stack([mask, *three_parts(mask)], 1)
        # Scenes lie end to end, with room between them for a block's reach.
        gap = [(0, c.PH_TLSB_REACH), (0, 0), (0, 0)]
        spectrograms.append(np.pad(features, gap))
        flags.append(np.pad(flag, gap))
        if (made := made + flag[:, 1].sum()) >= count * _MADE_FOR_EACH_KEPT:
            break
    labels, kept, is_remote = np.concatenate(flags).transpose(1, 0, 2)
    points = np.argwhere(kept)[rng.permutation(made)[:count]].astype(np.int32)
    where = tuple(points.T)
    return Samples(tlsb.blocks(np.concatenate(spectrograms)), points, labels[where], is_remote[where])
