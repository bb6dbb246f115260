"""Folders of speech and noise, split so that no talker or recording is in both training and test."""

import csv
import functools
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import soundfile
import soxr

from pyhearing.constants import PH_RATE_HZ
from pyhearing.errors import InputError

Split = Literal["train", "validation", "test", "all"]

AUDIO_SUFFIXES = {".wav", ".flac", ".aif", ".aiff", ".ogg", ".mp3"}
# Talkers and recordings are dealt in these cycles. Noise is too scarce for a validation share of its own.
_TALKER_CYCLE = ("train", "test", "validation", *["train"] * 4, "test", "train", "train")
_NOISE_CYCLE = ("train", "test", "train", "train")
_LIBRISPEECH_NAME = re.compile(r"(\d+)-\d+-\d+")


@functools.lru_cache(maxsize=1024)
def load_mono(path: Path, rate: int = PH_RATE_HZ) -> np.ndarray:
    """The first channel of a file at `rate`, with unit RMS. Shared between callers, so read-only."""
    try:
        audio, file_rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise InputError(f"cannot read {path}: {error.error_string}") from error
    if not np.isfinite(audio).all() or not audio[:, 0].any():
        raise InputError(f"{path} is empty, silent or not finite")
    samples = soxr.resample(audio[:, 0], file_rate, rate)
    samples /= np.sqrt(np.mean(samples**2))
    samples.flags.writeable = False
    return samples


@dataclass(frozen=True)
class Source:
    """One talker, or one noise recording."""

    name: str
    kind: str
    files: tuple[Path, ...]

    def excerpt(self, frames: int, rng: np.random.Generator, rate: int = PH_RATE_HZ) -> np.ndarray:
        """`frames` samples from a random place, going on through the files and round again; RMS near 1."""
        index = int(rng.integers(len(self.files)))
        first = load_mono(self.files[index], rate)
        parts = [first[rng.integers(len(first)) :][:frames]]
        while (missing := frames - sum(map(len, parts))) > 0:
            index = (index + 1) % len(self.files)
            parts.append(load_mono(self.files[index], rate)[:missing])
        return np.concatenate(parts)


@dataclass(frozen=True)
class Corpus:
    talkers: tuple[Source, ...]
    noises: tuple[Source, ...]

    @classmethod
    def load(cls, speech_dirs: Sequence[Path], noise_dirs: Sequence[Path], split: Split) -> "Corpus":
        """One share of the folders. Each speech folder is split by itself, so adding one moves no talker."""
        talkers = [one for folder in speech_dirs for one in _deal(_talkers(folder), _TALKER_CYCLE, split)]
        by_kind = defaultdict(list)
        for folder in noise_dirs:
            for noise in _noises(folder):
                by_kind[noise.kind].append(noise)
        noise_split: Split = "train" if split == "validation" else split
        noises = [one for kind in sorted(by_kind) for one in _deal(by_kind[kind], _NOISE_CYCLE, noise_split)]
        if speech_dirs and not talkers:
            raise InputError("the speech folders need at least three talkers: one file or subfolder each")
        if noise_dirs and not noises:
            raise InputError("the noise folders need at least two recordings of one kind")
        return cls(tuple(talkers), tuple(noises))

    def pick_talkers(self, count: int, rng: np.random.Generator) -> list[Source]:
        """`count` talkers, all different while there are enough."""
        order = rng.permutation(len(self.talkers))
        return [self.talkers[index] for index in np.resize(order, count)]

    def pick_noise(self, kinds: Iterable[str], rng: np.random.Generator) -> Source:
        """A recording of one of `kinds`, or of any kind where the corpus labels none so."""
        choices = [noise for noise in self.noises if noise.kind in kinds] or self.noises
        return choices[rng.integers(len(choices))]


def _deal(sources: list[Source], cycle: tuple[str, ...], split: Split) -> list[Source]:
    shuffled = sorted(sources, key=lambda source: zlib.crc32(source.name.encode()))
    return [source for rank, source in enumerate(shuffled) if split in ("all", cycle[rank % len(cycle)])]


def _audio_files(folder: Path) -> list[tuple[Path, dict[str, str]]]:
    """Each audio file below `folder`, with its row of the `index.csv` beside it, if any."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES and not path.name.startswith(".")
    )
    if not paths:
        raise InputError(f"no audio files in {folder}")
    rows = {
        index.parent / row.get("file", ""): row
        for index in folder.rglob("index.csv")
        for row in csv.DictReader(index.read_text("utf-8-sig", "replace").splitlines())
    }
    return [(path, rows.get(path, {})) for path in paths]


def _talkers(folder: Path) -> list[Source]:
    """A talker is the index's `talker`, LibriSpeech's reader number, the first subfolder, or the file."""
    files = defaultdict(list)
    for path, row in _audio_files(folder):
        reader = _LIBRISPEECH_NAME.fullmatch(path.stem)
        files[row.get("talker") or (reader[1] if reader else path.relative_to(folder).parts[0])].append(path)
    return [Source(name, "speech", tuple(paths)) for name, paths in files.items()]


def _noises(folder: Path) -> list[Source]:
    """The kind is the index's `category`, or the folder. `x_1` and `x_2` are parts of one recording."""
    files = defaultdict(list)
    for path, row in _audio_files(folder):
        files[re.sub(r"_\d$", "", path.stem), row.get("category") or path.parent.name].append(path)
    return [Source(name, kind, tuple(paths)) for (name, kind), paths in files.items()]
