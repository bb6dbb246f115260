"""`locate` on 3 s from array to talkers, beside ONNX Runtime's int8 on the paper's network alone."""

from typing import Any

import numpy as np
import pytest

from bench.speed.test_layers import test_onnx_runtime  # noqa: F401
from pyhearing.locating import METHODS, locate
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.voices import synthetic_corpus

pytestmark = pytest.mark.benchmark(group="locate, 3 s")


@pytest.mark.parametrize(("method", "talkers"), [("compact", None), *((method, 2) for method in METHODS)])
def test_pyhearing(benchmark: Any, method: str, talkers: int | None) -> None:
    rng = np.random.default_rng(0)
    scene = scenes.simulated_scene(synthetic_corpus(), scenes.random_directions(2, rng), 0.35, 5, rng)
    audio = np.ascontiguousarray(scene.mixture)
    assert len(benchmark(locate, audio, scenes.RATE_HZ, "avs", talkers, method)) == 2
