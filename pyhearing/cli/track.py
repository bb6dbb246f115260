"""`pyhearing track`."""

import argparse
import contextlib
import itertools
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pyhearing.cli.options import add_backend_option, add_json_option, add_model_option, add_pair_options

if TYPE_CHECKING:
    from pyhearing.tracking import Frame

_FRAMES_PER_ROW = 25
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


def _as_table(frames: Iterable["Frame"]) -> Iterator[str]:
    """A row for every half second, and one for the end."""

    def row(group: list["Frame"]) -> str:
        last, speech = group[-1], sum(frame.speech for frame in group) / len(group)
        angle = "-" if last.angle is None else f"{last.angle:.1f}"
        return f"{last.time:8.2f} {angle:>10} {last.confidence:10.2f} {speech:7.0%}\n"

    yield " time, s angle, deg confidence  speech\n"
    remaining = iter(frames)
    while group := list(itertools.islice(remaining, _FRAMES_PER_ROW)):
        yield row(group)


def run(options: argparse.Namespace) -> None:
    from pyhearing import track_json
    from pyhearing.tracking import Tracker, file_logs, frames_of

    tracker = Tracker(options.method, options.spacing, options.model, options.backend)
    # Nothing is printed until the whole file has proved readable.
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES, "w+") as text:
        logs: Iterator = file_logs(options.input, tracker, options.channels, progress=True)
        logs = track_json.written(logs, options.method, text.write) if options.json else logs
        frames = frames_of(logs)
        if options.plot:
            from pyhearing.track_plot import plotted

            frames = plotted(frames, options.plot, options.input, options.model)
        with contextlib.closing(frames):
            if options.json:
                deque(frames if options.plot else logs, maxlen=0)
            else:
                deque(map(text.write, _as_table(frames)), maxlen=0)
        text.seek(0)
        shutil.copyfileobj(text, sys.stdout)
