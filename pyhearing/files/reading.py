"""Audio files read in blocks, whatever their length and encoding."""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from pyhearing.errors import InputError
from pyhearing.samples import BLOCK_FRAMES, check_rate

# The narrowest array type that holds each encoding whole. All others are read as float32.
DTYPES = {"PCM_16": "int16", "PCM_24": "int32", "PCM_32": "int32", "DOUBLE": "float64"}
_BLOCK_SAMPLES = 8 * BLOCK_FRAMES
_UNKNOWN_FRAMES = 2**63 - 1
_SFC_WAVEX_GET_AMBISONIC, _SF_AMBISONIC_B_FORMAT = 0x1201, 0x41
_SIZES_IN_LOG = re.compile(r"(?:RIF[FX]|riff|FORM|Riff size|Data Size|data|SSND) +: (\d+) \(should be (\d+)")
# A program that writes to a pipe cannot know the size, and puts a number near 2^31 or 2^32.
_PLACEHOLDER_TOP_BYTES = (0x7F, 0x80, 0xFF)
_MISCOUNTED_BYTES = 8  # Some editors count the first chunk's own header.


class _ForwardFile(soundfile.SoundFile):
    """soundfile seeks after every read, which fails at the end of a FLAC of unknown length."""

    def seekable(self) -> bool:
        return False


def _log_shows_a_cut(log: str) -> bool:
    """libsndfile reads such a file as far as it goes, and only logs it."""
    return "lacks an end-of-stream" in log or any(
        int(declared) > int(real) + _MISCOUNTED_BYTES and int(declared) >> 24 not in _PLACEHOLDER_TOP_BYTES
        for declared, real in _SIZES_IN_LOG.findall(log)
    )


def with_progress(blocks: Iterable[np.ndarray], frames: int, title: str) -> Iterator[np.ndarray]:
    """`blocks`, with a progress bar if there is a terminal."""
    if not sys.stderr.isatty():
        yield from blocks
        return
    from tqdm import tqdm

    with tqdm(total=frames, desc=title, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False) as bar:
        for block in blocks:
            yield block
            bar.update(len(block))


class AudioReader:
    """`wanted` channels of a file: all of them, or the `channels` named, which count from 0."""

    def __init__(
        self, path: str | Path, channels: Sequence[int] | None = None, wanted: int = 2, progress: bool = False
    ) -> None:
        self.path = Path(path)
        self._progress = progress
        try:
            self.path.open("rb").close()  # The system names the cause; libsndfile says "System error".
            self.sound = _ForwardFile(os.fsencode(self.path))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except (soundfile.LibsndfileError, TypeError) as error:
            cause = "it is empty" if self.path.stat().st_size == 0 else "it is not audio, or it is damaged"
            raise InputError(f"cannot read {path}: {cause}") from error
        with contextlib.ExitStack() as on_error:
            on_error.enter_context(self.sound)
            self.rate = check_rate(self.sound.samplerate)
            self._channels = self._check_channels(channels, wanted)
            self.dtype = np.dtype(DTYPES.get(self.sound.subtype, "float32"))
            self.frames: int = self.sound.frames
            if self.frames == _UNKNOWN_FRAMES and self.path.is_file():
                with _ForwardFile(os.fsencode(self.path)) as once_more:
                    self.frames = sum(map(len, self._decode(once_more)))
            on_error.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.sound.close()

    @property
    def is_b_format(self) -> bool:
        """What the header says. soundfile has no call for it, and its log may end too soon."""
        answer = soundfile._snd.sf_command(self.sound._file, _SFC_WAVEX_GET_AMBISONIC, soundfile._ffi.NULL, 0)
        return answer == _SF_AMBISONIC_B_FORMAT

    def _check_channels(self, channels: Sequence[int] | None, wanted: int) -> list[int] | None:
        count = self.sound.channels
        has = f"{self.path} is mono" if count == 1 else f"{self.path} has {count} channels"
        if count < wanted or (channels is None and count > wanted != 2):
            raise InputError(f"{has}: give a recording with {wanted} channels, one for each microphone")
        if channels is None:
            if count > wanted:
                raise InputError(f"{has}: pick two with --channels A,B (counting from 0)")
            return None
        if len(channels) != wanted or len(set(channels)) != wanted or not set(channels) <= set(range(count)):
            raise InputError(f"{has}: --channels needs {wanted} different numbers from 0 to {count - 1}")
        return list(channels)

    def blocks(self) -> Iterator[np.ndarray]:
        """`(frames, wanted)` blocks."""
        return with_progress(self._read(), self.frames, self.path.name) if self._progress else self._read()

    def _decode(self, sound: soundfile.SoundFile) -> Iterator[np.ndarray]:
        frames = min(BLOCK_FRAMES, _BLOCK_SAMPLES // sound.channels)
        try:
            while len(block := sound.read(frames, self.dtype.name, always_2d=True)):
                yield block if self._channels is None else block.take(self._channels, axis=1)
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self.path} is cut off or damaged") from error

    def _read(self) -> Iterator[np.ndarray]:
        frames_read = 0
        for block in self._decode(self.sound):
            frames_read += len(block)
            yield block
        if not frames_read:
            raise InputError(f"{self.path} is empty: it holds no audio")
        if frames_read < self.frames or _log_shows_a_cut(self.sound.extra_info):
            logging.getLogger(__name__).warning(
                "%s is cut off: used its %.1f s", self.path, frames_read / self.rate
            )
