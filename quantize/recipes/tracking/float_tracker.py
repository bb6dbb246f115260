"""The shipped steered tracker in float from end to end, to measure what fixed point costs."""

import functools

import numpy as np
import torch

from pyhearing.reference.belief import free_air_phases
from pyhearing.reference.focus import SURE, focus
from quantize import weights
from quantize.recipes.tracking.steered import SteeredNetwork, network_inputs


@functools.cache
def _network() -> SteeredNetwork:
    network = SteeredNetwork()
    weights.load_float(network, weights.CHECKOUT / weights.TRAINED_DIR / "steered.safetensors")
    return network


@torch.no_grad()
def float_track(audio: np.ndarray, spacing_m: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each hop of `audio` (samples, 2): the angle (NaN: none), the speech flag and the confidence."""
    (chances,), (odds,) = _network()(
        *network_inputs([audio], free_air_phases(spacing_m)[None], rounded=False)
    )
    angles_deg, confidences = focus(chances.numpy(), odds.sigmoid().numpy())
    return angles_deg, odds.sigmoid().numpy() >= SURE, confidences
