"""Core samples to an audio file, in the format that its name asks for."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from pyhearing.errors import InputError
from pyhearing.files.reading import DTYPES
from pyhearing.samples import from_core

_LOSSLESS_SUBTYPES = ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
_LOSSY_FORMATS = ("OGG", "MP3")
_FORMATS = {".aif": "AIFF"} | {
    f".{name.lower()}": name for name in ("WAV", "RF64", "W64", "FLAC", "AIFF", "CAF", *_LOSSY_FORMATS)
}
_RIFF_LIMIT_BYTES = 2**32 - 2**20
_MAX_VORBIS_RATE_HZ = 200_000  # Above it the encoder crashes.
_LOSSY_MARGIN_DB = 6


def _container(path: str | Path) -> str:
    """The container that the name of an output file asks for."""
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise InputError(f"cannot tell the format of {path}: end its name in {', '.join(sorted(_FORMATS))}")
    return _FORMATS[suffix]


def margin_db(path: str | Path) -> float:
    """The room to leave under the ceiling: Vorbis and MP3 overshoot the peaks that they are given."""
    return _LOSSY_MARGIN_DB if _container(path) in _LOSSY_FORMATS else 0


def write_audio(
    path: Path, blocks: Iterable[np.ndarray], rate: int, shape: tuple[int, int], subtype: str = "PCM_16"
) -> None:
    """Write core samples that add up to about `shape`, in `subtype` or the nearest that the container has.

    Call it inside `replacing`, which turns its OSError into a message.
    """
    container = _container(path)
    choices = (subtype if subtype in _LOSSLESS_SUBTYPES else "PCM_16", "PCM_24")
    encoding = next((choice for choice in choices if soundfile.check_format(container, choice)), None)
    dtype = np.dtype(DTYPES.get(encoding or "", "float32"))
    if shape[0] * shape[1] * dtype.itemsize > _RIFF_LIMIT_BYTES:
        if container == "AIFF":
            raise OSError("AIFF holds 4 GB at most: write .wav or .flac")
        container = "RF64" if container == "WAV" else container
    if container == "OGG" and rate > _MAX_VORBIS_RATE_HZ:
        raise OSError(f"OGG cannot hold {rate} Hz")
    try:
        sound = soundfile.SoundFile(os.fsencode(path), "w", rate, shape[1], encoding, format=container)
    except soundfile.LibsndfileError as error:
        raise OSError(f"the disk is full, or {container} cannot hold {rate} Hz") from error
    frames_written = 0
    try:
        with sound:
            for block in blocks:
                sound.write(from_core(block, dtype))
                frames_written += len(block)
        # Encoders flush on closing, where libsndfile reports no error: read the last frame back.
        with soundfile.SoundFile(os.fsencode(path)) as written:
            written.seek(max(frames_written - 1, 0))
            is_whole = len(written.read()) >= min(frames_written, 1)
    except (soundfile.LibsndfileError, AssertionError):  # soundfile asserts that every frame was written.
        is_whole = False
    if not is_whole:
        raise OSError("the disk is full, or the file is too large for it")
