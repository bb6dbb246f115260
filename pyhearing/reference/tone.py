"""Held tones, which the default locator must not take for talkers."""

import numpy as np

from pyhearing import constants as c


def find(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `(frames, bands)` of log2 energy: those that a tone covers, and the void frames."""
    is_tone, is_void = np.zeros(levels.shape, bool), np.zeros(len(levels), bool)
    start, run = levels[0], np.full(levels.shape[1], -1)
    step, held_band, held_level = c.PH_TONE_STEP / 256, 0, -np.inf
    for frame, now in enumerate(levels):
        is_steady = np.abs(now - start) <= c.PH_TONE_WOBBLE / 256
        start, run = np.where(is_steady, start, now), np.where(is_steady, run + 1, 0)
        is_tone[frame] = run >= c.PH_TONE_FRAMES
        starts = is_tone[frame, now.argmax()] and now.max() > held_level + step
        if starts or now[held_band] < held_level - step:
            held_band, held_level = now.argmax(), now.max() if starts else -np.inf
            is_void[max(frame + 1 - c.PH_TONE_FRAMES_BEFORE, 0) : frame + c.PH_TONE_FRAMES_AFTER] = True
        is_tone[frame] |= now < held_level - c.PH_TONE_DEPTH / 256
    return is_tone, is_void
