"""Float form of `guided_wiener.c`, with its gradients written out: torch's own take five times as long.

A gradient of a complex value is, as in torch, d/d(real) + i * d/d(imaginary).
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BINS, PH_GUIDED_FRAME_HOPS, PH_GUIDED_STAGE_HOPS, PH_GUIDED_TAPS
from quantize.recipes.guided.bands import TINY, band_sums, dot, for_each_stream, times, to_bins
from quantize.recipes.guided.recurrence import float_kernel

PAST_HOPS = c.PH_GUIDED_HISTORY_HOPS - 1
_TARGET = PH_GUIDED_TAPS
# How many bins have each tap, and the target.
_WIDTHS = np.array([PH_GUIDED_BINS] * 2 + [c.PH_GUIDED_PANEL_BINS] * (PH_GUIDED_TAPS - 2) + [PH_GUIDED_BINS])
_RELATIVE_LOAD = np.float32(2.0**-c.PH_GUIDED_RELATIVE_LOAD_BITS)
_LEAST_LOAD = np.float32(2.0**-c.PH_GUIDED_LEAST_LOAD_BITS)
_MOST_KEPT = 1 - 2.0**-c.PH_GUIDED_FORGET_BITS


@float_kernel
def _tap(pair: np.ndarray, hop: int, tap: int) -> np.ndarray:
    return pair[tap % 2, PAST_HOPS + hop - tap // 2 * PH_GUIDED_STAGE_HOPS]


@float_kernel
def _filter(weights: np.ndarray, pair: np.ndarray, out: np.ndarray) -> None:
    for hop in range(len(out)):
        for tap in range(PH_GUIDED_TAPS):
            y, w, x = out[hop], weights[tap], _tap(pair, hop, tap)
            for k in range(_WIDTHS[tap]):
                y[k] += w[k] * x[k]


@float_kernel
def _filter_backward(d_weights: np.ndarray, pair: np.ndarray, d_out: np.ndarray) -> None:
    for hop in range(len(d_out)):
        for tap in range(PH_GUIDED_TAPS):
            y, w, x = d_out[hop], d_weights[tap], _tap(pair, hop, tap)
            for k in range(_WIDTHS[tap]):
                w[k] += y[k] * x[k].conjugate()


class _Filter(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, pair: Tensor) -> Tensor:
        out = torch.zeros_like(pair[:, 0, PAST_HOPS:])
        for_each_stream(_filter, weights, pair, out)
        ctx.save_for_backward(weights, pair)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        weights, pair = ctx.saved_tensors
        d_weights = torch.zeros_like(weights)
        for_each_stream(_filter_backward, d_weights, pair, gradients[0].contiguous())
        return d_weights, None


@float_kernel
def _add_energies(pair: np.ndarray, energies: np.ndarray) -> None:
    for frame in range(len(energies)):
        for tap in range(PH_GUIDED_TAPS):
            total, x = energies[frame], _tap(pair, frame * PH_GUIDED_FRAME_HOPS, tap)
            for k in range(_WIDTHS[tap]):
                total[k] += dot(x[k], x[k])


@float_kernel
def _sample(pair: np.ndarray, targets: np.ndarray, frame: int, row: int) -> np.ndarray:
    return targets[frame] if row == _TARGET else _tap(pair, frame * PH_GUIDED_FRAME_HOPS, row)


@float_kernel
def _add_products(sums: np.ndarray, pair: np.ndarray, targets: np.ndarray, trust: np.ndarray) -> None:
    weighted = np.empty_like(targets[0])
    for frame in range(len(targets)):
        for i in range(_TARGET + 1):
            x, share = _sample(pair, targets, frame, i), trust[frame]
            for k in range(_WIDTHS[i]):
                weighted[k] = times(x[k].conjugate(), share[k])
            for j in range(min(i + 1, _TARGET)):
                total, x = sums[i, j], _tap(pair, frame * PH_GUIDED_FRAME_HOPS, j)
                for k in range(min(_WIDTHS[i], _WIDTHS[j])):
                    total[k] += weighted[k] * x[k]


@float_kernel
def _add_products_backward(
    d_sums: np.ndarray,
    pair: np.ndarray,
    targets: np.ndarray,
    trust: np.ndarray,
    d_targets: np.ndarray,
    d_trust: np.ndarray,
) -> None:
    for frame in range(len(targets)):
        through, d_share, share = d_targets[frame], d_trust[frame], trust[frame]
        for i in range(_TARGET + 1):
            for k in range(_WIDTHS[i]):
                through[k] = 0
            for j in range(min(i + 1, _TARGET)):
                d_total, x = d_sums[i, j], _tap(pair, frame * PH_GUIDED_FRAME_HOPS, j)
                for k in range(min(_WIDTHS[i], _WIDTHS[j])):
                    through[k] += d_total[k].conjugate() * x[k]
            x = _sample(pair, targets, frame, i)
            for k in range(_WIDTHS[i]):
                d_share[k] += dot(through[k], x[k])
        for k in range(len(share)):
            through[k] = times(through[k], share[k])


@float_kernel
def _factorise(sums: np.ndarray, factor: np.ndarray) -> None:
    """Cholesky's method on the loaded sums. The diagonal holds reciprocals."""
    for i in range(PH_GUIDED_TAPS):
        for j in range(i + 1):
            entry, total, pivot = factor[i, j], sums[i, j], factor[j, j]
            for k in range(_WIDTHS[i]):
                entry[k] = total[k]
            for before in range(j):
                a, b = factor[i, before], factor[j, before]
                for k in range(_WIDTHS[i]):
                    entry[k] -= a[k] * b[k].conjugate()
            if j < i:
                for k in range(_WIDTHS[i]):
                    entry[k] = times(entry[k], pivot[k].real)
            else:
                for k in range(_WIDTHS[i]):
                    entry[k] = np.float32(1) / np.sqrt(
                        entry[k].real + total[k].real * _RELATIVE_LOAD + _LEAST_LOAD
                    )


@float_kernel
def _substitute(factor: np.ndarray, v: np.ndarray) -> None:
    for i in range(PH_GUIDED_TAPS):
        x, pivot = v[i], factor[i, i]
        for j in range(i):
            entry, known = factor[i, j], v[j]
            for k in range(_WIDTHS[i]):
                x[k] -= entry[k] * known[k]
        for k in range(_WIDTHS[i]):
            x[k] = times(x[k], pivot[k].real)
    for i in range(PH_GUIDED_TAPS - 1, -1, -1):
        known, pivot = v[i], factor[i, i]
        for k in range(_WIDTHS[i]):
            known[k] = times(known[k], pivot[k].real)
        for j in range(i):
            entry, x = factor[i, j], v[j]
            for k in range(_WIDTHS[i]):
                x[k] -= entry[k].conjugate() * known[k]


@float_kernel
def _solve(sums: np.ndarray, factor: np.ndarray, weights: np.ndarray) -> None:
    _factorise(sums, factor)
    for i in range(PH_GUIDED_TAPS):
        for k in range(_WIDTHS[i]):
            weights[i, k] = sums[_TARGET, i, k].conjugate()
    for k in range(PH_GUIDED_BINS):
        weights[0, k] += sums[0, 0, k].real * _RELATIVE_LOAD + _LEAST_LOAD
    _substitute(factor, weights)


@float_kernel
def _solve_backward(d_sums: np.ndarray, factor: np.ndarray, w: np.ndarray, v: np.ndarray) -> None:
    """`v` comes in as the gradient of the weights `w`."""
    _substitute(factor, v)
    for i in range(PH_GUIDED_TAPS):
        v_i, w_i = v[i], w[i]
        for j in range(i):
            entry, v_j, w_j = d_sums[i, j], v[j], w[j]
            for k in range(_WIDTHS[i]):
                entry[k] -= v_i[k] * w_j[k].conjugate() + w_i[k] * v_j[k].conjugate()
        for k in range(_WIDTHS[i]):
            d_sums[i, i, k] -= dot(v_i[k], w_i[k]) * (np.float32(1) + _RELATIVE_LOAD)
            d_sums[_TARGET, i, k] += v_i[k].conjugate()
    for k in range(PH_GUIDED_BINS):
        d_sums[0, 0, k] += v[0, k].real * _RELATIVE_LOAD


@float_kernel
def _keep(sums: np.ndarray, keep: np.ndarray, kept: np.ndarray) -> None:
    for i in range(_TARGET + 1):
        for j in range(min(i + 1, _TARGET)):
            x, y = sums[i, j], kept[i, j]
            for k in range(min(_WIDTHS[i], _WIDTHS[j])):
                y[k] = times(x[k], keep[k])


@float_kernel
def _keep_backward(sums: np.ndarray, d_kept: np.ndarray, d_keep: np.ndarray) -> None:
    for i in range(_TARGET + 1):
        for j in range(min(i + 1, _TARGET)):
            x, y = sums[i, j], d_kept[i, j]
            for k in range(min(_WIDTHS[i], _WIDTHS[j])):
                d_keep[k] += dot(x[k], y[k])


class _Adapt(torch.autograd.Function):
    """Only the entries that exist are ever written or read."""

    @staticmethod
    def forward(
        ctx: Any, sums: Tensor, pair: Tensor, targets: Tensor, trust: Tensor, keep: Tensor
    ) -> tuple[Tensor, Tensor]:
        sums = sums.clone()
        factor, kept, weights = torch.empty_like(sums), torch.zeros_like(sums), torch.zeros_like(sums[:, 0])
        for_each_stream(_add_products, sums, pair, targets, trust)
        for_each_stream(_solve, sums, factor, weights)
        for_each_stream(_keep, sums, keep, kept)
        ctx.save_for_backward(sums, pair, targets, trust, keep, factor, weights)
        return kept, weights

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        sums, pair, targets, trust, keep, factor, weights = ctx.saved_tensors
        d_kept, d_weights = gradients
        d_sums, d_targets, d_trust, d_keep = (torch.zeros_like(one) for one in (sums, targets, trust, keep))
        for_each_stream(_keep_backward, sums, d_kept, d_keep)
        for_each_stream(_keep, d_kept, keep, d_sums)
        for_each_stream(_solve_backward, d_sums, factor, weights, d_weights.clone())
        for_each_stream(_add_products_backward, d_sums, pair, targets, trust, d_targets, d_trust)
        return d_sums, None, d_targets, d_trust, d_keep


class Wiener:
    """`pair` is `first` and `difference` over PAST_HOPS and a block: `(streams, 2, hops, bins)`."""

    def __init__(self, streams: int) -> None:
        self._sums = torch.zeros(streams, _TARGET + 1, PH_GUIDED_TAPS, PH_GUIDED_BINS, dtype=torch.cfloat)
        self._weights = torch.zeros_like(self._sums[:, 0])
        self._weights[:, 0] = 1

    def filter(self, pair: Tensor) -> Tensor:
        return _Filter.apply(self._weights, pair)

    def adapt(self, pair: Tensor, targets: Tensor, trust: Tensor, keep: Tensor) -> None:
        """`targets` has each frame's bins, `trust` each frame's bands, and `keep` the bands."""
        energies = torch.zeros(targets.shape)
        for_each_stream(_add_energies, pair, energies)
        weighting = to_bins(trust**2 / (band_sums(energies) + TINY))
        self._sums, self._weights = _Adapt.apply(
            self._sums, pair, targets, weighting, to_bins(keep * _MOST_KEPT)
        )
