"""What locating finds."""

from typing import NamedTuple

import numpy as np


class Talker(NamedTuple):
    azimuth: float  # degrees anticlockwise from the front, -180 to 180
    elevation: float  # degrees up from the horizon
    weight: float  # this talker's share among those found


class Interval(NamedTuple):
    start: float  # seconds
    end: float
    talkers: list[Talker]


class Survey(NamedTuple):
    talkers: list[Talker]  # of the whole recording
    intervals: list[Interval]
    directions: np.ndarray  # the direction map: (cells, 3) unit vectors,
    weights: np.ndarray  # and the weight of each
