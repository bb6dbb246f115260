"""Seeded scenes, and the methods' errors on them."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from pyhearing.layouts import LAYOUTS
from pyhearing.locating import locate
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.direction_scores import matched_errors
from pyhearing.scenes.vector_sensor import RATE_HZ, MeasuredRoom, SensorScene


@dataclass(frozen=True)
class Setup:
    corpus: Corpus
    validation: Corpus
    rooms: Sequence[MeasuredRoom]
    methods: Sequence[str]
    seed: int
    trials: int
    figure_trials: int
    pictures: Path

    def generators(self, name: object, count: int) -> Iterator[np.random.Generator]:
        """One for each trial of a cell, so that no cell depends on which others run."""
        cell = zlib.crc32(repr(name).encode())
        return (np.random.default_rng([self.seed, cell, trial]) for trial in range(count))

    def simulated(
        self, where: int | np.ndarray, t60_s: float, snr_db: float, count: int, noise: str = "white"
    ) -> Iterator[SensorScene]:
        """`where` is the talkers' directions, or their number if those are random."""
        for rng in self.generators((np.round(where, 3).tolist(), t60_s, snr_db, noise), count):
            directions = scenes.random_directions(where, rng) if isinstance(where, int) else where
            yield scenes.simulated_scene(self.corpus, directions, t60_s, snr_db, rng, noise)

    def measured(
        self, name: object, azimuths: Callable[[np.random.Generator], Sequence[float]], count: int
    ) -> Iterator[SensorScene]:
        """The rooms in turn, at 15 dB."""
        for trial, rng in enumerate(self.generators(name, count)):
            yield self.rooms[trial % len(self.rooms)].scene(self.corpus, azimuths(rng), 15, rng)

    def errors(self, trials: Iterable[SensorScene]) -> dict[str, np.ndarray]:
        """For each method, told the number of talkers, the rows of `matched_errors`."""
        rows = defaultdict(list)
        for scene in trials:
            for method in self.methods:
                rows[method].append(scene_errors(scene.mixture, scene.directions, method))
        return {method: np.concatenate(parts) for method, parts in rows.items()}


def scene_errors(audio: np.ndarray, truth: np.ndarray, method: str) -> np.ndarray:
    return matched_errors(locate(audio, RATE_HZ, "avs", len(truth), method), truth)


def measured_rooms(folders: Iterable[Path]) -> list[MeasuredRoom]:
    """The AmbiX responses that each folder's index.csv calls plausible."""
    rooms = []
    for folder in folders:
        for row in csv.DictReader((folder / "index.csv").read_text("utf-8").splitlines()):
            if row["levels_plausible"] != "no":
                taps, rate = soundfile.read(folder / row["file"], dtype="float32")
                response = soxr.resample(taps[:, LAYOUTS["ambix"].channels], rate, RATE_HZ)
                angles = (float(row[f"measured_{name}_deg"]) for name in ("azimuth", "elevation"))
                rooms.append(MeasuredRoom(response, *angles))
    return rooms
