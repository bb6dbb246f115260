"""The vector sensor's stages in C. `numba_locator` has the same classes."""

from collections.abc import Iterator

import numpy as np

from pyhearing import constants as c
from pyhearing.backends.native import BEST_ISA, check, constant, ffi, lib, pointer, start
from pyhearing.backends.native_layers import model_pointer
from pyhearing.model import Model


class LocatorCore:
    """The default method. `sums` is its live direction map."""

    def __init__(self, layout: str, model: Model) -> None:
        config = ffi.new("ph_locator_config *", (constant(f"ph_layout_{layout}"), model_pointer(model)))
        self._locator, memory = start("ph_locator", config)
        self._kept_alive = model
        first = lib.ph_locator_map(self._locator) - pointer(memory)
        self.sums = memory[first : first + c.PH_DIRECTION_MAP_WORDS]

    def process(self, samples: np.ndarray) -> None:
        process = lib.ph_locator_process_s16 if samples.dtype == np.int16 else lib.ph_locator_process_s32
        process(self._locator, pointer(samples), len(samples))

    @staticmethod
    def fit(sums: np.ndarray, wanted: int) -> np.ndarray:
        """Rows of the fields of `ph_talker`."""
        talkers = np.empty((c.PH_LOCATOR_MAX_TALKERS, 3), np.int32)
        scratch = ffi.new("ph_mixture_scratch *")
        return talkers[
            : lib.ph_mixture_fit(pointer(sums), wanted, scratch, ffi.from_buffer("ph_talker[]", talkers))
        ]


class PaperCore:
    """The paper's STFT and ISDRs, and with a model its soft masks."""

    def __init__(self, layout: str, model: Model | None, head: int) -> None:
        self._sensor, self._head = ffi.new("ph_sensor *"), head
        check(
            lib.ph_sensor_init(self._sensor, BEST_ISA, constant(f"ph_layout_{layout}"), c.PH_WINDOW_HAMMING)
        )
        self._model = model
        self._tlsb, self._scratch = ffi.new("ph_tlsb *"), ffi.new("ph_tlsb_scratch *")

    def _hops(self, samples: np.ndarray) -> Iterator[None]:
        fill = lib.ph_sensor_fill_s16 if samples.dtype == np.int16 else lib.ph_sensor_fill_s32
        first, done = pointer(samples), 0
        while done < len(samples):
            done += fill(self._sensor, first + done * c.PH_LOCATOR_CHANNELS, len(samples) - done)
            if lib.ph_sensor_analyse(self._sensor):
                yield

    def process(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each hop completed: its spectra, exponent and ISDRs, and the mask of PH_TLSB_REACH hops ago."""
        sensor, count = self._sensor, (self._sensor.filled + len(samples)) // c.PH_LOCATOR_HOP
        words = np.frombuffer(ffi.buffer(sensor.spectra), np.int32)
        spectra, exponents = np.empty((count, len(words)), np.int32), np.empty(count, np.int64)
        ratios = np.empty((count, 3 * c.PH_SENSOR_BINS), np.int16)
        masks = np.zeros((count, c.PH_SENSOR_BINS), np.int16)
        for hop, _ in enumerate(self._hops(samples)):
            spectra[hop], exponents[hop] = words, sensor.exponent
            lib.ph_isdr(sensor.spectra, pointer(ratios[hop]))
            if self._model:
                lib.ph_tlsb_push(self._tlsb, sensor.spectra, sensor.exponent)
                model, mask = model_pointer(self._model), pointer(masks[hop])
                check(lib.ph_tlsb_mask(BEST_ISA, self._tlsb, model, self._head, self._scratch, mask))
        return spectra, exponents, ratios, masks
