"""A picture of a direction map and its talkers."""

from typing import TYPE_CHECKING

import numpy as np

from pyhearing import sphere
from pyhearing.locating import kde
from pyhearing.locating.survey import Survey

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIZE_INCHES = (8, 4)
SIZE_WITH_TIME_INCHES = (8, 6.5)
_BANDWIDTH_DEG = 6
_AZIMUTH_LABEL = "Azimuth, degrees (left is positive)"


def draw_survey(figure: "Figure", survey: Survey, truth: np.ndarray | None = None) -> None:
    """The map as the sensor sees it, above the azimuths over time if there are intervals."""
    sky = figure.add_subplot(1 + bool(survey.intervals), 1, 1)
    azimuths, elevations = np.meshgrid(np.arange(-180, 181, 3), np.arange(-90, 91, 3))
    heights = np.zeros(azimuths.size)
    if len(survey.weights):
        grid = sphere.to_vectors(azimuths, elevations).reshape(-1, 3)
        heights = kde.density(grid, survey.directions, survey.weights, _BANDWIDTH_DEG)
    image = sky.pcolormesh(
        azimuths,
        elevations,
        heights.reshape(azimuths.shape),
        cmap="Blues",
        vmin=0,
        vmax=heights.max(initial=10),
    )
    image.set_rasterized(True)
    figure.colorbar(image, label="Density over uniform")
    if truth is not None:
        sky.plot(*sphere.to_angles(truth), "o", color="C2", fillstyle="none", markersize=13)
    for talker in survey.talkers:
        sky.plot(talker.azimuth, talker.elevation, "+C3", markersize=10)
        sky.annotate(f"{talker.weight:.0%}", talker[:2], (8, 10), textcoords="offset points", color="C3")
    sky.set(xlabel=_AZIMUTH_LABEL, xlim=(180, -180), xticks=range(-180, 181, 45))
    sky.set(ylabel="Elevation, degrees", ylim=(-90, 90), yticks=range(-90, 91, 30))
    sky.set_title(f"Talkers: {len(survey.talkers)}")
    if survey.intervals:
        over_time = figure.add_subplot(2, 1, 2)
        rows = [(talker.azimuth, one.start, one.end) for one in survey.intervals for talker in one.talkers]
        over_time.hlines(*np.reshape(rows, (-1, 3)).T, linewidth=4, capstyle="projecting")
        over_time.set(
            xlabel="Time, s", ylabel="Azimuth, degrees", ylim=(-185, 185), yticks=range(-180, 181, 90)
        )
        over_time.update_datalim([(0, 0), (survey.intervals[-1].end, 0)])
        over_time.grid(alpha=0.3)
