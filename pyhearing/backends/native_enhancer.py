"""`ph_enhancer`, `ph_amplifier` and `ph_limiter` in the C core."""

from typing import Any

import numpy as np

from pyhearing.backends.native import check, constant, ffi, lib, pointer, start
from pyhearing.backends.native_layers import model_pointer
from pyhearing.backends.settings import CoreStatus, EnhancerSettings
from pyhearing.constants import PH_AMPLIFIER_HOP


def _fitting_pointer(table: np.ndarray | None) -> Any:
    return ffi.NULL if table is None else ffi.from_buffer("ph_fitting *", table)


class Enhancer:
    def __init__(self, settings: EnhancerSettings) -> None:
        config = ffi.new("ph_enhancer_config *")
        config.method, config.model = constant(f"ph_method_{settings.method}"), model_pointer(settings.model)
        config.tracker = constant(f"ph_tracker_{settings.tracker}")
        config.tracker_model = model_pointer(settings.tracker_model)
        config.fitting = _fitting_pointer(settings.fitting)
        config.spacing_um, config.look_cdeg = settings.spacing_um, settings.look_cdeg
        config.attenuation_cdb = settings.attenuation_cdb
        self.handle, memory = start("ph_enhancer", config)
        self._kept_alive, self.state_bytes = (memory, settings), memory.nbytes
        self.delay: int = lib.ph_enhancer_delay(self.handle)
        self.hop: int = lib.ph_enhancer_hop(self.handle)

    def process(self, pair: np.ndarray, output: np.ndarray) -> None:
        run = lib.ph_enhancer_process_s16 if pair.itemsize == 2 else lib.ph_enhancer_process_s32
        run(self.handle, pointer(pair), pointer(output), len(pair))

    def set_look(self, look_cdeg: int) -> None:
        check(lib.ph_enhancer_set_look(self.handle, look_cdeg))

    def set_attenuation(self, attenuation_cdb: int) -> None:
        check(lib.ph_enhancer_set_attenuation(self.handle, attenuation_cdb))

    def status(self) -> CoreStatus:
        now = lib.ph_enhancer_get_status(self.handle)
        direction = now.direction.angle_cdeg, now.direction.speech, now.direction.confidence_q15
        return CoreStatus(now.hops, now.adapted_hops, *direction, now.bypassed, now.inverted)


class Amplifier:
    def __init__(self, table: np.ndarray | None) -> None:
        self.handle, memory = start("ph_amplifier", _fitting_pointer(table), lib.ph_amplifier_size())
        self._kept_alive = memory, table

    def process(self, voice: np.ndarray, output: np.ndarray) -> None:
        lib.ph_amplifier_process(self.handle, pointer(voice), pointer(output), len(voice) // PH_AMPLIFIER_HOP)


class Limiter:
    def __init__(self, ceiling: int) -> None:
        self._state = ffi.new("ph_limiter *")
        lib.ph_limiter_init(self._state, ceiling)

    def process(self, samples: np.ndarray) -> None:
        lib.ph_limiter_process(self._state, pointer(samples), len(samples))
