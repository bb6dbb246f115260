"""Twin of `guided_wiener.c`. Here every bin has room for all taps, and the target comes after its last."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BINS, PH_GUIDED_HISTORY_HOPS, PH_GUIDED_TAPS
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, clamp, rsqrt_q28, scale64
from pyhearing.fallback.guided_types import (
    DIFFERENCE,
    FILTERED,
    FIRST,
    band_shift,
    level_q16,
    mul_im,
    mul_re,
    size_of,
    to_bin,
)
from pyhearing.fallback.layers import sigmoid

_SAMPLE_LIMIT = 1 << c.PH_GUIDED_SAMPLE_BITS
_LEAST_LOAD = 1 << (2 * c.PH_GUIDED_SAMPLE_BITS - c.PH_GUIDED_LEAST_LOAD_BITS)
_SOLVED_BITS = c.PH_GUIDED_SOLVED_BITS
_TRIANGLE = (PH_GUIDED_TAPS + 1, PH_GUIDED_TAPS, 2)
_WIENER = np.dtype(
    [
        ("newest", np.int64),
        ("history", np.int64, (PH_GUIDED_HISTORY_HOPS, PH_GUIDED_BINS, 2, 2)),
        ("weights", np.int64, (PH_GUIDED_BINS, PH_GUIDED_TAPS, 2)),
        ("frame", np.int64, (PH_GUIDED_BINS, PH_GUIDED_TAPS + 1, 2)),
        ("sums", np.int64, (PH_GUIDED_BINS, *_TRIANGLE)),
        ("keep_q15", np.int64, PH_GUIDED_BINS),
        ("factor", np.int64, _TRIANGLE),
    ]
)


def create() -> Any:
    wiener = np.zeros(1, _WIENER)[0]
    wiener["weights"][:, 0, 0] = 1 << c.PH_GUIDED_WEIGHT_BITS
    return wiener


@kernel
def _taps_of(k: int) -> int:
    return PH_GUIDED_TAPS if k < c.PH_GUIDED_PANEL_BINS else 2


@kernel
def _tap(wiener: Any, k: int, tap: int) -> tuple[int, int]:
    hop = wiener.newest - tap // 2 * c.PH_GUIDED_STAGE_HOPS  # Below zero, it counts from the end.
    return wiener.history[hop, k, tap % 2, 0], wiener.history[hop, k, tap % 2, 1]


@kernel
def run_filter(wiener: Any, signals: np.ndarray) -> None:
    wiener.newest = (wiener.newest + 1) % PH_GUIDED_HISTORY_HOPS
    for k in range(PH_GUIDED_BINS):
        for part in range(2):
            wiener.history[wiener.newest, k, 0, part] = signals[FIRST, part, k]
            wiener.history[wiener.newest, k, 1, part] = signals[DIFFERENCE, part, k]
        re = im = 0
        for tap in range(_taps_of(k)):
            a, b = _tap(wiener, k, tap)
            re += mul_re(wiener.weights[k, tap, 0], wiener.weights[k, tap, 1], a, b)
            im += mul_im(wiener.weights[k, tap, 0], wiener.weights[k, tap, 1], a, b)
        signals[FILTERED, 0, k], signals[FILTERED, 1, k] = to_bin(re), to_bin(im)


@kernel
def _sample_of(x: int, up: int, scale: int) -> int:
    return ((x << up) * scale + 2**31) >> 32


@kernel
def observe(wiener: Any, signals: np.ndarray, low: int, high: int, decisions: np.ndarray) -> None:
    """`decisions` are the band's, before their sigmoids."""
    now, before = 1 << c.PH_GUIDED_LEAST_ENERGY_BITS, 0
    for k in range(low, high):
        older = 0
        for tap in range(_taps_of(k)):
            re, im = _tap(wiener, k, tap)
            if tap < 2:
                now += re * re + im * im
            else:
                older += re * re + im * im
        before += older >> 4

    energy = (now >> 4) + before
    shift = band_shift(energy)
    size_q16 = (level_q16(energy >> shift) + ((shift + 4) << 16)) >> 1
    up = max(29 - (size_q16 >> 16), 0)
    trust = sigmoid(decisions[c.PH_GUIDED_TRUST])
    scale = size_of(((c.PH_GUIDED_SAMPLE_BITS + 32 - up) << 16) - size_q16) * trust >> 15
    from_first = sigmoid(decisions[c.PH_GUIDED_FROM_FIRST])
    from_filtered = sigmoid(decisions[c.PH_GUIDED_FROM_FILTERED])
    keep, largest = sigmoid(decisions[c.PH_GUIDED_KEEP]), (2**31 - 1) >> (up + 1)
    for k in range(low, high):
        for part in range(2):
            for tap in range(_taps_of(k)):
                wiener.frame[k, tap, part] = _sample_of(_tap(wiener, k, tap)[part], up, scale)
            half = (signals[FIRST, part, k] * from_first >> 16) + (
                signals[FILTERED, part, k] * from_filtered >> 16
            )
            target = _sample_of(clamp(half, -largest, largest), up + 1, scale)
            wiener.frame[k, _taps_of(k), part] = min(max(target, -_SAMPLE_LIMIT), _SAMPLE_LIMIT - 1)
        wiener.keep_q15[k] = keep - (keep >> c.PH_GUIDED_FORGET_BITS)


@kernel
def advance(wiener: Any) -> None:
    for k in range(PH_GUIDED_BINS):
        frame, sums, taps = wiener.frame[k], wiener.sums[k], _taps_of(k)
        for i in range(taps + 1):
            for j in range(min(i + 1, taps)):
                sums[i, j, 0] += frame[i, 0] * frame[j, 0] + frame[i, 1] * frame[j, 1]
                sums[i, j, 1] += frame[i, 0] * frame[j, 1] - frame[i, 1] * frame[j, 0]


@kernel
def _factorise(sums: np.ndarray, taps: int, keep_q15: int, factor: np.ndarray) -> None:
    pull = (sums[0, 0, 0] >> c.PH_GUIDED_RELATIVE_LOAD_BITS) + _LEAST_LOAD
    for i in range(taps + 1):
        for j in range(min(i + 1, taps)):
            re, im = sums[i, j, 0], sums[i, j, 1]
            sums[i, j, 0], sums[i, j, 1] = 2 * (re * keep_q15 >> 16), 2 * (im * keep_q15 >> 16)
            if j == i:
                re += (re >> c.PH_GUIDED_RELATIVE_LOAD_BITS) + _LEAST_LOAD
            elif j == 0 and i == taps:
                re += pull
            re, im = re << 30, im << 30
            for k in range(j):
                re -= factor[i, k, 0] * factor[j, k, 0] + factor[i, k, 1] * factor[j, k, 1]
                im += factor[i, k, 0] * factor[j, k, 1] - factor[i, k, 1] * factor[j, k, 0]
            if j < i:
                shift, inverse = factor[j, j, 0], factor[j, j, 1]
                factor[i, j, 0], factor[i, j, 1] = (
                    (re >> shift) * inverse >> 28,
                    (im >> shift) * inverse >> 28,
                )
            else:
                shift = (bit_length(re) + 1) >> 1
                factor[i, i, 0], factor[i, i, 1] = shift, rsqrt_q28(scale64(re, 30 - 2 * shift))


@kernel
def solve(wiener: Any, k: int, remember: bool) -> None:
    taps, factor, limit = _taps_of(k), wiener.factor, c.PH_GUIDED_MAX_WEIGHT << _SOLVED_BITS
    _factorise(wiener.sums[k], taps, wiener.keep_q15[k] if remember else 0, factor)
    solved = factor[taps]
    for i in range(taps - 1, -1, -1):
        re, im = solved[i, 0] << _SOLVED_BITS, -solved[i, 1] << _SOLVED_BITS
        for j in range(i + 1, taps):
            re -= factor[j, i, 0] * solved[j, 0] + factor[j, i, 1] * solved[j, 1]
            im -= factor[j, i, 0] * solved[j, 1] - factor[j, i, 1] * solved[j, 0]
        for part, x in enumerate((re, im)):
            weight = clamp(x >> factor[i, i, 0], -limit, limit - 1) * factor[i, i, 1] >> 28
            solved[i, part] = clamp(weight, -limit, limit - 1)
            wiener.weights[k, i, part] = solved[i, part] << (c.PH_GUIDED_WEIGHT_BITS - _SOLVED_BITS)
