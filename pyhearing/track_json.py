"""The tracker's estimates as JSON. An hour has 180,000: one at a time would cost as much as tracking."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from pyhearing.tracking import HOPS_PER_S

_LOGS_PER_PIECE = 16
_FRACTIONS = np.array([f"{hop / HOPS_PER_S:.2f}"[1:] for hop in range(HOPS_PER_S)], "S")
_SPEECH = np.array([f', "speech": {word}, "confidence": ' for word in ("false", "true")], "S")
_CONFIDENCES = np.array([f"{thousandths / 1000}}}" for thousandths in range(1001)], "S")


def _texts(values: np.ndarray, text: Callable[[int], str]) -> np.ndarray:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([text(value) for value in distinct.tolist()], "S")[places]


def _objects(log: np.ndarray, hops_before: int) -> str:
    """A comma and an object for each row."""
    seconds, hops = np.divmod(np.arange(len(log)) + hops_before + 1, HOPS_PER_S)
    columns = [
        _texts(seconds, lambda second: f', {{"time": {second}'),
        _FRACTIONS[hops],
        _texts(log[:, 0], lambda cdeg: f', "angle": {"null" if cdeg < 0 else cdeg / 100}'),
        _SPEECH[log[:, 1]],
        _CONFIDENCES[(1000 * log[:, 2] + (1 << 14)) >> 15],
    ]
    return np.rec.fromarrays(columns).tobytes().replace(b"\0", b"").decode()


def written(logs: Iterable[np.ndarray], method: str, write: Callable[[str], object]) -> Iterator[np.ndarray]:
    """Pass the rows of `Tracker.logs` on, and `write` them as one JSON object."""
    write(f'{{"method": {json.dumps(method)}, "frames": [')
    remaining, hops = iter(logs), 0
    while piece := list(itertools.islice(remaining, _LOGS_PER_PIECE)):
        log = np.concatenate(piece)
        write(_objects(log, hops).removeprefix("" if hops else ", "))
        hops += len(log)
        yield log
    write("]}\n")
