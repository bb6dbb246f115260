"""What is measured on a run, in constant memory: latency and ESTOI from the audio, and the slots' fates."""

import math
from collections.abc import Iterator

import numpy as np

from pyhearing.constants import PH_RATE_HZ
from pyhearing.link.estoi import estoi
from pyhearing.link.schedule import Slot

WINDOW = 10 * PH_RATE_HZ
_TAPER = 64
_PEAK_WIDTH, _PEAK_MARGIN = 32, 1.5
_TIMELINE_BINS = 1024


def find_lag(sound: np.ndarray, heard: np.ndarray, most: int) -> int | None:
    """Samples by which `heard` lags `sound`, by whitened correlation. None if no one lag stands out."""
    size = 1 << (len(sound) + most + 1).bit_length()
    heard = heard[: len(sound) + most]
    edge = np.minimum(np.arange(len(heard)), np.arange(len(heard))[::-1])
    # Whitening would find the cut ends of the two alike.
    cross = np.fft.rfft(heard * np.minimum(edge / _TAPER, 1), size) * np.fft.rfft(sound, size).conj()
    magnitude = np.abs(cross)
    likeness = np.fft.irfft(cross / (magnitude + magnitude.mean() / 100 + 1e-30))[: most + 1]
    lag = int(np.argmax(likeness))
    rivals = np.abs(likeness[np.abs(np.arange(most + 1) - lag) > _PEAK_WIDTH])
    return lag if likeness[lag] > _PEAK_MARGIN * rivals.max() else None


class AudioMeter:
    """Compares what is heard with the microphones for its lag, and with a faultless link for its quality."""

    def __init__(self, expected_lag: int, link_lag: int) -> None:
        self._most, self._link_lag = 2 * expected_lag + PH_RATE_HZ // 10, link_lag
        self._pair, self._faultless, self._heard = np.zeros((0, 2)), np.zeros(0), np.zeros(0)
        self.lags: list[int | None] = []  # One for each WINDOW.
        self._scores: list[tuple[float, int]] = []

    def add(self, pair: np.ndarray, faultless: np.ndarray, heard: np.ndarray) -> None:
        self._pair = np.concatenate([self._pair, pair])
        self._faultless = np.concatenate([self._faultless, faultless])
        self._heard = np.concatenate([self._heard, heard])
        while min(len(self._pair), len(self._faultless), len(self._heard) - self._most) >= WINDOW:
            self._measure_window()

    def finish(self) -> None:
        while len(self._pair):
            self._measure_window()

    def _measure_window(self) -> None:
        pair, heard = self._pair[:WINDOW], self._heard[self._link_lag :]
        first_power, second_power = np.einsum("nc,nc->c", pair, pair)
        is_first_dead = first_power < second_power / 1000
        self.lags.append(find_lag(pair[:, int(is_first_dead)], self._heard, self._most))
        frames = min(len(pair), len(self._faultless), len(heard))
        if (score := estoi(self._faultless[:frames], heard[:frames])) is not None:
            self._scores.append((score, frames))
        self._pair, self._faultless = self._pair[WINDOW:], self._faultless[WINDOW:]
        self._heard = self._heard[WINDOW:]

    @property
    def estoi(self) -> float | None:
        if not self._scores:
            return None
        scores, frames = zip(*self._scores, strict=True)
        return round(float(np.average(scores, weights=frames)), 3)


class Tally:
    """Counts the slots that pass, and keeps a timeline whose bins widen as the run goes on."""

    def __init__(self) -> None:
        self.slots = self.unplayed = self.late = self.missed_deadlines = self.gaps = self.retransmissions = 0
        self.slots_per_bin = 1
        self.least_spare: list[float] = []  # Of the slots that played.
        self.unplayed_in_bin: list[int] = []

    def _open_bin(self) -> None:
        if len(self.least_spare) == _TIMELINE_BINS:
            self.least_spare = np.reshape(self.least_spare, (-1, 2)).min(axis=1).tolist()
            self.unplayed_in_bin = np.reshape(self.unplayed_in_bin, (-1, 2)).sum(axis=1).tolist()
            self.slots_per_bin *= 2
        self.least_spare.append(math.inf)
        self.unplayed_in_bin.append(0)

    def watch(self, slots: Iterator[Slot]) -> Iterator[Slot]:
        was_playing = True
        for slot in slots:
            if self.slots % self.slots_per_bin == 0:
                self._open_bin()
            self.slots += 1
            self.retransmissions += max(slot.attempts - 1, 0)
            if slot.played:
                self.least_spare[-1] = min(self.least_spare[-1], slot.spare)
            else:
                self.unplayed += 1
                self.unplayed_in_bin[-1] += 1
                self.late += slot.spare > -math.inf
                self.missed_deadlines += slot.overran
                self.gaps += was_playing
            was_playing = slot.played
            yield slot
