"""The vector sensor's stages in Numba, with the classes of `native_locator`."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import intensity, isdr, locator, mixture, tlsb, tone
from pyhearing.fallback.layers import network
from pyhearing.fallback.sensor import Sensor
from pyhearing.model import Model


class LocatorCore:
    def __init__(self, layout: str, model: Model) -> None:
        self._sensor, self._intensity = Sensor(layout, c.PH_WINDOW_HANN), intensity.create()
        self._tones, self._network = tone.create(), network(model)
        self.sums = np.zeros(c.PH_DIRECTION_MAP_WORDS, np.int64)

    def process(self, samples: np.ndarray) -> None:
        spectra, exponents = self._sensor.analyse(samples)
        locator.take_hops(self._intensity, self._tones, self._network, self.sums, spectra, exponents)

    fit = staticmethod(mixture.fit)


class PaperCore:
    def __init__(self, layout: str, model: Model | None, head: int) -> None:
        self._sensor, self._tlsb, self._head = Sensor(layout, c.PH_WINDOW_HAMMING), tlsb.create(), head
        self._network = network(model) if model else None

    def process(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        spectra, exponents = self._sensor.analyse(samples)
        ratios = np.empty((len(spectra), 3 * c.PH_SENSOR_BINS), np.int16)
        masks = np.zeros((len(spectra), c.PH_SENSOR_BINS), np.int16)
        for hop, exponent in enumerate(exponents):
            isdr.isdr(spectra[hop], ratios[hop])
            if self._network:
                tlsb.push(self._tlsb, spectra[hop], exponent)
                tlsb.mask(self._tlsb, self._network, self._head, masks[hop])
        return spectra, exponents, ratios, masks
