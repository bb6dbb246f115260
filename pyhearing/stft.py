"""The core's streaming STFT and its inverse.

>>> forward, inverse = Stft(512, 256), Istft(512, 256, dtype="int16")
>>> spectra = forward.process(np.ones(1000, np.int16))
>>> spectra.shape
(3, 257)
>>> int(inverse.process(spectra)[inverse.delay :].min())
1
"""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from pyhearing import constants as c
from pyhearing.backends import backend_module, choose_backend
from pyhearing.errors import InputError
from pyhearing.options import one_of, whole_number_in
from pyhearing.samples import check_audio

WINDOWS = {
    "hann": c.PH_WINDOW_HANN,
    "hamming": c.PH_WINDOW_HAMMING,
    "sine": c.PH_WINDOW_SINE,
    "low-delay": c.PH_WINDOW_LOW_DELAY,
}
_COMPLEX = np.dtype(np.complex64)


class _Processor:
    def __init__(self, size: int, hop: int | None, window: str, channels: int, backend: str | None) -> None:
        self.size = whole_number_in("size", size, c.PH_STFT_MIN_SIZE, c.PH_STFT_MAX_SIZE)
        if self.size.bit_count() != 1:
            raise InputError(f"size must be a power of two, not {size}")
        self.hop = self.size // 2 if hop is None else whole_number_in("hop", hop, 1, self.size // 2)
        self.window = one_of("window", window, WINDOWS)
        self.channels = whole_number_in("channels", channels, 1, c.PH_STFT_MAX_CHANNELS)
        self.bins = self.size // 2 + 1
        self.backend = choose_backend(backend)
        self._module = backend_module(self.backend, "stft")
        self._settings = (self.size, self.hop, WINDOWS[window], self.channels)


class Stft(_Processor):
    """`size` is a power of two from 16 to 2048. `hop` is at most half of it, and half by default."""

    def __init__(
        self,
        size: int = 512,
        hop: int | None = None,
        window: str = "hann",
        channels: int = 1,
        backend: str | None = None,
    ) -> None:
        super().__init__(size, hop, window, channels, backend)
        self.reset()

    def reset(self) -> None:
        self._analysis = self._module.Analysis(*self._settings)
        self._pending_frames = 0
        self._checked: tuple[object, ...] = ()

    def process(self, block: ArrayLike) -> np.ndarray:
        """`(frames, channels)` of any length to complex64 `(hops, channels, bins)`; mono may omit the axis.

        Each hop that the block completes gives `numpy.fft.rfft` of the windowed last `size` samples, with
        full scale as 1 and silence before the start.
        """
        block = np.asarray(block)
        shape = block.shape
        if (shape, block.dtype) != self._checked:
            check_audio(block[:, None] if block.ndim == self.channels == 1 else block, self.channels)
            self._checked = shape, block.dtype
        hops, pending_frames = divmod(self._pending_frames + shape[0], self.hop)
        spectra = np.empty((hops, self.bins) if len(shape) == 1 else (hops, shape[1], self.bins), _COMPLEX)
        self._analysis.process(block, spectra)
        self._pending_frames = pending_frames
        return spectra


class Istft(_Processor):
    """The inverse of an `Stft` with the same settings, `delay` samples later. int16 comes back exactly."""

    def __init__(
        self,
        size: int = 512,
        hop: int | None = None,
        window: str = "hann",
        channels: int = 1,
        backend: str | None = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(size, hop, window, channels, backend)
        self.dtype = check_audio(np.empty((0, 1), dtype), 1).dtype
        self.delay = self.hop if window == "low-delay" else self.size - self.hop
        self._shapes = {(self.channels, self.bins), *([(self.bins,)] if channels == 1 else [])}
        self.reset()

    def reset(self) -> None:
        self._synthesis = self._module.Synthesis(*self._settings)

    def process(self, spectra: ArrayLike) -> np.ndarray:
        """`(hops, channels, bins)` to `(hops * hop, channels)`; mono may omit the axis. Overload clips."""
        spectra = np.asarray(spectra, _COMPLEX, order="C")
        shape = spectra.shape
        if shape[1:] not in self._shapes:
            raise InputError(f"spectra must have the shape (hops, {self.channels}, {self.bins}), not {shape}")
        audio: np.ndarray | None = self._synthesis.process(
            spectra, (shape[0] * self.hop, *shape[1:-1]), self.dtype
        )
        if audio is None:
            raise InputError("the spectra contain NaN or infinity")
        return audio
