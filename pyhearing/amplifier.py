"""The end of a chain by itself: compression and the limiter, for sound that was enhanced elsewhere."""

import numpy as np

from pyhearing import constants as c
from pyhearing.backends import backend_module, choose_backend
from pyhearing.errors import InputError
from pyhearing.fitting import Fitting, output_channels
from pyhearing.samples import from_core, to_core, widen


class Amplifier:
    """Mono at 16 kHz in; one channel for each ear out, or mono without a fitting. It adds no delay."""

    def __init__(self, fitting: Fitting | None = None, backend: str | None = None) -> None:
        self._channel_shape = (c.PH_EARS,) if fitting else ()
        module = backend_module(choose_backend(backend), "enhancer")
        self._core = module.Amplifier(fitting.table if fitting else None)

    def process(self, block: np.ndarray) -> np.ndarray:
        """`(frames,)` in whole hops of 40 samples; the result has the same dtype."""
        if block.ndim != 1 or len(block) % c.PH_AMPLIFIER_HOP:
            raise InputError(
                f"the amplifier takes mono in multiples of {c.PH_AMPLIFIER_HOP}, not {block.shape}"
            )
        voice = widen(to_core(block))
        output = np.empty((len(block), *self._channel_shape), np.int32)
        self._core.process(voice, output)
        return from_core(output, block.dtype)


class OutputLimiter:
    """The core's limiter once more, for the samples that are really written or played.

    `margin_db` lowers the ceiling for a lossy codec that still follows.
    """

    def __init__(self, fitting: Fitting | None, backend: str | None = None, margin_db: float = 0) -> None:
        ceiling = int((fitting.ceiling if fitting else c.PH_CEILING) * 10 ** (-margin_db / 20))
        module = backend_module(choose_backend(backend), "enhancer")
        self._cores = [module.Limiter(ceiling) for _ in range(output_channels(fitting))]

    def process_core(self, block: np.ndarray) -> np.ndarray:
        """`(frames, channels)` of int32 core samples, at any rate."""
        channels = block.T.copy()
        for core, channel in zip(self._cores, channels, strict=True):
            core.process(channel)
        return channels.T
