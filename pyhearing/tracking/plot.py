"""A picture of a tracked direction."""

from collections.abc import Generator, Iterable
from pathlib import Path

import numpy as np

from pyhearing.files.pictures import picture
from pyhearing.tracking import Frame

_MOST_FRAMES = 20_000


def plotted(
    frames: Iterable[Frame], path: Path, *inputs: str | Path | None, truth_deg: np.ndarray | None = None
) -> Generator[Frame, None, None]:
    """Pass `frames` on, and draw them when they end. `truth_deg` has one angle for each.

    A long recording is thinned, so memory stays constant.
    """
    kept: list[Frame] = []
    stride = 1
    with picture(path, *inputs, size_inches=(8, 3.6)) as figure:
        for index, frame in enumerate(frames):
            if index % stride == 0:
                kept.append(frame)
            if len(kept) == _MOST_FRAMES:
                kept, stride = kept[::2], 2 * stride
            yield frame

        time_s, angle_deg, speech, confidence = np.array(kept, float).reshape(-1, 4).T
        above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        if truth_deg is not None:
            above.plot(time_s, truth_deg[::stride], color="0.8", linewidth=6, label="true")
        above.plot(time_s, np.where(speech, angle_deg, np.nan), ".C0", markersize=3, label="tracked")
        above.plot(time_s, angle_deg, ":C0", linewidth=1, label="held")
        above.set(ylabel="Angle, degrees", ylim=(-5, 185), yticks=range(0, 181, 30))
        above.grid(alpha=0.3)
        below.fill_between(time_s, speech, step="pre", color="C2", alpha=0.25, linewidth=0, label="speech")
        below.plot(time_s, confidence, color="C1", label="confidence")
        below.set(xlabel="Time, s", ylim=(0, 1.05))
        figure.legend(loc="outside upper center", ncols=5, frameon=False)
