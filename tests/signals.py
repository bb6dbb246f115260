"""Hard input for property tests."""

import numpy as np
from hypothesis import strategies as st

from pyhearing.constants import PH_SAMPLE_LIMIT


def _segment(kind, bits, frames, channels, rng):
    peak, time = 2**bits - 1, np.arange(frames)[:, None]
    noise = rng.uniform(-peak, peak, (frames, channels))
    tone = np.sin(rng.uniform(0, np.pi) * time + rng.uniform(0, 6, channels))
    first_only = np.arange(channels) == 0
    return {
        "silence": 0 * noise,
        "noise": noise,
        "tone": peak * tone,
        "square": peak * np.sign(tone),
        "constant": np.full_like(noise, -peak),
        "clicks": noise * (time % 997 == 0),
        "one dead": noise * first_only,
        "nearly the same": noise[:, :1] * 0.98 + noise * 0.02,
        "opposed": np.cumsum(noise[:, :1], axis=0).clip(-peak, peak) * (2 * first_only - 1) * 0.9
        + noise * 0.01,
    }[kind]


@st.composite
def hard_audio(draw, channels, max_frames, most_bits=30):
    """(frames, channels) int32 that jumps between silence, full scale and faults."""
    kinds = [
        "noise",
        "silence",
        "tone",
        "square",
        "constant",
        "clicks",
        "one dead",
        "nearly the same",
        "opposed",
    ]
    levels = st.sampled_from([most_bits, 27, 22, 16, 8, 1])
    parts = draw(
        st.lists(st.tuples(st.sampled_from(kinds), levels, st.integers(1, 4)), min_size=2, max_size=4)
    )
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    audio = np.concatenate(
        [_segment(kind, bits, share * max_frames // 16, channels, rng) for kind, bits, share in parts]
    )
    return audio.clip(-PH_SAMPLE_LIMIT if most_bits <= 30 else -(2**31), None).astype(np.int32)


def level_db(signal):
    return 10 * np.log10(np.mean(np.square(signal, dtype=float)) + 1e-30)
