"""The same three classes as `native_enhancer`, on the Numba fallback."""

from types import ModuleType

import numpy as np

from pyhearing import constants as c
from pyhearing.backends.settings import CoreStatus, EnhancerSettings
from pyhearing.fallback import amplifier, enhancer, guided, iva, limiter, tracker
from pyhearing.samples import from_core, widen


def _start_method(settings: EnhancerSettings) -> tuple[ModuleType, tuple]:
    if settings.model:
        return guided, guided.create(settings.spacing_um, settings.model)
    return iva, iva.create(settings.spacing_um, gated=settings.method == "iva")


class Enhancer:
    def __init__(self, settings: EnhancerSettings) -> None:
        stage, self._state = _start_method(settings)
        self._spacing_um = settings.spacing_um
        tracker_state = tracker.create(settings.tracker, settings.tracker_model, settings.spacing_um)
        self._chain = enhancer.create(stage, self._state, tracker_state, settings.fitting)
        self.set_look(settings.look_cdeg)
        self.set_attenuation(settings.attenuation_cdb)
        size, self.hop, window = stage.STFT
        self.delay: int = 2 * self.hop if window == c.PH_WINDOW_LOW_DELAY else size

    def process(self, pair: np.ndarray, output: np.ndarray) -> None:
        if pair.dtype == np.int32:
            enhancer.process(self._chain, self._state, pair.reshape(-1), output.reshape(-1))
            return
        wide = np.empty(output.shape, np.int32)
        self.process(widen(pair), wide)
        output[:] = from_core(wide, np.int16)

    def set_look(self, look_cdeg: int) -> None:
        enhancer.set_look(self._chain, look_cdeg, self._spacing_um)

    def set_attenuation(self, attenuation_cdb: int) -> None:
        enhancer.set_attenuation(self._chain, attenuation_cdb)

    def status(self) -> CoreStatus:
        counters, steering, monitor = self._chain[:3]
        angle_cdeg = steering["look_cdeg"] if steering["confidence_q15"] else c.PH_NO_ANGLE
        direction = angle_cdeg, steering["speech"], steering["confidence_q15"]
        faults = monitor["fault"] != 0, monitor["inverted"]
        return CoreStatus(*map(int, (counters["hops"], counters["adapted_hops"], *direction, *faults)))


class Amplifier:
    def __init__(self, table: np.ndarray | None) -> None:
        self._state = amplifier.create(table, True, c.PH_AMPLIFIER_HOP)

    def process(self, voice: np.ndarray, output: np.ndarray) -> None:
        amplifier.run(self._state, voice.clip(-c.PH_SAMPLE_LIMIT, c.PH_SAMPLE_LIMIT), output.reshape(-1))


class Limiter:
    def __init__(self, ceiling: int) -> None:
        self._state = limiter.create(ceiling)

    def process(self, samples: np.ndarray) -> None:
        limiter.process(self._state, samples)
