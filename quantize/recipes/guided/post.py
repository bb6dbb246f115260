"""Float form of `guided_post.c`, with its gradients written out."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BANDS, PH_GUIDED_BINS, PH_GUIDED_FRAME_HOPS
from quantize.recipes.guided.bands import BAND_OF_BIN, band_dots, band_powers, for_each_stream, times
from quantize.recipes.guided.recurrence import float_kernel

_AGES = torch.arange(PH_GUIDED_FRAME_HOPS)[:, None] / 2


@float_kernel
def _spread(values: np.ndarray, out: np.ndarray) -> None:
    for k in range(PH_GUIDED_BINS):
        out[k] = values[BAND_OF_BIN[k]]


@float_kernel
def _add_product(gains: np.ndarray, signal: np.ndarray, out: np.ndarray) -> None:
    gain = np.empty_like(out[0])
    for hop in range(len(out)):
        if hop % PH_GUIDED_FRAME_HOPS == 0:
            _spread(gains[hop // PH_GUIDED_FRAME_HOPS], gain)
        x, y = signal[hop], out[hop]
        for k in range(PH_GUIDED_BINS):
            y[k] += gain[k] * x[k]


@float_kernel
def _add_product_backward(d_gains: np.ndarray, signal: np.ndarray, d_out: np.ndarray) -> None:
    d_gain = np.zeros_like(d_out[0])
    for hop in range(len(d_out)):
        x, y = signal[hop], d_out[hop]
        for k in range(PH_GUIDED_BINS):
            d_gain[k] += y[k] * x[k].conjugate()
        if (hop + 1) % PH_GUIDED_FRAME_HOPS == 0:
            for k in range(PH_GUIDED_BINS):
                d_gains[hop // PH_GUIDED_FRAME_HOPS, BAND_OF_BIN[k]] += d_gain[k]
                d_gain[k] = 0


class _Mix(torch.autograd.Function):
    """`gains` is `(3, streams, frames, bands)`. Of the signals, only the first has a gradient."""

    @staticmethod
    def forward(ctx: Any, gains: Tensor, *signals: Tensor) -> Tensor:
        out = torch.zeros_like(signals[0])
        for gain, signal in zip(gains, signals, strict=True):
            for_each_stream(_add_product, gain, signal, out)
        ctx.save_for_backward(gains, *signals)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        gains, *signals = ctx.saved_tensors
        d_out, d_gains, d_filtered = (
            gradients[0].contiguous(),
            torch.zeros_like(gains),
            torch.zeros_like(signals[0]),
        )
        for d_gain, signal in zip(d_gains, signals, strict=True):
            for_each_stream(_add_product_backward, d_gain, signal, d_out)
        for_each_stream(_add_product, gains[0].conj_physical(), d_out, d_filtered)
        return d_gains, d_filtered, None, None


@float_kernel
def _blend(a: np.ndarray, a_gains: np.ndarray, b: np.ndarray, b_gains: np.ndarray, out: np.ndarray) -> None:
    a_gain, b_gain = np.empty(PH_GUIDED_BINS, np.float32), np.empty(PH_GUIDED_BINS, np.float32)
    for hop in range(len(out)):
        _spread(a_gains[hop], a_gain)
        _spread(b_gains[hop], b_gain)
        x, y, z = a[hop], b[hop], out[hop]
        for k in range(PH_GUIDED_BINS):
            z[k] = times(x[k], a_gain[k]) + times(y[k], b_gain[k])


class _MaskAndLimit(torch.autograd.Function):
    """mask * mix, plus as much of `first` as brings the part of it that remains up to `floor`."""

    @staticmethod
    def forward(ctx: Any, mix: Tensor, mask: Tensor, first: Tensor, power: Tensor, floor: float) -> Tensor:
        along, out = band_dots(mix, first) / power, torch.empty_like(mix)
        lacking = (floor - along * mask).relu()
        for_each_stream(_blend, mix, mask, first, lacking, out)
        ctx.save_for_backward(mix, mask, first, power, along, lacking)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        mix, mask, first, power, along, lacking = ctx.saved_tensors
        d_out, d_mix = gradients[0].contiguous(), torch.empty_like(mix)
        d_lacking = band_dots(d_out, first) * lacking.sign()
        for_each_stream(_blend, d_out, mask, first, -d_lacking * mask / power, d_mix)
        return d_mix, band_dots(d_out, mix) - d_lacking * along, None, None, None


def post_filter(
    signals: tuple[Tensor, Tensor, Tensor], logit: Tensor, gains: Tensor, slopes: Tensor, floor: float
) -> Tensor:
    """`signals` is `filtered`, `first` and `blocked`, each `(streams, hops, bins)`.

    The decisions are `(streams, frames, bands)`, with three complex `gains` and three `slopes` in front.
    """
    mix, power = _Mix.apply(gains, *signals), band_powers(signals[1])
    levels = torch.stack([band_powers(mix), power]).log2_().unflatten(2, (-1, PH_GUIDED_FRAME_HOPS))
    rises = (levels - levels[:, :, :, :1]).clamp_(-c.PH_GUIDED_MAX_RISE, c.PH_GUIDED_MAX_RISE)
    logit = logit[:, :, None]
    for slope, change in zip(slopes[:, :, :, None], (*rises, _AGES), strict=True):
        logit = logit.addcmul(slope, change)
    return _MaskAndLimit.apply(
        mix, logit.sigmoid().view(len(mix), -1, PH_GUIDED_BANDS), signals[1], power, floor
    )
