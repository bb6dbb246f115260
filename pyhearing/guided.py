"""The guided method's model."""

from pathlib import Path

import numpy as np

from pyhearing import constants as c
from pyhearing.errors import InputError
from pyhearing.model import Model, load_model, shipped_model


def _gru(inputs: int, units: int) -> list[tuple[int, int]]:
    return [(inputs, 3 * units), (units, 3 * units)]


def guided_model(path: str | Path | None = None) -> Model:
    """The model in `path`, or the shipped one, which serves every spacing."""
    model = shipped_model("guided") if path is None else load_model(path, "guided")
    groups, bands, summary = c.PH_GUIDED_GROUPS, c.PH_GUIDED_GROUP_BANDS, c.PH_GUIDED_SUMMARY
    shapes = [
        *[(bands * c.PH_GUIDED_FEATURES, summary)] * groups,
        *_gru(groups * summary, c.PH_GUIDED_WHOLE_UNITS),
        *[(c.PH_GUIDED_WHOLE_UNITS + summary, bands * c.PH_GUIDED_CONTEXT)] * groups,
        *_gru(c.PH_GUIDED_BAND_INPUTS, c.PH_GUIDED_BAND_UNITS),
        (c.PH_GUIDED_BAND_UNITS, c.PH_GUIDED_DECISIONS),
    ]
    model.require(shapes, constants=c.PH_GUIDED_BANDS + 1)
    edges, widths = model.constants, np.diff(model.constants.astype(np.int64))
    if (
        (edges[0], edges[-1]) != (0, c.PH_GUIDED_BINS)
        or widths.min() < 1
        or widths.max() > c.PH_GUIDED_WIDEST_BAND
    ):
        raise InputError("the guided model does not fit: its band edges do not divide the spectrum")
    return model
