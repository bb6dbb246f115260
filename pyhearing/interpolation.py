"""Resampling with 1 ms of delay and a ratio that may change. soxr's streams hold back 20 to 40 ms."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

REACH = 16  # Samples at the lower rate that the filter spans to each side.
_PHASES = 1920  # Exact for 24, 32, 48 and 96 kHz; the rounding is otherwise 70 dB down.
_KAISER_BETA = 6.5
_CUTOFF = 0.9  # Of the lower Nyquist frequency, so that the filter has stopped by then.


class Interpolator:
    """A stream of float32 `(frames, channels)` that can be read between its samples, by windowed sinc."""

    def __init__(self, channels: int, reach: int = REACH, cutoff: float = 1.0) -> None:
        self.reach = reach
        distance = np.arange(1 - reach, reach + 1) - np.arange(_PHASES + 1)[:, None] / _PHASES
        taps = np.sinc(cutoff * distance) * np.i0(_KAISER_BETA * np.sqrt(1 - (distance / reach) ** 2))
        self._taps = (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)
        self._samples = np.zeros((2 * reach, channels), np.float32)
        self._first = -2 * reach

    def push(self, samples: np.ndarray) -> None:
        self._samples = np.concatenate([self._samples, samples], dtype=np.float32)

    @property
    def horizon(self) -> int:
        """Positions below this can be read."""
        return self._first + len(self._samples) - self.reach

    def read(self, positions: np.ndarray) -> np.ndarray:
        """The stream at `positions`, which count samples from its start and never go back."""
        if not len(positions):
            return self._samples[:0]
        whole = np.floor(positions)
        starts = whole.astype(np.intp) + (1 - self.reach - self._first)
        taps = self._taps[np.rint((positions - whole) * _PHASES).astype(np.intp)]
        spans = sliding_window_view(self._samples, 2 * self.reach, axis=0)[starts]
        self._samples = self._samples[starts[-1] :]
        self._first += int(starts[-1])
        return np.einsum("nct,nt->nc", spans, taps)


class Resampler:
    """Gives each output sample as soon as its moment has come, `delay_s` late."""

    def __init__(self, from_rate: int, to_rate: int, channels: int) -> None:
        narrowing = min(to_rate / from_rate, 1)
        self._stream = Interpolator(channels, math.ceil(REACH / narrowing), _CUTOFF * narrowing)
        self._from_rate, self._to_rate = from_rate, to_rate
        self._taken = self._given = 0
        self.delay_s = self._stream.reach / from_rate

    def process(self, samples: np.ndarray, frames: int | None = None) -> np.ndarray:
        """All the output that is due, or only `frames` of it."""
        self._stream.push(samples)
        self._taken += len(samples)
        due = -(-self._taken * self._to_rate // self._from_rate) if frames is None else self._given + frames
        positions = np.arange(self._given, due, dtype=float) * self._from_rate / self._to_rate
        self._given = due
        return self._stream.read(positions - self._stream.reach)
