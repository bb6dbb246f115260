"""Two seconds of the demo's scene, with an estimate every 20 ms. Each row also records its accuracy."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

from bench.srp_phat import WINDOWS, srp_phat_deg
from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.tracking import TOLERANCE_DEG, counted_frames, errors_deg
from pyhearing.scenes.workshop import workshop_scene
from pyhearing.tracking import TRACKERS, track

SCENE, _ = workshop_scene([50], seconds=2)


def ours(method: str, backend: str = "c") -> Callable[[], Any]:
    return lambda: [frame.angle for frame in track(SCENE.mixture, PH_RATE_HZ, method, backend=backend)]


def peer(window_hops: int) -> Callable[[], Any]:
    return lambda: srp_phat_deg(SCENE.mixture, SCENE.spacing_m, window_hops)


CONTENDERS = {
    **{method: ours(method) for method in TRACKERS},
    "steered, Numba": ours("steered", "numba"),
    **{name: peer(window_hops) for name, window_hops in WINDOWS.items()},
}


@pytest.mark.parametrize("name", CONTENDERS)
@pytest.mark.benchmark(group="tracking 2 s", timer=time.thread_time)
def test_tracking(benchmark: Any, name: str) -> None:
    angles_deg = benchmark.pedantic(CONTENDERS[name], rounds=5, warmup_rounds=1)
    errors = errors_deg(angles_deg, SCENE.angle_deg)[counted_frames(SCENE.talker)]
    benchmark.extra_info["within 15 degrees, %"] = 100 * np.mean(errors <= TOLERANCE_DEG)
    assert len(angles_deg) == 100
