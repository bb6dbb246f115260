"""Follow a talker's direction with two microphones.

>>> for frame in track(audio, rate, spacing=0.13):
...     print(frame.time, frame.angle, frame.speech)
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyhearing import constants as c
from pyhearing import samples
from pyhearing.backends import backend_module, choose_backend
from pyhearing.errors import InputError
from pyhearing.files.reading import AudioReader
from pyhearing.model import Model, load_model, shipped_model
from pyhearing.options import DEFAULT_SPACING_M, one_of, spacing_um

TRACKERS = ("steered", "paper", "gcc", "phat")
DEFAULT_TRACKER = TRACKERS[0]

HOPS_PER_S = c.PH_RATE_HZ // c.PH_TRACKER_HOP
_GATES = (c.PH_STEERED_CONTEXT, 3 * c.PH_STEERED_CONTEXT)
_LAYER_SHAPES = {
    "steered": [
        (c.PH_CUES_COUNT, c.PH_STEERED_SQUEEZED),
        (c.PH_CUES_BANDS * c.PH_STEERED_SQUEEZED, c.PH_STEERED_CONTEXT),
        _GATES,
        _GATES,
        (c.PH_STEERED_CONTEXT, c.PH_STEERED_HINTS),
        (c.PH_CUES_COUNT, c.PH_STEERED_HIDDEN),
        (c.PH_STEERED_HIDDEN, c.PH_STEERED_TRUSTS),
    ],
    "paper": [(c.PH_GCC_POINTS, c.PH_PAPER_HIDDEN), (c.PH_PAPER_HIDDEN, c.PH_PAPER_CLASSES)],
}


class Frame(NamedTuple):
    time: float  # seconds: the end of the audio that the estimate used
    angle: float | None  # degrees, 0 to 180; held through pauses, and None while there is nothing to go by
    speech: bool
    confidence: float  # 0 to 1


def tracker_model(method: str, path: str | Path | None = None) -> Model | None:
    """The model in `path`, or the shipped one. None for a method that has no network."""
    if one_of("tracker", method, TRACKERS) not in _LAYER_SHAPES:
        if path is not None:
            raise InputError(f"the {method} tracker takes no model")
        return None
    model = shipped_model(method) if path is None else load_model(path, method)
    is_for_a_device = method == "steered" and len(model.constants) > 0
    model.require(_LAYER_SHAPES[method], c.PH_BELIEF_PHASES if is_for_a_device else 0)
    return model


class Tracker:
    """A stream at 16 kHz, with the options of `track`. An estimate comes `delay` samples after its time."""

    def __init__(
        self,
        method: str = DEFAULT_TRACKER,
        spacing: float = DEFAULT_SPACING_M,
        model: str | Path | None = None,
        backend: str | None = None,
    ) -> None:
        self._settings = method, tracker_model(method, model), spacing_um(spacing)
        self.method, self.backend = method, choose_backend(backend)
        self.input_files = (model,)  # What an output must not overwrite.
        self.reset()

    def reset(self) -> None:
        self._core = backend_module(self.backend, "tracker").Core(*self._settings)
        self._hops = 0
        self.delay: int = self._core.delay

    def process(self, block: ArrayLike) -> list[Frame]:
        """The estimates that a `(frames, 2)` block of any length completes."""
        log = self._log(samples.to_core(samples.check_audio(block, 2)))
        self._hops += len(log)
        return list(frames_of([log], self._hops - len(log))) if len(log) else []

    def _log(self, block: np.ndarray) -> np.ndarray:
        log = np.empty((len(block) // c.PH_TRACKER_HOP + 1, 3), np.int32)
        return log[: self._core.process(block, log)]

    def logs(self, blocks: Iterable[np.ndarray], rate: int) -> Iterator[np.ndarray]:
        """Rows of `ph_direction` for a whole recording, which comes as checked blocks at any rate."""
        yield from map(self._log, samples.core_blocks(blocks, rate))
        yield self._log(np.zeros((self.delay, 2), np.int16))


def frames_of(logs: Iterable[np.ndarray], hops_before: int = 0) -> Generator[Frame, None, None]:
    rows = (row for log in logs for row in log.tolist())
    for hop, (cdeg, speech, confidence_q15) in enumerate(rows, hops_before + 1):
        angle = None if cdeg == c.PH_NO_ANGLE else cdeg / 100
        yield Frame(hop / HOPS_PER_S, angle, speech == 1, confidence_q15 / c.PH_FULL_CONFIDENCE_Q15)


def track(
    x: ArrayLike,
    rate: float,
    method: str = DEFAULT_TRACKER,
    spacing: float = DEFAULT_SPACING_M,
    model: str | Path | None = None,
    backend: str | None = None,
) -> list[Frame]:
    """One estimate for every 20 ms of `x`, which is `(frames, 2)`.

    method: "steered", "paper" (the 13-8-7 network), or "gcc" or "phat" (the peak of the correlation).
    spacing: metres between the microphones. A model trained on a device's responses has no use for it.
    model: a file made by `python -m quantize`, in place of the shipped one.
    """
    blocks = samples.split(samples.check_audio(x, 2))
    return list(frames_of(Tracker(method, spacing, model, backend).logs(blocks, samples.check_rate(rate))))


def file_logs(
    path: str | Path, tracker: Tracker, channels: Sequence[int] | None, progress: bool
) -> Generator[np.ndarray, None, None]:
    with AudioReader(path, channels, progress=progress) as reader:
        yield from tracker.logs(reader.blocks(), reader.rate)


def track_file(
    path: str | Path,
    method: str = DEFAULT_TRACKER,
    spacing: float = DEFAULT_SPACING_M,
    model: str | Path | None = None,
    backend: str | None = None,
    channels: Sequence[int] | None = None,
    progress: bool = False,
) -> Generator[Frame, None, None]:
    """`track` for a file of any length, frame by frame in constant memory."""
    return frames_of(file_logs(path, Tracker(method, spacing, model, backend), channels, progress))
