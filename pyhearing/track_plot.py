"""A picture of a tracked direction."""

from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pyhearing.errors import InputError
from pyhearing.files import replacing
from pyhearing.tracking import Frame

_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_MOST_FRAMES = 20_000


def plot_track(frames: Sequence[Frame], path: Path, truth_deg: np.ndarray | None = None) -> None:
    """Draw the angle, the confidence and where there was speech. `truth_deg` has one angle for each frame."""
    time_s, angle_deg, speech, confidence = np.array(frames, float).reshape(-1, 4).T
    figure = Figure((8, 3.6), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    if truth_deg is not None:
        above.plot(time_s, truth_deg, color="0.75", linewidth=5, label="true")
    above.plot(time_s, angle_deg, ":", color="C0", label="held")
    above.plot(time_s, np.where(speech, angle_deg, np.nan), ".", color="C0", markersize=3, label="tracked")
    above.set(ylabel="Angle, degrees", ylim=(-5, 185), yticks=range(0, 181, 30))
    above.grid(alpha=0.3)
    below.fill_between(time_s, speech, step="pre", color="C2", alpha=0.25, linewidth=0, label="speech")
    below.plot(time_s, confidence, color="C1", label="confidence")
    below.set(xlabel="Time, s", ylim=(0, 1.05), xmargin=0)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path)


def plotted(frames: Iterable[Frame], path: Path, *inputs: Path | None) -> Generator[Frame, None, None]:
    """Pass `frames` on, and draw them at the end. A long recording is thinned, so memory stays constant."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot tell the format of {path}: end its name in {', '.join(_SUFFIXES)}")
    kept: list[Frame] = []
    stride = 1
    with replacing(path, *inputs) as temporary:
        for index, frame in enumerate(frames):
            if index % stride == 0:
                kept.append(frame)
            if len(kept) == _MOST_FRAMES:
                kept, stride = kept[::2], 2 * stride
            yield frame
        plot_track(kept, temporary)
