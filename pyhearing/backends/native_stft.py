"""The STFT processors in C."""

import numpy as np

from pyhearing.backends.native import ffi, lib, start
from pyhearing.samples import from_core, to_core

_FLOAT32 = np.dtype(np.float32)
# Users' int32 spans its own range, so it is not here: `to_core` rescales it.
_FORMATS = {
    np.dtype(np.int16): lib.PH_FORMAT_S16,
    _FLOAT32: lib.PH_FORMAT_F32,
    np.dtype(np.float64): lib.PH_FORMAT_F64,
}
# A hop takes about a microsecond, so look-ups count.
_buffer, _analyse, _synthesise = ffi.from_buffer, lib.ph_stft_to_floats, lib.ph_istft_from_floats


class Analysis:
    def __init__(self, size: int, hop: int, window: int, channels: int) -> None:
        config = ffi.new("ph_stft_config *", (size, hop, window, channels))
        self._state, self._memory = start("ph_stft", config)

    def process(self, block: np.ndarray, spectra: np.ndarray) -> None:
        sample_format, flags, out = _FORMATS.get(block.dtype), block.flags, _buffer(spectra)
        is_plain = sample_format is not None and flags.c_contiguous and flags.aligned
        if not (is_plain and _analyse(self._state, _buffer(block), sample_format, len(block), out)):
            block = to_core(block)  # It names the fault in floats that were refused.
            sample_format = lib.PH_FORMAT_S16 if block.dtype == np.int16 else lib.PH_FORMAT_S32
            _analyse(self._state, _buffer(block), sample_format, len(block), out)


class Synthesis:
    def __init__(self, size: int, hop: int, window: int, channels: int) -> None:
        config = ffi.new("ph_stft_config *", (size, hop, window, channels))
        self._state, self._memory = start("ph_istft", config)

    def process(self, spectra: np.ndarray, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray | None:
        """None if the spectra are not finite."""
        is_direct = dtype == _FLOAT32
        out = np.empty(shape, _FLOAT32 if is_direct else np.int32)
        sample_format = lib.PH_FORMAT_F32 if is_direct else lib.PH_FORMAT_S32
        if not _synthesise(self._state, _buffer(spectra), len(spectra), sample_format, _buffer(out)):
            return None
        return out if is_direct else from_core(out, dtype)
