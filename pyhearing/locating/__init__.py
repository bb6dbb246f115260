"""Find the directions of several talkers with one vector sensor or first-order Ambisonic microphone.

>>> for talker in locate(audio, rate, layout="ambix"):
...     print(talker.azimuth, talker.elevation, talker.weight)
"""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pyhearing import constants as c
from pyhearing import samples
from pyhearing.backends import backend_module, choose_backend
from pyhearing.errors import InputError
from pyhearing.files.pictures import picture
from pyhearing.files.reading import AudioReader
from pyhearing.layouts import check_layout
from pyhearing.locating.paper import PaperLocator
from pyhearing.locating.plot import SIZE_INCHES, SIZE_WITH_TIME_INCHES, draw_survey
from pyhearing.locating.survey import Interval, Survey, Talker
from pyhearing.model import Model, load_model, shipped_model
from pyhearing.options import number_in, one_of, whole_number_in
from pyhearing.reference.direction_map import centroids

METHODS = ("compact", "isdr", "lrss", "dnn", "dnn-svm")
DEFAULT_METHOD = METHODS[0]

_MODELS = {"compact": "locator", "dnn": "tlsb", "dnn-svm": "tlsb"}
_SHAPES = {
    "locator": [
        (c.PH_INTENSITY_FEATURES, c.PH_LOCATOR_HIDDEN),
        (c.PH_LOCATOR_HIDDEN, c.PH_LOCATOR_HIDDEN),
        (c.PH_LOCATOR_HIDDEN, c.PH_LOCATOR_LAST_HIDDEN),
        (c.PH_LOCATOR_LAST_HIDDEN, c.PH_LOCATOR_OUTPUTS),
    ],
    "tlsb": [
        (c.PH_TLSB_INPUTS, c.PH_TLSB_HIDDEN),
        *((c.PH_TLSB_HIDDEN, outputs) for outputs in (c.PH_TLSB_HIDDEN, c.PH_TLSB_HIDDEN, 2, 1)),
    ],
}
_INTERVALS_S = (0.25, 86400)


def locator_model(method: str, path: str | Path | None = None) -> Model | None:
    """The model in `path`, or the shipped one. None for a method that has no network."""
    if (kind := _MODELS.get(one_of("method", method, METHODS))) is None:
        if path is not None:
            raise InputError(f"the {method} method takes no model")
        return None
    model = shipped_model(kind) if path is None else load_model(path, kind)
    model.require(_SHAPES[kind], c.PH_TLSB_CONSTANTS if kind == "tlsb" else 0)
    return model


def _check_count(talkers: int | None) -> int | None:
    return None if talkers is None else whole_number_in("talkers", talkers, 1, c.PH_LOCATOR_MAX_TALKERS)


class _CompactLocator:
    """The core's locator, with the methods of `PaperLocator`."""

    tail_frames = 0
    directions = staticmethod(centroids)

    def __init__(self, layout: str, model: Model | None, backend: str) -> None:
        self._core = backend_module(backend, "locator").LocatorCore(layout, model)
        self.process, self.sums = self._core.process, self._core.sums

    def add_to(self, total: np.ndarray) -> None:
        total += self.sums
        if total[c.PH_DIRECTION_MAP_WEIGHT] >> c.PH_DIRECTION_MAP_WEIGHT_BITS:
            total >>= 1

    def fit(self, sums: np.ndarray, wanted: int | None) -> np.ndarray:
        return self._core.fit(sums, wanted or c.PH_LOCATOR_COUNT) / (100, 100, 2**15)


class Locator:
    """A stream at 8 kHz in constant memory, with the options of `locate`."""

    def __init__(
        self,
        layout: str | None = None,
        method: str = DEFAULT_METHOD,
        model: str | Path | None = None,
        backend: str | None = None,
    ) -> None:
        self.method, self.backend = method, choose_backend(backend)
        self._settings = check_layout(layout), locator_model(method, model), self.backend
        self.reset()

    def reset(self) -> None:
        if self.method == "compact":
            self._engine: _CompactLocator | PaperLocator = _CompactLocator(*self._settings)
        else:
            self._engine = PaperLocator(self.method, *self._settings)

    def process(self, block: ArrayLike) -> None:
        """Take a `(frames, 4)` block of any length."""
        for part in samples.split(samples.check_audio(block, c.PH_LOCATOR_CHANNELS)):
            self._engine.process(samples.to_core(part))

    def talkers(self, count: int | None = None) -> list[Talker]:
        """Those heard since `forget` or `reset`, strongest first: `count` of them, or all that stand out."""
        return self._fit(self._engine.sums, _check_count(count))

    def forget(self) -> None:
        """Empty the direction map, but keep listening where the last block ended."""
        self._engine.sums[:] = 0

    def _fit(self, sums: np.ndarray, count: int | None) -> list[Talker]:
        return [Talker(*row) for row in self._engine.fit(sums, count).tolist()]

    def survey(
        self, blocks: Iterable[np.ndarray], rate: int, talkers: int | None = None, every: float | None = None
    ) -> Survey:
        """A whole recording, which comes as checked blocks at any rate, and each `every` seconds of it.

        Intervals count their own talkers, up to `talkers`.
        """
        count = _check_count(talkers)
        every_s = 0 if every is None else number_in("every", every, *_INTERVALS_S, "s")
        length = round(every_s * c.PH_LOCATOR_RATE_HZ)
        engine, intervals, start = self._engine, [], 0.0
        total = np.zeros_like(engine.sums)
        for end in self._feed(samples.core_blocks(blocks, rate, c.PH_LOCATOR_RATE_HZ), length):
            if length:
                heard = self.talkers()
                intervals.append(
                    Interval(start, end, self.talkers(count) if count and len(heard) > count else heard)
                )
            engine.add_to(total)
            self.forget()
            start = end
        return Survey(self._fit(total, count), intervals, *engine.directions(total))

    def _feed(self, blocks: Iterable[np.ndarray], length: int) -> Iterator[float]:
        """Process `blocks`, and yield the time each `length` frames (0: never) and at the end."""
        done = 0
        for block in blocks:
            while len(block):
                if length and done and done % length == 0:
                    yield done / c.PH_LOCATOR_RATE_HZ
                part, block = np.split(block, [length - done % length if length else len(block)])
                self._engine.process(part)
                done += len(part)
        self._engine.process(np.zeros((self._engine.tail_frames, c.PH_LOCATOR_CHANNELS), np.int16))
        yield done / c.PH_LOCATOR_RATE_HZ


def locate(
    x: ArrayLike,
    rate: float,
    layout: str | None = None,
    talkers: int | None = None,
    method: str = DEFAULT_METHOD,
    model: str | Path | None = None,
    backend: str | None = None,
) -> list[Talker]:
    """The talkers in `x`, which is `(frames, 4)`, strongest first.

    layout: "avs" (u, v, w, o), "ambix" (W, Y, Z, X) or "fuma" (W, X, Y, Z). It must be given.
    talkers: how many to find. Without it they are counted, and noise alone has none.
    method: "compact", or the paper's "isdr", "lrss", "dnn" or "dnn-svm".
    model: a file made by `python -m quantize`, in place of the shipped one.
    """
    blocks = samples.split(samples.check_audio(x, c.PH_LOCATOR_CHANNELS))
    return Locator(layout, method, model, backend).survey(blocks, samples.check_rate(rate), talkers).talkers


def locate_file(
    path: str | Path,
    layout: str | None = None,
    talkers: int | None = None,
    method: str = DEFAULT_METHOD,
    model: str | Path | None = None,
    backend: str | None = None,
    every: float | None = None,
    progress: bool = False,
    plot: str | Path | None = None,
) -> Survey:
    """`Locator.survey` of a file of any length. A B-format WAV (.amb) names its own layout.

    plot: where to draw the direction map.
    """
    size_inches = SIZE_WITH_TIME_INCHES if every else SIZE_INCHES
    drawing = (
        contextlib.nullcontext() if plot is None else picture(plot, path, model, size_inches=size_inches)
    )
    with drawing as figure, AudioReader(path, wanted=c.PH_LOCATOR_CHANNELS, progress=progress) as reader:
        if reader.is_b_format and (layout := layout or "fuma") != "fuma":
            logging.getLogger(__name__).warning("%s says it is fuma, but is read as %s", path, layout)
        survey = Locator(layout, method, model, backend).survey(reader.blocks(), reader.rate, talkers, every)
        if figure:
            draw_survey(figure, survey)
    return survey
