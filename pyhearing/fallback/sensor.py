"""Twin of `sensor.c`."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import stft
from pyhearing.layouts import LAYOUTS


class Sensor:
    def __init__(self, layout: str, window: int) -> None:
        self._layout = LAYOUTS[layout]
        self._waiting = np.zeros((0, c.PH_LOCATOR_CHANNELS), np.int32)
        self._analysis = stft.new_analysis(
            c.PH_SENSOR_FFT_SIZE, c.PH_LOCATOR_HOP, window, c.PH_LOCATOR_CHANNELS
        )

    def analyse(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spectra `(hops, words)` and exponents of the hops that `(frames, 4)` core samples complete."""
        wide = samples[:, self._layout.channels].astype(np.int64)
        wide <<= c.PH_SAMPLE_BITS - 15 if samples.dtype == np.int16 else 0
        wide = wide.clip(-c.PH_SAMPLE_LIMIT, c.PH_SAMPLE_LIMIT)
        wide[:, :3] = (wide[:, :3] * self._layout.dipole_gain_q30 + (1 << 29)) >> 30
        frames = np.ascontiguousarray(np.concatenate([self._waiting, wide]), np.int32)
        count = len(frames) // c.PH_LOCATOR_HOP
        hops = frames[: count * c.PH_LOCATOR_HOP].reshape(count, c.PH_LOCATOR_HOP * c.PH_LOCATOR_CHANNELS)
        self._waiting = frames[count * c.PH_LOCATOR_HOP :]
        spectra = np.empty((count, c.PH_LOCATOR_CHANNELS * c.PH_SENSOR_WORDS), np.int32)
        exponents = [stft.analyse(self._analysis, *pair) for pair in zip(hops, spectra, strict=True)]
        return spectra, np.array(exponents, np.int64)
