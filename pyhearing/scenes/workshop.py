"""The demo's scene, which needs no recordings: a synthesised talker beside a synthesised machine."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import lfilter

from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.pair import SPACING_M, PairRoom, PairScene, moving_scene, rms
from pyhearing.scenes.voices import synthetic_speech


def machine_noise(frames: int, rng: np.random.Generator) -> np.ndarray:
    """A motor's wavering hum over the throb of its fan, with unit RMS."""
    time_s = np.arange(frames) / PH_RATE_HZ
    turns = 73 * time_s + 0.6 * np.sin(2 * np.pi * 0.4 * time_s)
    hum = np.sum(
        [np.sin(2 * np.pi * (order * turns + rng.uniform())) / np.sqrt(order) for order in range(2, 25)], 0
    )
    fan = lfilter([1], [1, -0.9], rng.standard_normal(frames)) * (1 + 0.3 * np.sin(2 * np.pi * 11 * time_s))
    noise = 0.5 * hum / rms(hum) + fan / rms(fan)
    return noise / rms(noise)


def workshop_scene(
    angles_deg: Sequence[float] = (50, 100),
    seconds: float = 25.0,
    spacing_m: float = SPACING_M["phone"],
    snr_db: float = 0.0,
) -> tuple[PairScene, np.ndarray]:
    """The scene and the talker's true angle at each sample. The machine stands at 155 degrees."""
    rng = np.random.default_rng(0)
    room = PairRoom(np.array([6.0, 5.0, 2.8]), 0.3, np.array([3.1, 2.3, 1.4]), 20, spacing_m)
    speech = np.resize(synthetic_speech(), round(seconds * PH_RATE_HZ))
    return moving_scene(room, speech, angles_deg, [(machine_noise(len(speech), rng), 155, 1.5)], snr_db, rng)
