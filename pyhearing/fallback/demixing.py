"""Twin of `demixing.c`. Complex numbers are (re, im) tuples, and a row is two of them in one tuple."""

from typing import Any

import numpy as np

from pyhearing.constants import (
    PH_DEMIXING_FILTER_BITS,
    PH_DEMIXING_FORGET_SHIFT,
    PH_DEMIXING_GAIN_BITS,
    PH_DEMIXING_LOAD_SHIFT,
    PH_DEMIXING_ROW_BITS,
    PH_DEMIXING_STEP_SHIFT,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import INT32_MAX, bit_length, scale64
from pyhearing.fallback.literals import int64

Parts = tuple[int, ...]
DEMIXING = np.dtype(
    [("covariance", np.int64, 8), ("rows", np.int32, 8), ("filter", np.int32, 4), ("steering", np.int32, 2)]
)


@kernel
def _bits_of(values: Parts) -> int:
    every = 0
    for value in values:
        every |= value ^ (value >> 63)
    return bit_length(every)


@kernel
def _rescale(values: Parts, shift: int) -> Parts:
    a, b, c, d = values
    shift = min(shift, 31)
    return scale64(a, shift), scale64(b, shift), scale64(c, shift), scale64(d, shift)


@kernel
def product(a: Parts, b: Parts) -> Parts:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@kernel
def _inner(a: Parts, b: Parts) -> Parts:
    return a[0] * b[0] + a[1] * b[1], a[1] * b[0] - a[0] * b[1]


@kernel
def _row(bin: Any, source: int) -> Parts:
    at: Any = 4 * source
    return bin.rows[at] + 0, bin.rows[at + 1] + 0, bin.rows[at + 2] + 0, bin.rows[at + 3] + 0


@kernel
def steering_of(bin: Any) -> Parts:
    return bin.steering[0] + 0, bin.steering[1] + 0


@kernel
def point(bin: Any) -> None:
    re, im = bin.steering[0] >> 3, bin.steering[1] >> 3
    beam, null = (1 << 27, 0, re, -im), (1 << 27, 0, -re, im)
    for i in range(4):
        bin.rows[i], bin.rows[4 + i] = beam[i], null[i]
        bin.filter[i] = beam[i] >> (28 - PH_DEMIXING_FILTER_BITS)


@kernel
def _step_row(bin: Any, source: int, covariance: Parts) -> None:
    row, other = _row(bin, source), _row(bin, 1 - source)
    v = _rescale(covariance, 28 - bit_length(covariance[0] + covariance[1]))
    load = ((v[0] + v[1]) >> PH_DEMIXING_LOAD_SHIFT) + 4
    lower, upper = _inner(other[2:], v[2:]), product(other[:2], v[2:])
    u0 = (other[0] * (v[0] + load) + lower[0]) >> 28, (other[1] * (v[0] + load) + lower[1]) >> 28
    u1 = (other[2] * (v[1] + load) + upper[0]) >> 28, (other[3] * (v[1] + load) + upper[1]) >> 28
    first, second = _inner(row[:2], u0), _inner(row[2:], u1)
    terms = (
        (first[0] + second[0]) >> PH_DEMIXING_STEP_SHIFT,
        (first[1] + second[1]) >> PH_DEMIXING_STEP_SHIFT,
        _inner(other[:2], u0)[0] + _inner(other[2:], u1)[0],
        0,
    )
    step = _rescale(terms, 30 - _bits_of(terms))
    away = product(step[:2], other[:2]) + product(step[:2], other[2:])
    keep = step[2]
    moved = keep * row[0] - away[0], keep * row[1] - away[1], keep * row[2] - away[2], keep * row[3] - away[3]
    for i, part in enumerate(_rescale(moved, PH_DEMIXING_ROW_BITS - _bits_of(moved))):
        bin.rows[4 * source + i] = part


@kernel
def _project_back(bin: Any) -> bool:
    talker, rest = _row(bin, int64(0)), _row(bin, int64(1))
    taps = product(talker[:2], rest[2:]) + product(talker[2:], rest[2:])
    crossed = product(talker[2:], rest[:2])
    determinant = taps[0] - crossed[0], taps[1] - crossed[1], 0, 0
    bits = _bits_of(determinant)
    if bits < 26 or _bits_of(taps) > bits + PH_DEMIXING_GAIN_BITS:
        return False
    over, under = _rescale(taps, 26 - bits), _rescale(determinant, 26 - bits)[:2]
    inverse = INT32_MAX // (_inner(under, under)[0] >> 36)
    for i, part in enumerate(_inner(over[:2], under) + _inner(over[2:], under)):
        bin.filter[i] = (part >> 26) * inverse >> 16
    return True


@kernel
def _keeps_order(bin: Any) -> bool:
    steered = bin.filter[2] * bin.steering[0] - bin.filter[3] * bin.steering[1]
    return bin.filter[0] + (steered >> 30) >= 1 << (PH_DEMIXING_FILTER_BITS - 1)


@kernel
def adapt(bin: Any, x: Parts, weights: Parts) -> None:
    outer = (_inner(x[:2], x[:2])[0], _inner(x[2:], x[2:])[0]) + _inner(x[:2], x[2:])  # noqa: RUF005
    v = bin.covariance
    for source in range(2):
        at = 4 * source
        for i in range(4):
            v[at + i] += ((outer[i] >> 30) * weights[source] - v[at + i]) >> PH_DEMIXING_FORGET_SHIFT
        if v[at] + v[at + 1] >= 1 << PH_DEMIXING_ROW_BITS:
            _step_row(bin, source, (v[at], v[at + 1], v[at + 2], v[at + 3]))
    if not _project_back(bin) or not _keeps_order(bin):
        point(bin)
