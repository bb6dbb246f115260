"""What the probes and the example firmware hear: speech in noise, then silence, then full scale."""

import numpy as np

from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.voices import synthetic_speech


def probe_audio(speech_s: float) -> dict[int, np.ndarray]:
    """int16 (frames, channels) for 1, 2 and 4 (AmbiX) channels. The talker moves halfway through."""
    rng = np.random.default_rng(0)
    frames = round(speech_s * PH_RATE_HZ)
    speech = np.resize(synthetic_speech(), frames)
    speech = 0.05 * speech / speech.std()
    machine = rng.normal(0, 0.008, frames)
    moved = np.arange(frames) >= frames // 2

    far_speech = np.where(moved, np.roll(speech, -3), np.roll(speech, 3))
    pair = np.column_stack([speech + machine, far_speech + np.roll(machine, -5)])
    talker = np.where(moved[:, None], [1, -0.6, 0, 0.8], [1, 0.8, 0.36, -0.48])
    sphere = speech[:, None] * talker + machine[:, None] * [1, 0, 0, -1]

    def finish(x: np.ndarray) -> np.ndarray:
        quarter_second = (PH_RATE_HZ // 4, x.shape[1])
        extremes = [np.zeros(quarter_second), rng.choice([-1, 1], quarter_second), -np.ones(quarter_second)]
        whole = np.concatenate([x + rng.normal(0, 0.001, x.shape), *extremes])
        return np.clip(whole * 32768, -32768, 32767).astype(np.int16)

    return {1: finish(pair[:, :1]), 2: finish(pair), 4: finish(sphere)}


def probe_files(speech_s: float) -> dict[str, bytes]:
    return {f"input{channels}.raw": x.tobytes() for channels, x in probe_audio(speech_s).items()}
