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
from pyhearing.files import AudioReader
from pyhearing.model import Model, load_model, shipped_model
from pyhearing.options import DEFAULT_SPACING_M, one_of, spacing_um

TRACKERS = ("steered", "paper", "gcc", "phat")
DEFAULT_TRACKER = TRACKERS[0]

_HOPS_PER_S = c.PH_RATE_HZ / c.PH_TRACKER_HOP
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
        self.backend = choose_backend(backend)
        self.reset()

    def reset(self) -> None:
        self._core = backend_module(self.backend, "tracker").Core(*self._settings)
        self._hops = 0
        self.delay: int = self._core.delay

    def process(self, block: ArrayLike) -> list[Frame]:
        """The estimates that a `(frames, 2)` block of any length completes."""
        return self._estimate(samples.to_core(samples.check_audio(block, 2)))

    def _estimate(self, block: np.ndarray) -> list[Frame]:
        log = np.empty((len(block) // c.PH_TRACKER_HOP + 1, 3), np.int32)
        count = self._core.process(block, log)
        hops, self._hops = range(self._hops + 1, self._hops + 1 + count), self._hops + count
        new = tuple.__new__  # An hour has 180,000 frames, and `Frame(...)` is half as slow again.
        return [
            new(Frame, (hop / _HOPS_PER_S, None if cdeg < 0 else cdeg / 100, speech == 1, sure_q15 / 32768))
            for hop, cdeg, speech, sure_q15 in zip(hops, *log[:count].T.tolist(), strict=True)
        ]

    def follow(self, blocks: Iterable[np.ndarray], rate: int) -> Iterator[Frame]:
        """Every estimate for a whole recording, which comes as checked blocks at any rate."""
        for block in samples.core_blocks(blocks, rate):
            yield from self._estimate(block)
        yield from self._estimate(np.zeros((self.delay, 2), np.int16))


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
    return list(Tracker(method, spacing, model, backend).follow(blocks, samples.check_rate(rate)))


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
    with AudioReader(path, channels, progress=progress) as reader:
        yield from Tracker(method, spacing, model, backend).follow(reader.blocks(), reader.rate)
