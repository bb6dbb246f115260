"""What the microphones hear in a run: a file or a synthetic scene, once or in a loop."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pyhearing.constants import PH_RATE_HZ
from pyhearing.files.reading import AudioReader
from pyhearing.samples import split

_SCENE_SECONDS, _SCENE_ANGLE_DEG = 12, 50


class Sound(NamedTuple):
    open: Callable[[], Iterator[np.ndarray]]
    rate: int
    frames: int
    subtype: str


def file_sound(path: str | Path, channels: Sequence[int] | None) -> Sound:
    def blocks() -> Iterator[np.ndarray]:
        with AudioReader(path, channels) as reader:
            yield from reader.blocks()

    with AudioReader(path, channels) as reader:
        return Sound(blocks, reader.rate, reader.frames, reader.sound.subtype)


def scene_sound(look_deg: float | None, spacing_m: float) -> Sound:
    """The demo's workshop, with the talker where the enhancer will look."""
    from pyhearing.scenes.workshop import workshop_scene  # Imports SciPy.

    angle_deg = _SCENE_ANGLE_DEG if look_deg is None else look_deg
    mixture = workshop_scene([angle_deg], _SCENE_SECONDS, spacing_m)[0].mixture
    return Sound(lambda: split(mixture), PH_RATE_HZ, len(mixture), "PCM_16")


def looped(sound: Sound, frames: int) -> Iterator[np.ndarray]:
    while True:
        for block in sound.open():
            yield block[:frames]
            frames -= len(block)
            if frames <= 0:
                return
