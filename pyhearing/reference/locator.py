"""From the default locator's network to votes for directions. The network's own reference is in torch."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pyhearing import constants as c
from pyhearing import sphere
from pyhearing.reference import tone
from pyhearing.reference.intensity import Cues


class Votes(NamedTuple):
    directions: np.ndarray  # (frames, bands, 3)
    weights: np.ndarray  # (frames, bands)
    evidence: float
    log_gains: np.ndarray  # of the three dipoles


def vote(cues: Cues, outputs: np.ndarray) -> Votes:
    """`outputs` is `(frames, bands, 18)`."""
    terms = outputs[..., : c.PH_INTENSITY_VECTORS, None] * cues.vectors
    directions = terms[:, :, : c.PH_INTENSITY_CANDIDATES].sum(2)
    directions[..., 2] += outputs[..., c.PH_LOCATOR_LIFT] / 4
    is_tone, is_void = tone.find(cues.levels)
    most = np.where(is_tone, c.PH_TONE_MAX_WEIGHT_Q15 / 2**15, 1)
    evidence = np.minimum(expit(outputs[..., c.PH_LOCATOR_WEIGHT]), most) ** 2 + 2.0**-16
    over_noise = np.maximum(evidence.sum(1) - c.PH_DIRECTION_MAP_NOISE_EVIDENCE_Q16 / 2**16, 0)
    gain_weight = expit(outputs[..., c.PH_LOCATOR_GAIN_WEIGHT]).sum() + c.PH_MIXTURE_GAIN_PRIOR
    log_gains = terms[:, :, c.PH_INTENSITY_CANDIDATES :].sum((0, 1, 2)) / gain_weight
    weights = evidence * 2 ** (cues.levels * c.PH_LOCATOR_LOUDNESS_Q8 / 256)
    return Votes(sphere.unit(directions), weights, over_noise[~is_void].sum(), log_gains - log_gains.mean())
