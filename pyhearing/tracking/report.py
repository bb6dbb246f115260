"""A file's estimates as text: a table to read, or JSON."""

import contextlib
import itertools
import json
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from pyhearing.constants import PH_FULL_CONFIDENCE_Q15, PH_NO_ANGLE
from pyhearing.tracking import HOPS_PER_S, Frame, Tracker, file_logs, frames_of
from pyhearing.tracking.plot import plotted

_FRAMES_PER_ROW = HOPS_PER_S // 2
_SPOOL_BYTES = 1 << 20
_LOGS_PER_PIECE = 16
_FRACTIONS = np.array([f"{hop / HOPS_PER_S:.2f}"[1:] for hop in range(HOPS_PER_S)], "S")
_SPEECH = np.array([f', "speech": {word}, "confidence": ' for word in ("false", "true")], "S")
_CONFIDENCES = np.array([f"{thousandths / 1000}}}" for thousandths in range(1001)], "S")


def _texts(values: np.ndarray, text: Callable[[int], str]) -> np.ndarray:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([text(value) for value in distinct.tolist()], "S")[places]


def _objects(log: np.ndarray, hops_before: int) -> str:
    """A comma and an object for each row. One at a time, they would cost as much as the tracking."""
    seconds, hops = np.divmod(np.arange(len(log)) + hops_before + 1, HOPS_PER_S)
    columns = [
        _texts(seconds, lambda second: f', {{"time": {second}'),
        _FRACTIONS[hops],
        _texts(log[:, 0], lambda cdeg: f', "angle": {"null" if cdeg == PH_NO_ANGLE else cdeg / 100}'),
        _SPEECH[log[:, 1]],
        _CONFIDENCES[(1000 * log[:, 2] + PH_FULL_CONFIDENCE_Q15 // 2) // PH_FULL_CONFIDENCE_Q15],
    ]
    return np.rec.fromarrays(columns).tobytes().replace(b"\0", b"").decode()


def _json_written(
    logs: Iterable[np.ndarray], method: str, write: Callable[[str], object]
) -> Iterator[np.ndarray]:
    """Pass the rows of `Tracker.logs` on, and `write` them as one JSON object."""
    write(f'{{"method": {json.dumps(method)}, "frames": [')
    remaining, hops = iter(logs), 0
    while piece := list(itertools.islice(remaining, _LOGS_PER_PIECE)):
        log = np.concatenate(piece)
        write(_objects(log, hops).removeprefix("" if hops else ", "))
        hops += len(log)
        yield log
    write("]}\n")


def _table_rows(frames: Iterator[Frame]) -> Iterator[str]:
    """A row for every half second, and one for the end."""
    yield " time, s angle, deg confidence  speech\n"
    while group := list(itertools.islice(frames, _FRAMES_PER_ROW)):
        last, speech = group[-1], sum(frame.speech for frame in group) / len(group)
        angle = "-" if last.angle is None else f"{last.angle:.1f}"
        yield f"{last.time:8.2f} {angle:>10} {last.confidence:10.2f} {speech:7.0%}\n"


def report_file(
    path: Path,
    tracker: Tracker,
    out: TextIO,
    channels: Sequence[int] | None,
    as_json: bool,
    plot: Path | None,
) -> None:
    """Track a file in constant memory. Nothing reaches `out` until the whole file has proved readable."""
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES, "w+") as text:
        logs: Iterator[np.ndarray] = file_logs(path, tracker, channels, progress=True)
        logs = _json_written(logs, tracker.method, text.write) if as_json else logs
        frames = plotted(frames_of(logs), plot, path, *tracker.input_files) if plot else frames_of(logs)
        with contextlib.closing(frames):
            if as_json:
                deque(frames if plot else logs, maxlen=0)
            else:
                deque(map(text.write, _table_rows(frames)), maxlen=0)
        text.seek(0)
        shutil.copyfileobj(text, out)
