"""The guided method's bands, and sums over them. Spectra are complex64 with bins last."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pyhearing.constants import PH_GUIDED_BANDS, PH_GUIDED_BINS
from quantize.recipes.guided.recurrence import float_kernel

# One bin each up to 1 kHz, where the harmonics and most of the energy are; then ever wider.
EDGES = [0] + [
    band + 1 + (PH_GUIDED_BINS - PH_GUIDED_BANDS - 1) * band**6 // PH_GUIDED_BANDS**6
    for band in range(1, PH_GUIDED_BANDS + 1)
]
BAND_OF_BIN = np.repeat(np.arange(PH_GUIDED_BANDS, dtype=np.uint8), np.diff(EDGES))
_MEMBERS = torch.nn.functional.one_hot(torch.tensor(BAND_OF_BIN).long()).float()
_COMPLEX_MEMBERS = torch.kron(_MEMBERS, torch.eye(2))
_ENDS = np.array(EDGES[1:], np.uint64)
TINY = 1e-12


def for_each_stream(kernel: Callable[..., Any], *tensors: Tensor) -> None:
    """Call `kernel` with the tensors' rows, as arrays that it may write to."""
    for rows in zip(*(tensor.detach().numpy() for tensor in tensors), strict=True):
        kernel(*rows)


@float_kernel
def dot(a: Any, b: Any) -> Any:
    """Re(a * conj(b))."""
    return a.real * b.real + a.imag * b.imag


@float_kernel
def times(a: Any, real: Any) -> Any:
    return complex(a.real * real, a.imag * real)


@float_kernel
def _band_dots(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    products = np.empty(PH_GUIDED_BINS, np.float32)
    for row in range(len(a)):
        x, y = a[row], b[row]
        for k in range(PH_GUIDED_BINS):
            products[k] = dot(x[k], y[k])
        start = np.uint64(0)
        for band in range(PH_GUIDED_BANDS):
            total = np.float32(0)
            while start < _ENDS[band]:
                total += products[start]
                start += np.uint64(1)
            out[row, band] = total


def band_dots(a: Tensor, b: Tensor) -> Tensor:
    """Each band's sum of Re(a * conj(b)), with no gradient."""
    out = torch.empty(*a.shape[:-1], PH_GUIDED_BANDS)
    _band_dots(*(one.detach().flatten(0, -2).contiguous().numpy() for one in (a, b, out)))
    return out


def band_powers(x: Tensor) -> Tensor:
    return band_dots(x, x) + TINY


def band_products(a: Tensor, b: Tensor) -> Tensor:
    """Each band's sum of a * conj(b), as `(..., bands, 2)`."""
    return (torch.view_as_real(a * b.conj()).flatten(-2) @ _COMPLEX_MEMBERS).unflatten(-1, (-1, 2))


def to_bins(values: Tensor) -> Tensor:
    """Each band's value in all its bins."""
    return values @ _MEMBERS.T


def band_sums(values: Tensor) -> Tensor:
    return values @ _MEMBERS
