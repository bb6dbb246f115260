"""A 512/256 Hann STFT, one hop a call, float32 in and a new spectrum out. Each round is HOPS calls."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyroomacoustics as pra
import pytest
import scipy
import torch

from pyhearing.stft import Istft, Stft

SIZE, HOP, HOPS = 512, 256, 1000
AUDIO = np.random.default_rng(0).uniform(-0.5, 0.5, (HOPS, HOP)).astype(np.float32)
WINDOW = scipy.signal.get_window("hann", SIZE).astype(np.float32)

Process = Callable[[np.ndarray], Any]


def sliding(transform: Process) -> Process:
    """A stream from a function of the last SIZE samples."""
    frame = np.zeros(SIZE, np.float32)

    def process(block: np.ndarray) -> Any:
        frame[:-HOP] = frame[HOP:]
        frame[-HOP:] = block
        return transform(frame)

    return process


def torch_stft() -> Process:
    window = torch.from_numpy(WINDOW)
    return sliding(
        lambda x: torch.stft(torch.from_numpy(x), SIZE, HOP, window=window, center=False, return_complex=True)
    )


def scipy_stft() -> Process:
    transform = scipy.signal.ShortTimeFFT(WINDOW, HOP, fs=1, phase_shift=None)
    return sliding(lambda x: transform.stft(x, p0=1, p1=2))


ANALYSES: dict[str, Callable[[], Process]] = {
    "pyhearing": lambda: Stft(SIZE, HOP).process,
    "torch.stft": torch_stft,
    "torch.fft.rfft": lambda: sliding(lambda x: torch.fft.rfft(torch.from_numpy(x * WINDOW))),
    "scipy.ShortTimeFFT": scipy_stft,
    "scipy.fft.rfft": lambda: sliding(lambda x: scipy.fft.rfft(x * WINDOW)),
    "pyroomacoustics": lambda: pra.transform.STFT(SIZE, HOP, WINDOW, precision="single").analysis,
}


def pyhearing_round_trip() -> Process:
    forward, inverse = Stft(SIZE, HOP), Istft(SIZE, HOP)
    return lambda block: inverse.process(forward.process(block))


def pyroomacoustics_round_trip() -> Process:
    synthesis = pra.transform.stft.compute_synthesis_window(WINDOW, HOP).astype(np.float32)
    transform = pra.transform.STFT(SIZE, HOP, WINDOW, synthesis, precision="single")
    return lambda block: transform.synthesis(transform.analysis(block))


ROUND_TRIPS = {"pyhearing": pyhearing_round_trip, "pyroomacoustics": pyroomacoustics_round_trip}


def stream(process: Process, blocks: list[np.ndarray]) -> Any:
    for block in blocks:
        result = process(block)
    return result


@pytest.mark.benchmark(group="streaming STFT", timer=time.thread_time)
@pytest.mark.parametrize("name", ANALYSES)
def test_analysis(benchmark: Any, name: str) -> None:
    last = benchmark(stream, ANALYSES[name](), list(AUDIO))
    np.testing.assert_allclose(np.ravel(last), np.fft.rfft(AUDIO[-2:].ravel() * WINDOW), atol=1e-4)


@pytest.mark.benchmark(group="streaming STFT and inverse", timer=time.thread_time)
@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_round_trip(benchmark: Any, name: str) -> None:
    np.testing.assert_allclose(benchmark(stream, ROUND_TRIPS[name](), list(AUDIO)), AUDIO[-2], atol=1e-5)
