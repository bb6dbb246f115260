"""Twin of `fft.c`. Twiddles are in Q31, and the transforms read their size from `data` (size + 2 words)."""

import numpy as np
from numba import int64

from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, cos_q30, sin_q30

_QUARTER_TURN = 1 << 30


def new_twiddles(size: int) -> np.ndarray:
    bin_phase = (1 << 32) // size
    entries = [(_QUARTER_TURN + bin_phase * k, 2) for k in range(size // 4)]
    length = 4
    while 4 * length < size:
        entries += [(_QUARTER_TURN // length * k * leg, 2) for k in range(length) for leg in (1, 2, 3)]
        length *= 4
    if 4 * length == size:
        entries += [(2 * bin_phase * k, 1) for k in range(length)]
    parts = [part >> (bits - 1) for phase, bits in entries for part in (cos_q30(phase), -sin_q30(phase))]
    return np.clip(parts, 1 - (1 << 30), (1 << 30) - 1).astype(np.int32)


@kernel
def _rotate(re: int, im: int, cosine: int, sine: int) -> tuple[int, int]:
    return (re * cosine - im * sine) >> 31, (re * sine + im * cosine) >> 31


@kernel
def _radix4_pass(x: np.ndarray, length: int, twiddles: np.ndarray, out: np.ndarray) -> None:
    quarter, stride = (len(x) - 2) // 4, 2 * length
    for n in range(0, quarter, 2):
        within = n & (stride - 1)
        a_re, a_im = int64(x[n]), int64(x[n + 1])
        b_re, b_im = int64(x[n + quarter]), int64(x[n + quarter + 1])
        c_re, c_im = int64(x[n + 2 * quarter]), int64(x[n + 2 * quarter + 1])
        d_re, d_im = int64(x[n + 3 * quarter]), int64(x[n + 3 * quarter + 1])
        if length > 1:
            t = 3 * within
            a_re, a_im = a_re >> 2, a_im >> 2
            b_re, b_im = _rotate(b_re, b_im, twiddles[t], twiddles[t + 1])
            c_re, c_im = _rotate(c_re, c_im, twiddles[t + 2], twiddles[t + 3])
            d_re, d_im = _rotate(d_re, d_im, twiddles[t + 4], twiddles[t + 5])
        to = 4 * n - 3 * within
        out[to] = a_re + c_re + b_re + d_re
        out[to + 1] = a_im + c_im + b_im + d_im
        out[to + stride] = a_re - c_re + b_im - d_im
        out[to + stride + 1] = a_im - c_im - b_re + d_re
        out[to + 2 * stride] = a_re + c_re - b_re - d_re
        out[to + 2 * stride + 1] = a_im + c_im - b_im - d_im
        out[to + 3 * stride] = a_re - c_re - b_im + d_im
        out[to + 3 * stride + 1] = a_im - c_im + b_re - d_re


@kernel
def _transform(twiddles: np.ndarray, other: np.ndarray, latest: np.ndarray) -> np.ndarray:
    half = len(other) // 2 - 1
    start, length = half, int(np.int64(1))  # A literal would compile the pass twice.
    latest, other = other, latest
    while length < half:
        latest, other = other, latest
        if 2 * length < half:
            _radix4_pass(other, length, twiddles[start:], latest)
        else:
            for n in range(0, half, 2):
                a_re, a_im, t = other[n] >> 1, other[n + 1] >> 1, start + n
                b_re, b_im = _rotate(
                    int64(other[half + n]), int64(other[half + n + 1]), twiddles[t], twiddles[t + 1]
                )
                latest[n], latest[n + 1] = a_re + b_re, a_im + b_im
                latest[half + n], latest[half + n + 1] = a_re - b_re, a_im - b_im
        start += 6 * length if length > 1 else 0
        length *= 4
    return latest


@kernel
def _split(twiddles: np.ndarray, x: np.ndarray, backwards: np.bool_, out: np.ndarray) -> None:
    size = len(x) - 2
    middle = size // 2
    for n in range(0, middle, 2):
        low = size - n if backwards else n
        high = size - low
        even_re, even_im = (x[low] + x[high]) >> 2, (x[low + 1] - x[high + 1]) >> 2
        odd_re, odd_im = _rotate(x[low] - x[high], x[low + 1] + x[high + 1], twiddles[n], twiddles[n + 1])
        out[n], out[n + 1] = even_re + odd_re, even_im + odd_im
        out[size - n], out[size - n + 1] = even_re - odd_re, odd_im - even_im
    out[middle], out[middle + 1] = x[middle] >> 1, -(x[middle + 1] >> 1)


@kernel
def forward(twiddles: np.ndarray, data: np.ndarray, scratch: np.ndarray) -> None:
    packed = _transform(twiddles, data, scratch)
    packed[-2], packed[-1] = packed[0], packed[1]
    _split(twiddles, packed, np.bool_(False), data)


@kernel
def inverse(twiddles: np.ndarray, data: np.ndarray, scratch: np.ndarray) -> None:
    size = len(data) - 2
    packed, other = (scratch, data) if (bit_length(size) - 1) // 2 % 2 else (data, scratch)
    data[1] = data[-1] = 0
    _split(twiddles, data, np.bool_(True), packed)
    _transform(twiddles, packed, other)
