"""Twin of `cues.c`. A coherence is a pair of numbers, re and im."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import block, fft, kernel
from pyhearing.fallback.arith import bit_length, divide, log2_q16, sin_q30
from pyhearing.fallback.correlation import coefficient
from pyhearing.fallback.literals import int64

_BANDS, _SIZE, _BITS = c.PH_CUES_BANDS, c.PH_CUES_FFT, c.PH_COEFFICIENT_BITS
_ONE_Q16 = 1 << 16
_LEVELS = ("level", "last", "fast", "slow", "floor", "peak", "balance", "usual_balance")
_COHERENCES = ("now", "previous", "recent", "usual")
_BAND = np.dtype(
    [(name, np.int64) for name in (*_LEVELS, *(f"{z}_{part}" for z in _COHERENCES for part in ("re", "im")))]
)
_WIDER = np.maximum(np.arange(_BANDS + 1) - c.PH_CUES_BANDS_PER_WIDTH * np.arange(3)[:, None], 0)
EDGES = c.PH_CUES_FIRST_BIN + 2 * _WIDER.sum(0)


class Cues(NamedTuple):
    seen: np.ndarray
    exponents: np.ndarray
    twiddles: np.ndarray
    spectra: np.ndarray  # both channels, then scratch
    bands: np.ndarray
    window_q15: np.ndarray
    values: np.ndarray  # flat


@kernel
def _to_cue(x: int, bits: int) -> int:
    shift = bits - c.PH_CUES_BITS
    return min(max((x + (1 << (shift - 1))) >> shift, -128), 127)


def create(diffuse_q14: np.ndarray) -> Cues:
    values = np.zeros((_BANDS, c.PH_CUES_COUNT), np.int8)
    values[:, -2] = [_to_cue(band, 13) for band in diffuse_q14]
    values[:, -1] = 2 * np.arange(_BANDS) - _BANDS
    window = [sin_q30(n * ((1 << 31) // c.PH_TRACKER_HOP)) >> 15 for n in range(1, c.PH_TRACKER_HOP)]
    return Cues(
        np.zeros(1, np.int64),
        np.zeros(2, np.int64),
        fft.new_twiddles(_SIZE),
        np.zeros((3, _SIZE + 2), np.int32),
        np.zeros(_BANDS, _BAND),
        np.minimum(window, 32767),
        values.ravel(),
    )


@kernel
def transform(cues: Cues, hop: np.ndarray) -> int:
    """`hop` is `(2, PH_TRACKER_HOP)`. Returns `live`."""
    spectra, exponents = cues.spectra, cues.exponents
    for channel in range(2):
        x, out = hop[channel], spectra[channel]
        for n in range(c.PH_TRACKER_HOP - 1):
            part = (x[n + 1] - x[n]) * cues.window_q15[n] >> 16
            out[n % _SIZE] = part if n < _SIZE else part + out[n % _SIZE]
        exponents[channel] = block.block_bits(out[:_SIZE])
    louder = int64(exponents[1] > exponents[0])
    if not exponents[louder]:
        return 0
    is_dead = not exponents[1 - louder] or exponents[louder] - exponents[1 - louder] > c.PH_CUES_DEAD_BITS
    if is_dead:
        block.block_shift(spectra[louder], int64(0), spectra[1 - louder])
        exponents[1 - louder] = exponents[louder]
    for channel in range(2):
        exponents[channel] -= c.PH_FFT_FORWARD_BITS - 1
        block.block_shift(spectra[channel], -exponents[channel], spectra[channel])
        fft.forward(cues.twiddles, spectra[channel], spectra[2])
    return 2 - is_dead


@kernel
def _sum_bands(cues: Cues) -> int:
    a, b, exponents, total, loudest = cues.spectra[0], cues.spectra[1], cues.exponents, 0, 0
    for index in range(_BANDS):
        power_a = power_b = re = im = 0
        for n in range(2 * EDGES[index], 2 * EDGES[index + 1], 2):
            power_a += a[n] * a[n] + a[n + 1] * a[n + 1]
            power_b += b[n] * b[n] + b[n + 1] * b[n + 1]
            re += a[n] * b[n] + a[n + 1] * b[n + 1]
            im += a[n + 1] * b[n] - a[n] * b[n + 1]
        log_a, log_b = log2_q16(power_a), log2_q16(power_b)
        band, norm = cues.bands[index], (log_a + log_b) >> 1
        band.now_re, band.now_im = coefficient(re, norm), coefficient(im, norm)
        band.level = norm + (exponents[0] + exponents[1]) * _ONE_Q16
        band.balance = log_a - log_b + (exponents[0] - exponents[1]) * 2 * _ONE_Q16
        if not cues.seen[0]:
            band.last = band.fast = band.slow = band.floor = band.peak = band.level
            band.usual_balance = band.balance
        total += band.level
        loudest = max(loudest, band.level) if index else band.level
    for index in range(_BANDS):
        if cues.bands[index].level < loudest - c.PH_CUES_EMPTY_Q16:
            cues.bands[index].now_re = cues.bands[index].now_im = 0
    return total


@kernel
def _nearness(square: int) -> int:
    units = max(square >> _BITS, 0) + (1 << (_BITS - c.PH_CUES_NEAREST_BITS))
    whole = bit_length(units) - 1
    rest_q16 = (units >> (whole - 16)) - _ONE_Q16
    log_q16 = whole * _ONE_Q16 + rest_q16 + (rest_q16 * (_ONE_Q16 - rest_q16) >> 21) * c.PH_CUES_BOW_Q5
    return _to_cue((_BITS - 2) * _ONE_Q16 - log_q16, int64(17))


@kernel
def _turn(start: np.record, end: np.record) -> tuple[int, int]:
    re = end.now_re * start.now_re + end.now_im * start.now_im
    return re >> _BITS, (end.now_im * start.now_re - end.now_re * start.now_im) >> _BITS


@kernel
def measure(cues: Cues) -> None:
    mean_level, one = divide(_sum_bands(cues), int64(_BANDS)), 1 << 2 * _BITS
    whole, half, quarter = int64(16), int64(17), int64(18)
    for index in range(_BANDS):
        below, band, above = (
            cues.bands[max(index - 1, 0)],
            cues.bands[index],
            cues.bands[min(index + 1, _BANDS - 1)],
        )
        out, re, im = cues.values[index * c.PH_CUES_COUNT :], band.now_re, band.now_im
        out[0] = _to_cue(band.level - band.slow, half)
        out[1] = _to_cue(band.level - band.fast, half)
        out[2] = _to_cue(band.level - band.last, half)
        out[3] = _to_cue(band.level - band.floor - 2 * _ONE_Q16, half)
        out[4] = _to_cue(band.level - band.peak + 4 * _ONE_Q16, half)
        out[5] = _to_cue(band.level - mean_level, quarter)
        out[6] = _to_cue(below.level - below.fast + above.level - above.fast, quarter)
        out[7] = _to_cue(abs(band.balance - band.usual_balance) - _ONE_Q16, whole)
        out[8] = _nearness(one - re**2 - im**2)
        out[9] = _nearness((re - band.previous_re) ** 2 + (im - band.previous_im) ** 2)
        out[10] = _nearness((re - band.recent_re) ** 2 + (im - band.recent_im) ** 2)
        out[11] = _nearness((re - band.usual_re) ** 2 + (im - band.usual_im) ** 2)
        out[12] = _nearness(one - band.usual_re**2 - band.usual_im**2)
        (in_re, in_im), (out_re, out_im) = _turn(below, band), _turn(band, above)
        out[13] = _nearness(one - in_re * out_re - in_im * out_im)


@kernel
def remember(cues: Cues) -> None:
    shift = bit_length(cues.seen[0])
    cues.seen[0] += shift < c.PH_CUES_SLOW_SHIFT
    for band in cues.bands:
        band.slow += (band.level - band.slow) >> shift
        band.usual_balance += (band.balance - band.usual_balance) >> shift
        band.usual_re += (band.now_re - band.usual_re) >> c.PH_CUES_SLOW_SHIFT
        band.usual_im += (band.now_im - band.usual_im) >> c.PH_CUES_SLOW_SHIFT
        band.recent_re += (band.now_re - band.recent_re) >> c.PH_CUES_RECENT_SHIFT
        band.recent_im += (band.now_im - band.recent_im) >> c.PH_CUES_RECENT_SHIFT
        band.fast += (band.level - band.fast) >> c.PH_CUES_FAST_SHIFT
        band.floor = min(band.fast, band.floor + c.PH_CUES_FLOOR_RISE_Q16)
        band.peak = max(band.level, band.peak - c.PH_CUES_PEAK_FALL_Q16)
        band.last, band.previous_re, band.previous_im = band.level, band.now_re, band.now_im
