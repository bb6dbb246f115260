"""Twin of `tone.c`."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import kernel

_TONE = np.dtype(
    [
        *((name, np.int16, c.PH_INTENSITY_BANDS) for name in ("level", "frames")),
        *((name, np.int32) for name in ("is_held", "held_band", "held_level", "frames_after", "place")),
        ("evidence_q16", np.int32, c.PH_TONE_FRAMES_BEFORE),
    ]
)


def create() -> Any:
    return np.zeros(1, _TONE)[0]


@kernel
def listen(tone: Any, bands: np.ndarray) -> None:
    loudest = 0
    for i in range(c.PH_INTENSITY_BANDS):
        if abs(bands[i].level - tone.level[i]) > c.PH_TONE_WOBBLE:
            tone.level[i], tone.frames[i] = bands[i].level, 0
        elif tone.frames[i] < c.PH_TONE_FRAMES:
            tone.frames[i] += 1
        loudest = i if bands[i].level > bands[loudest].level else loudest
    level = bands[loudest].level
    is_new = not tone.is_held or level > tone.held_level + c.PH_TONE_STEP
    starts = tone.frames[loudest] == c.PH_TONE_FRAMES and is_new
    ends = tone.is_held != 0 and bands[tone.held_band].level < tone.held_level - c.PH_TONE_STEP
    tone.frames_after = c.PH_TONE_FRAMES_AFTER if starts or ends else max(tone.frames_after - 1, 0)
    if starts or ends:
        tone.is_held, tone.held_band, tone.held_level = starts, loudest, level


@kernel
def covers(tone: Any, bands: np.ndarray, index: int) -> bool:
    is_under = tone.is_held != 0 and bands[index].level < tone.held_level - c.PH_TONE_DEPTH
    return tone.frames[index] == c.PH_TONE_FRAMES or is_under


@kernel
def void_evidence(tone: Any, evidence_q16: int) -> int:
    void_q16 = 0
    tone.evidence_q16[tone.place] = evidence_q16
    tone.place = (tone.place + 1) % c.PH_TONE_FRAMES_BEFORE
    for i in range(c.PH_TONE_FRAMES_BEFORE if tone.frames_after else 0):
        void_q16 += tone.evidence_q16[i]
        tone.evidence_q16[i] = 0
    return void_q16
