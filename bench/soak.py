"""A day of speech, silence, clipping and wind through one C stream that traps overflow.

Needs the checked build: SKBUILD_CMAKE_DEFINE=PH_CHECKED=ON pip install -e .
"""

import argparse
import itertools
import subprocess
import sys

import numpy as np
from scipy.signal import lfilter
from tqdm import trange

from pyhearing import Enhancer
from pyhearing.constants import PH_RATE_HZ
from pyhearing.enhancer import DEFAULT_METHOD, METHODS
from pyhearing.samples import to_core
from pyhearing.scenes.pair import PairScene
from pyhearing.scenes.scores import gain_db
from pyhearing.scenes.workshop import workshop_scene

MINUTE = 60 * PH_RATE_HZ
_OVERFLOW = "from pyhearing.backends.native import lib; lib.ph_add(2**31 - 1, 1)"


def hard_minutes(speech: np.ndarray) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    gusts = np.abs(np.sin(np.arange(MINUTE) / 9000))[:, None] ** 3
    wind = lfilter([0.1], [1, -0.99], rng.standard_normal((MINUTE, 2)), axis=0) * gusts
    minutes = [speech, 0 * speech, (40 * speech).clip(-1, 1), speech + wind, speech / 300, speech * [1, 0]]
    return [to_core(minute) for minute in (*minutes, speech[:, ::-1] + 0.3)]


def minute_gain_db(stream: Enhancer, scene: PairScene) -> float:
    output = stream.process(np.pad(scene.mixture, ((0, stream.delay), (0, 0))))
    return gain_db(output[stream.delay :], scene.mixture, scene.reference)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    options = parser.parse_args()
    if subprocess.run([sys.executable, "-c", _OVERFLOW]).returncode >= 0:
        parser.error("the installed core does not trap overflow")

    scene, _ = workshop_scene([50], seconds=60)
    stream = Enhancer(options.method, backend="c")
    # Its only counters that grow have 64 bits. Start them where narrower ones would wrap.
    stream._core.handle.hops, stream._core.handle.adapted_hops = 2**32 - 100, 2**31 - 100
    first_db, minutes = minute_gain_db(stream, scene), itertools.cycle(hard_minutes(scene.mixture))
    for _ in trange(round(60 * options.hours), unit="min", mininterval=10):
        stream.process_core(next(minutes))
    last_db = minute_gain_db(stream, scene)
    print(
        f"{options.method}, {options.hours:g} h, no overflow: {first_db:.2f} dB first, {last_db:.2f} dB last"
    )


if __name__ == "__main__":
    main()
