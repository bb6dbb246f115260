"""A device's measured impulse responses: two-channel files, and an `index.csv` that gives their angles."""

import csv
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from pyhearing.constants import PH_RATE_HZ
from pyhearing.errors import InputError
from pyhearing.files.reading import AudioReader
from pyhearing.scenes.corpus import Split

# The first of these columns that a row fills gives its angle. Azimuths are measured from broadside.
_ANGLE_COLUMNS = ("angle_deg", "array_fit_azimuth_deg", "azimuth_deg", "measured_azimuth_deg")
_HELD_OUT_EVERY = 5
# Smaller sets need every response for training.
_FEWEST_TO_SPLIT = 20


@dataclass(frozen=True, eq=False)
class Response:
    taps: np.ndarray  # (taps, 2) float32 at 16 kHz, with a peak of 1
    angle_deg: float  # the pair angle, 0 to 180
    room: str
    spacing_m: float | None = None


def _number(row: dict[str, str], column: str, path: Path) -> float:
    try:
        value = float(row[column])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"index.csv gives {row[column]!r} as the {column} of {path}: that is not a number")
    return value


def _angle_deg(row: dict[str, str], path: Path) -> float:
    column = next((name for name in _ANGLE_COLUMNS if row.get(name)), None)
    if column is None:
        raise InputError(f"index.csv gives no angle for {path}: fill its angle_deg or azimuth_deg column")
    degrees = _number(row, column, path)
    # A pair cannot tell one side of its axis from the other.
    return abs(((degrees if column == "angle_deg" else 90 - degrees) + 180) % 360 - 180)


def _taps(path: Path) -> np.ndarray:
    with AudioReader(path) as reader:
        taps = np.concatenate(list(reader.blocks())).astype(np.float32)
    if not np.isfinite(taps).all() or not taps.any(0).all():
        raise InputError(f"{path} has a channel that is silent or not finite")
    taps = soxr.resample(taps, reader.rate, PH_RATE_HZ)
    return taps / np.abs(taps).max()


def _response(row: dict[str, str], path: Path) -> Response:
    spacing_m = _number(row, "spacing_m", path) if row.get("spacing_m") else None
    return Response(_taps(path), _angle_deg(row, path), row.get("room") or "", spacing_m)


def load_responses(folder: Path, split: Split = "all") -> list[Response]:
    """One share of the folder. A fifth is kept for the test; validation uses the training share."""
    index = folder / "index.csv"
    try:
        rows = list(csv.DictReader(index.read_text("utf-8-sig", "replace").splitlines()))
    except OSError as error:
        raise InputError(
            f"cannot read {index}, which lists each file and angle_deg: {error.strerror}"
        ) from error
    if not rows or not all(row.get("file") for row in rows):
        raise InputError(f"{index} must name a file in each row, under the heading file")
    found = [_response(row, folder / row["file"]) for row in rows]
    found.sort(key=lambda response: (response.room, response.angle_deg))
    if split == "all" or len(found) < _FEWEST_TO_SPLIT:
        return found
    # Evenly through each room's angles, so that neither share has a gap.
    held_out = found[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
    return held_out if split == "test" else [response for response in found if response not in held_out]
