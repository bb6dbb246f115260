"""`ph_enhancer`, `ph_amplifier` and `ph_limiter` in the C core."""

from typing import Any

import numpy as np

from pyhearing.backends.native import check, ffi, lib, pointer
from pyhearing.backends.native_layers import NativeModel
from pyhearing.backends.native_tracker import tracker_config
from pyhearing.backends.settings import CoreStatus, EnhancerSettings
from pyhearing.constants import PH_AMPLIFIER_HOP


def _fitting_pointer(table: np.ndarray | None) -> Any:
    return ffi.NULL if table is None else ffi.from_buffer("ph_fitting *", table)


def _new_memory(size: int) -> Any:
    return ffi.new("int64_t[]", -(-size // 8))


class Enhancer:
    def __init__(self, settings: EnhancerSettings) -> None:
        tracker, tracker_memory = tracker_config(
            settings.tracker, settings.tracker_model, settings.spacing_um
        )
        model = NativeModel(settings.model) if settings.model else None
        config = ffi.new("ph_enhancer_config *")
        # cffi gives no address for a constant, so this points to a copy.
        config.method = method = ffi.new(
            "ph_method *", getattr(lib, f"ph_method_{settings.method.replace('-', '_')}")
        )
        config.model = model.pointer if model else ffi.NULL
        config.tracker, config.tracker_model = tracker.method, tracker.model
        config.fitting = _fitting_pointer(settings.fitting)
        config.spacing_um, config.look_cdeg = settings.spacing_um, settings.look_cdeg
        config.attenuation_cdb = settings.attenuation_cdb

        self.state_bytes: int = lib.ph_enhancer_size(config)
        memory, handle = _new_memory(self.state_bytes), ffi.new("ph_enhancer **")
        check(lib.ph_enhancer_init(memory, self.state_bytes, config, handle))
        self._kept_alive = memory, method, model, tracker_memory, settings.fitting
        self.handle = handle[0]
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
        memory, handle = _new_memory(lib.ph_amplifier_size()), ffi.new("ph_amplifier **")
        check(lib.ph_amplifier_init(memory, lib.ph_amplifier_size(), _fitting_pointer(table), handle))
        self._kept_alive = memory, table
        self.handle = handle[0]

    def process(self, voice: np.ndarray, output: np.ndarray) -> None:
        lib.ph_amplifier_process(self.handle, pointer(voice), pointer(output), len(voice) // PH_AMPLIFIER_HOP)


class Limiter:
    def __init__(self, ceiling: int) -> None:
        self._state = ffi.new("ph_limiter *")
        lib.ph_limiter_init(self._state, ceiling)

    def process(self, samples: np.ndarray) -> None:
        lib.ph_limiter_process(self._state, pointer(samples), len(samples))
