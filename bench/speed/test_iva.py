"""Ten seconds through `iva`, against offline AuxIVA. The peer is spared its STFT."""

import time

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from bench.separators import SEPARATORS, analyse
from pyhearing import enhance
from pyhearing.scenes.workshop import workshop_scene

pytestmark = pytest.mark.benchmark(
    group="iva, 10 s", timer=time.process_time, warmup=True, warmup_iterations=1
)
PAIR = workshop_scene([50], seconds=10)[0].mixture


@pytest.mark.parametrize("backend", ["c", "numba"])
@pytest.mark.parametrize("method", ["iva", "iva-ungated"])
def test_pyhearing(benchmark: BenchmarkFixture, method: str, backend: str) -> None:
    enhance(PAIR[:100], 16000, method, backend=backend)
    assert benchmark(enhance, PAIR, 16000, method, backend=backend).any()


def test_pyroomacoustics_auxiva(benchmark: BenchmarkFixture) -> None:
    assert benchmark(SEPARATORS["AuxIVA, Laplace"], analyse(PAIR)).any()
