"""The enhancers that are compared, each as a function from a scene to its output."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pystoi import stoi

from bench.data import disk_cache
from bench.denoisers import DENOISERS, denoise
from bench.separators import SEPARATORS, separate
from pyhearing import Enhancer, enhance
from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.pair import PairScene
from pyhearing.scenes.scores import SETTLING_FRAMES


class System(NamedTuple):
    delay: str
    run: Callable[[PairScene], np.ndarray]


def ours(scene: PairScene, method: str = "guided", **options: Any) -> np.ndarray:
    """Given the angle, unless `options` say otherwise."""
    return enhance(
        scene.mixture, PH_RATE_HZ, method, **{"look": scene.angle_deg, "spacing": scene.spacing_m, **options}
    )


@disk_cache
def _peer(name: str, scene: PairScene) -> np.ndarray:
    output = (
        denoise(name, scene.mixture) if name in DENOISERS else separate(name, scene.mixture, scene.reference)
    )
    return output.astype(np.float32)


def _our_system(method: str) -> System:
    return System(
        f"{1000 * Enhancer(method).delay / PH_RATE_HZ:g} ms", functools.partial(ours, method=method)
    )


def systems() -> dict[str, System]:
    """The separators are offline, and the better of their outputs is picked with the reference."""
    delays = dict.fromkeys(SEPARATORS, "whole file") | {
        name: f"{one.delay_ms} ms" for name, one in DENOISERS.items()
    }
    return {
        "Unprocessed": System("", lambda scene: scene.mixture[:, 0]),
        **{name: System(delay, functools.partial(_peer, name)) for name, delay in delays.items()},
        **{method: _our_system(method) for method in ("iva", "guided")},
    }


@disk_cache
def estoi(output: np.ndarray, reference: np.ndarray) -> float:
    scored = slice(SETTLING_FRAMES, len(output))
    return stoi(reference[scored], output[scored], PH_RATE_HZ, extended=True)
