"""What training asks for: little error in the waveform, the target's envelopes, and the attenuation limit."""

import numpy as np
import torch
from torch import Tensor

from pyhearing.constants import PH_DEFAULT_ATTENUATION_CDB, PH_RATE_HZ

# Error beyond these ratios hardly matters: to the target, or to unit power where nobody speaks.
_ENOUGH_DB, _ENOUGH_ALONE_DB = 24, 15
_SIZE, _SEGMENT_FRAMES, _SEGMENT_STEP = 512, 24, 8
_WINDOW = torch.hann_window(_SIZE)
_THIRD_OCTAVE_EDGES = np.ceil(150 * 2 ** ((np.arange(16) - 0.5) / 3) * _SIZE / PH_RATE_HZ).astype(int)
_BINS = np.arange(_THIRD_OCTAVE_EDGES[-1]).repeat(2)[:, None]
_THIRD_OCTAVES = torch.tensor((_THIRD_OCTAVE_EDGES[:-1] <= _BINS) & (_THIRD_OCTAVE_EDGES[1:] > _BINS)).float()
_SPEAKING = 0.05
_LIMIT_DB = PH_DEFAULT_ATTENUATION_CDB / 100
_ALARM_MARGIN_DB = 1.5


def error_db(output: Tensor, target: Tensor) -> Tensor:
    """Both `(streams, samples)`; a talker has about unit power."""
    power = target.square().mean(1)
    enough = torch.where(power > 0, power * 10 ** (-_ENOUGH_DB / 10), 10 ** (-_ENOUGH_ALONE_DB / 10))
    return 10 * torch.log10((output - target).square().mean(1) + enough).mean()


def envelopes(x: Tensor) -> Tensor:
    """In third octaves, over 0.4 s: `(streams, segments, bands, frames)`."""
    halves = x[:, : x.shape[1] // _SIZE * _SIZE].unflatten(1, (-1, _SIZE // 2))
    spectra = torch.fft.rfft(torch.cat([halves[:, :-1], halves[:, 1:]], -1) * _WINDOW)
    parts = torch.view_as_real(spectra).flatten(-2)[..., : len(_BINS)]
    return ((parts * parts) @ _THIRD_OCTAVES + 1e-6).sqrt().unfold(1, _SEGMENT_FRAMES, _SEGMENT_STEP)


def _standardised(x: Tensor) -> Tensor:
    for axis in (3, 2):
        x = x - x.mean(axis, keepdim=True)
        x = x * (x.square().sum(axis, keepdim=True) + 1e-6).rsqrt()
    return x


def envelope_correlation(output: Tensor, target: Tensor) -> Tensor:
    """A smooth likeness of ESTOI (Jensen and Taal, 2016), from `envelopes`."""
    speaking = (target.mean((2, 3)) > _SPEAKING).float()
    likeness = (_standardised(target) * _standardised(output)).sum(2).mean(-1)
    return ((likeness * speaking).sum(1) / (speaking.sum(1) + 1e-3)).mean()


def excess_attenuation_db(output: Tensor, heard: Tensor) -> Tensor:
    """From `envelopes`. The post-filter keeps the limit over a whole window, but only its end is heard.

    Without this, the network learns to meet the limit in the part that is not.
    """
    lost_db = 10 * torch.log10(heard.square().sum(-1) / output.square().sum(-1))
    return (lost_db - _LIMIT_DB).relu().mean()


def alarm_shortfall(output: Tensor, target: Tensor, alarm: Tensor) -> Tensor:
    """How much of the alarm is missing from the output, as a share of what the limit leaves of it.

    The post-filter cannot tell an alarm from a talker in the same band, so the network must keep this limit.
    """
    energy = alarm.square().sum(1)
    kept = ((output - target) * alarm).sum(1) / energy.clamp(min=1e-6)
    return ((1 - kept * 10 ** ((_LIMIT_DB - _ALARM_MARGIN_DB) / 20)).relu() * (energy > 0)).mean()
