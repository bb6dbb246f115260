"""Warning sounds from behind a talker, and how much of them an enhancer lets through."""

from collections.abc import Callable

import numpy as np

from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.pair import PairScene, rms
from pyhearing.scenes.scores import SETTLING_FRAMES

ALARMS = ("tone", "beeper", "siren", "horn")


def alarm_sound(name: str, frames: int) -> np.ndarray:
    radians = 2 * np.pi * np.arange(frames) / PH_RATE_HZ
    beeping = np.sin(radians) > 0
    return {
        "tone": np.sin(1000 * radians),
        "beeper": np.sin(3100 * radians) * beeping,
        "siren": np.sin(900 * radians + 300 * np.sin(radians)),
        "horn": sum(np.sin(410 * k * radians) / k for k in range(1, 9)) * beeping,
    }[name]


def interference_loss_db(enhance: Callable[[np.ndarray], np.ndarray], scene: PairScene) -> float:
    """The fall in level of all but the talker, while the talker speaks.

    Averaging the outputs for both signs of the talker cancels the voice (Hagerman and Olofsson, 2004).
    """
    rest = scene.mixture - scene.talker
    remaining = (enhance(rest + scene.talker) + enhance(rest - scene.talker)) / 2
    return float(20 * np.log10(rms(rest[SETTLING_FRAMES:, 0]) / rms(remaining[SETTLING_FRAMES:])))
