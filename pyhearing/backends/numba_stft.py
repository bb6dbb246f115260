"""The STFT processors in Numba."""

import numpy as np

from pyhearing.constants import PH_SAMPLE_BITS, PH_SAMPLE_LIMIT, PH_STFT_SPECTRUM_BITS
from pyhearing.fallback import stft
from pyhearing.samples import from_core, to_core, widen


class Analysis:
    def __init__(self, size: int, hop: int, window: int, channels: int) -> None:
        self._state = stft.new_analysis(size, hop, window, channels)
        self._hop_words = hop * channels
        self._pending = np.zeros(0, np.int32)
        self._bins = np.zeros(channels * (size + 2), np.int32)

    def process(self, block: np.ndarray, spectra: np.ndarray) -> None:
        samples = widen(to_core(block)).ravel()
        samples = np.concatenate([self._pending, samples.clip(-PH_SAMPLE_LIMIT, PH_SAMPLE_LIMIT)])
        used = len(spectra) * self._hop_words
        for hop, out in zip(samples[:used].reshape(-1, self._hop_words), spectra, strict=True):
            exponent = stft.analyse(self._state, hop, self._bins)
            np.ldexp(
                self._bins.astype(np.float32), exponent - PH_SAMPLE_BITS, out=out.view(np.float32).ravel()
            )
        self._pending = samples[used:].copy()


class Synthesis:
    def __init__(self, size: int, hop: int, window: int, channels: int) -> None:
        first = stft.new_synthesis(stft.new_analysis(size, hop, window, 1))
        self._states, self._hop = [first.copy() for _ in range(channels)], hop

    def process(self, spectra: np.ndarray, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray | None:
        """None if the spectra are not finite."""
        if not np.isfinite(spectra).all():
            return None
        out = np.empty((len(spectra), len(self._states), self._hop), np.int32)
        for parts, hops in zip(spectra.view(np.float32), out, strict=True):
            raised = PH_STFT_SPECTRUM_BITS - int(np.frexp(np.abs(parts).max())[1])
            bins = np.rint(np.ldexp(parts, raised, dtype=float)).astype(np.int32).reshape(len(hops), -1)
            for state, spectrum, samples in zip(self._states, bins, hops, strict=True):
                stft.synthesise(state, spectrum, PH_SAMPLE_BITS - raised, samples)
        return from_core(out.swapaxes(1, 2).reshape(shape), dtype)
