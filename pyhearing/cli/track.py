"""`pyhearing track`."""

import argparse
import contextlib
import functools
import itertools
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pyhearing.cli.options import add_backend_option, add_json_option, add_model_option, add_pair_options

if TYPE_CHECKING:
    from pyhearing.tracking import Frame

_FRAMES_PER_ROW, _FRAMES_PER_PIECE = 25, 500
_CACHED_ANGLES = 1024
_SPOOL_BYTES = 1 << 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a recording from two microphones")
    parser.add_argument(
        "--method", default="steered", metavar="NAME", help="steered (default), paper, gcc or phat"
    )
    add_pair_options(parser)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the direction: .png, .svg or .pdf")
    add_model_option(parser)
    add_backend_option(parser)
    add_json_option(parser)


def _groups(frames: Iterable["Frame"], size: int) -> Iterator[list["Frame"]]:
    remaining = iter(frames)
    while group := list(itertools.islice(remaining, size)):
        yield group


def _as_json(frames: Iterable["Frame"], method: str) -> Iterator[str]:
    """Formatted by hand, many frames a piece: `json.dumps` would take as long as the tracker."""
    yield f'{{"method": {json.dumps(method)}, "frames": ['
    text = functools.lru_cache(_CACHED_ANGLES)(lambda angle: "null" if angle is None else repr(angle))
    ends = [
        [f'"speech": {speech}, "confidence": {thousandths / 1000}}}' for thousandths in range(1001)]
        for speech in ("false", "true")
    ]
    for index, group in enumerate(_groups(frames, _FRAMES_PER_PIECE)):
        yield ", " * bool(index) + ", ".join(
            [
                f'{{"time": {time:.2f}, "angle": {text(angle)}, {ends[speech][round(1000 * confidence)]}'
                for time, angle, speech, confidence in group
            ]
        )
    yield "]}\n"


def _as_table(frames: Iterable["Frame"]) -> Iterator[str]:
    """A row for every half second, and one for the end."""

    def row(group: list["Frame"]) -> str:
        last, speech = group[-1], sum(frame.speech for frame in group) / len(group)
        angle = "-" if last.angle is None else f"{last.angle:.1f}"
        return f"{last.time:8.2f} {angle:>10} {last.confidence:10.2f} {speech:7.0%}\n"

    yield " time, s angle, deg confidence  speech\n"
    yield from map(row, _groups(frames, _FRAMES_PER_ROW))


def run(options: argparse.Namespace) -> None:
    from pyhearing.tracking import track_file

    settings = options.method, options.spacing, options.model, options.backend, options.channels
    frames = track_file(options.input, *settings, progress=True)
    if options.plot:
        from pyhearing.track_plot import plotted

        frames = plotted(frames, options.plot, options.input, options.model)
    # Nothing is printed until the whole file has proved readable.
    with contextlib.closing(frames), tempfile.SpooledTemporaryFile(_SPOOL_BYTES, "w+") as text:
        for part in _as_json(frames, options.method) if options.json else _as_table(frames):
            text.write(part)
        text.seek(0)
        shutil.copyfileobj(text, sys.stdout)
