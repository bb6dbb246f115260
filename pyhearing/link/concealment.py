"""What the aid plays in place of lost packets."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# In samples at 16 kHz.
_SHORTEST_PERIOD, _LONGEST_PERIOD = 40, 320
_MATCHED = 160
_HOLD, _FADE = 160, 1600
_REJOIN = 120
_REMEMBERED = 640
_GAIN_RAMP = 16
_SETTLED = 2560


class PitchRepeater:
    """Repeats the last pitch period, fades it over 100 ms, and blends it into the sound that returns."""

    def __init__(self) -> None:
        self._history = np.zeros(_LONGEST_PERIOD + _MATCHED)
        self._cycle = np.zeros(1)
        self.missing = 0  # Samples since the last that was received.

    def _last_cycle(self) -> np.ndarray:
        history = self._history
        earlier = sliding_window_view(history[:-_SHORTEST_PERIOD], _MATCHED)
        likeness = earlier @ history[-_MATCHED:] / np.sqrt(np.einsum("ij,ij->i", earlier, earlier) + 1)
        period = _LONGEST_PERIOD - int(np.argmax(likeness))
        # Bend the cycle's start to follow the last sample played, which is also the cycle's own end.
        step = history[-1] - history[-period - 1]
        return history[-period:] + step * np.maximum(1 - np.arange(1, period + 1) / (period // 4), 0)

    def _repeated(self, frames: int) -> np.ndarray:
        age = self.missing + np.arange(frames)
        return self._cycle[age % len(self._cycle)] * np.clip(1 - (age - _HOLD) / _FADE, 0, 1)

    def _remember(self, frame: np.ndarray) -> np.ndarray:
        self._history = np.concatenate([self._history[len(frame) :], frame])
        return frame

    def conceal(self, frames: int) -> np.ndarray:
        if not self.missing:
            self._cycle = self._last_cycle()
        frame = self._repeated(frames)
        self.missing += frames
        return self._remember(frame)

    def resume(self, frame: np.ndarray) -> np.ndarray:
        if self.missing:
            old_share = np.maximum(1 - np.arange(len(frame)) / _REJOIN, 0)
            frame = frame + old_share * (self._repeated(len(frame)) - frame)
            self.missing = 0
        return self._remember(frame)


class RecoveryGuard:
    """Holds made-up sound to the peak of the last 40 ms received.

    So too for `recovery` samples after a loss, while the decoder is out of step with the encoder. An adaptive
    decoder may still be a little loud after that, so its gain starts `dip` lower and returns over 160 ms.
    """

    def __init__(self, frame: int, recovery: int, dip: float = 0) -> None:
        self._received = deque([np.zeros(frame)], maxlen=-(-_REMEMBERED // frame))
        self._recovery, self._dip, self._since_loss = recovery, dip, _SETTLED
        self._gain = 1.0

    def _allowed_gain(self, frame: np.ndarray) -> np.ndarray:
        peak = np.abs(np.concatenate(self._received, dtype=float)).max()
        allowed = np.pad(np.minimum(peak / (np.abs(frame, dtype=float) + 1e-9), 1), _GAIN_RAMP, "edge")
        # A running minimum and then a running mean are smooth, and nowhere above what is allowed.
        lowest = sliding_window_view(allowed, _GAIN_RAMP + 1).min(axis=1)
        return sliding_window_view(lowest, _GAIN_RAMP + 1).mean(axis=1)

    def _scaled(self, frame: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        gain = np.minimum(allowed, self._gain + np.arange(1, len(frame) + 1) / (2 * _GAIN_RAMP))
        self._gain = gain[-1]
        return frame * gain

    def concealed(self, frame: np.ndarray) -> np.ndarray:
        self._since_loss = 0
        return self._scaled(frame, self._allowed_gain(frame))

    def received(self, frame: np.ndarray) -> np.ndarray:
        if self._since_loss < _SETTLED:
            ages = (self._since_loss + np.arange(len(frame))) / _SETTLED
            allowed = 1 - self._dip * np.maximum(1 - ages, 0)
            if self._since_loss < self._recovery:
                allowed = np.minimum(allowed, self._allowed_gain(frame))
            frame = self._scaled(frame, allowed)
            self._since_loss += len(frame)
        self._received.append(frame)
        return frame
