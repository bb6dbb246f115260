"""What happens to each block between a sound device's input and its output."""

import math
from typing import NamedTuple

import numpy as np

from pyhearing.amplifier import OutputLimiter
from pyhearing.constants import PH_RATE_HZ
from pyhearing.enhancer import Enhancer
from pyhearing.fitting import output_channels
from pyhearing.interpolation import Resampler
from pyhearing.samples import from_core, to_core

FADE_IN_S, FADE_OUT_S = 0.5, 0.02
SILENCE_DBFS = -120.0
READING_S = 0.1


class Reading(NamedTuple):
    """The last tenth of a second."""

    angle: float | None = None
    speech: bool = False
    bypassed: bool = False
    input_dbfs: float = SILENCE_DBFS
    output_dbfs: float = SILENCE_DBFS


def _dbfs(power: float) -> float:
    return round(max(10 * math.log10(power + 1e-30), SILENCE_DBFS), 1)


class DeviceChain:
    """Float blocks at a device's rate: resample, enhance, resample, fade, and limit what is really played."""

    def __init__(self, stream: Enhancer, rate: int) -> None:
        self._stream, self.rate = stream, rate
        self._channels, self._resamplers = output_channels(stream.fitting), None
        self.stages_ms = {"enhancer": 1000 * stream.delay / PH_RATE_HZ, "resampling": 0.0}
        if rate != PH_RATE_HZ:
            self._resamplers = Resampler(rate, PH_RATE_HZ, 2), Resampler(PH_RATE_HZ, rate, self._channels)
            self.stages_ms["resampling"] = 1000 * sum(resampler.delay_s for resampler in self._resamplers)
        self._limiter = OutputLimiter(stream.fitting, stream.backend)
        self._fade, self._fade_step = 0.0, 1 / (FADE_IN_S * rate)
        self._energies, self._metered = np.zeros(2), 0
        self.reading = Reading()

    def fade_out(self) -> None:
        self._fade_step = -1 / (FADE_OUT_S * self.rate)

    @property
    def has_faded_out(self) -> bool:
        return self._fade_step < 0 and self._fade == 0

    def _enhanced(self, pair: np.ndarray) -> np.ndarray:
        voice = self._stream.process(self._resamplers[0].process(pair) if self._resamplers else pair)
        voice = voice.reshape(-1, self._channels)
        return self._resamplers[1].process(voice, len(pair)) if self._resamplers else voice

    def _meter(self, pair: np.ndarray, played: np.ndarray) -> None:
        self._energies += np.vdot(pair, pair) / 2, np.vdot(played, played) / played.shape[1]
        self._metered += len(pair)
        if self._metered >= READING_S * self.rate:
            # Read here, since a stream belongs to one thread.
            status, (input_power, output_power) = self._stream.status, self._energies / self._metered
            self.reading = Reading(
                status.angle, status.speech, status.bypassed, _dbfs(input_power), _dbfs(output_power)
            )
            self._energies[:], self._metered = 0, 0

    def process(self, pair: np.ndarray) -> np.ndarray:
        """float32 `(frames, 2)` in; as many frames out, in one channel or one for each ear."""
        pair = np.where(np.isfinite(pair), pair, 0).clip(-2, 2)  # A driver's glitch must not stop the sound.
        fade = np.clip(self._fade + self._fade_step * np.arange(len(pair) + 1), 0, 1)
        self._fade = fade[-1]
        faded = self._enhanced(pair) * np.square(fade[1:, None])
        played = from_core(self._limiter.process_core(to_core(faded)), np.float32)
        self._meter(pair, played)
        return played
