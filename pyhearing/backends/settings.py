"""What both enhancer backends are given and report, in the core's units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyhearing.model import Model


@dataclass
class EnhancerSettings:
    method: str
    model: Model | None
    tracker: str
    tracker_model: Model | None
    fitting: np.ndarray | None  # A `ph_fitting`.
    spacing_um: int
    look_cdeg: int
    attenuation_cdb: int


class CoreStatus(NamedTuple):
    hops: int
    adapted_hops: int
    angle_cdeg: int
    speech: int
    confidence_q15: int
    bypassed: int
    inverted: int
