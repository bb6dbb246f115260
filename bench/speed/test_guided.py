"""Ten seconds through `guided`, against AuxIVA without its STFT and the denoisers without resampling."""

import time

import pytest
import soxr
from pytest_benchmark.fixture import BenchmarkFixture

from bench.denoisers import DENOISERS, RATE_HZ
from bench.separators import SEPARATORS, analyse
from pyhearing import enhance
from pyhearing.enhancer import Look
from pyhearing.scenes.workshop import workshop_scene

pytestmark = pytest.mark.benchmark(
    group="guided, 10 s", timer=time.process_time, warmup=True, warmup_iterations=1
)
PAIR = workshop_scene([50], seconds=10)[0].mixture


@pytest.mark.parametrize("backend", ["c", "numba"])
@pytest.mark.parametrize("look", [50, "auto"])
def test_pyhearing(benchmark: BenchmarkFixture, look: Look, backend: str) -> None:
    enhance(PAIR[:100], 16000, "guided", look, backend=backend)
    assert benchmark(enhance, PAIR, 16000, "guided", look, backend=backend).any()


def test_pyroomacoustics_auxiva(benchmark: BenchmarkFixture) -> None:
    assert benchmark(SEPARATORS["AuxIVA, Laplace"], analyse(PAIR)).any()


@pytest.mark.parametrize("name", DENOISERS)
def test_denoiser(benchmark: BenchmarkFixture, name: str) -> None:
    assert benchmark(DENOISERS[name].run, soxr.resample(PAIR[:, 0], 16000, RATE_HZ)).any()
