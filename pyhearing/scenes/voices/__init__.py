"""Synthesised speech that ships for the demo and the tests. No model was trained on it.

Spoken by the Piper voices en_US-ljspeech-medium and en_US-john-medium, whose data sets (LJ Speech and
LibriVox) are in the public domain.
"""

from pathlib import Path

import numpy as np

from pyhearing.scenes.corpus import Corpus, Source, load_mono

VOICES = ("ljspeech", "john")


def _path(voice: str) -> Path:
    return Path(__file__).with_name(f"{voice}.flac")


def synthetic_speech(voice: str = VOICES[0]) -> np.ndarray:
    """About 12 s of float32 speech at 16 kHz and -30 dBFS."""
    return load_mono(_path(voice)) * np.float32(10 ** (-30 / 20))


def synthetic_corpus() -> Corpus:
    """Both voices, and no noise."""
    return Corpus(tuple(Source(voice, "speech", (_path(voice),)) for voice in VOICES), ())
