"""Twin of `intensity.c`."""

from typing import Any, TypeAlias

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_INTENSITY_BANDS as BANDS
from pyhearing.constants import PH_INTENSITY_EARLY as EARLY
from pyhearing.constants import PH_INTENSITY_FLOW as FLOW
from pyhearing.constants import PH_INTENSITY_HIGH as HIGH
from pyhearing.constants import PH_INTENSITY_LAST as LAST
from pyhearing.constants import PH_INTENSITY_LAST_LATE as LAST_LATE
from pyhearing.constants import PH_INTENSITY_LATE as LATE
from pyhearing.constants import PH_INTENSITY_LOW as LOW
from pyhearing.constants import PH_INTENSITY_NEAR as NEAR
from pyhearing.constants import PH_INTENSITY_POWER as POWER
from pyhearing.constants import PH_INTENSITY_REACTIVE as REACTIVE
from pyhearing.constants import PH_INTENSITY_RECENT as RECENT
from pyhearing.constants import PH_INTENSITY_SLOW as SLOW
from pyhearing.constants import PH_INTENSITY_TRAIL as TRAIL
from pyhearing.constants import PH_INTENSITY_WHOLE as WHOLE
from pyhearing.constants import PH_INTENSITY_WIDE as WIDE
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, clamp, divide, log2_q16, scale64, shr_round

State: TypeAlias = tuple[np.ndarray, np.ndarray]

_SCALARS = "level late_level smooth floor peak top rise trail_rise dryness_q14 onset"
_BAND = np.dtype(
    [*((name, np.int32) for name in _SCALARS.split()), ("vectors", np.int16, (c.PH_INTENSITY_VECTORS, 3))],
    align=True,
)
_WORDS = c.PH_SENSOR_WORDS


def create() -> State:
    """The bands, and whether they have started."""
    return np.zeros(BANDS, _BAND), np.zeros(1, np.int32)


@kernel
def _dot(a: np.ndarray, b: np.ndarray) -> int:
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) >> 14


@kernel
def _share(part: int, energy: int) -> int:
    shift = 30 - bit_length(energy)
    return (part << shift >> 14) * ((1 << 30) // (energy << shift >> 14)) >> 16


@kernel
def _of_level(difference: int) -> int:
    return clamp((difference + 16) >> 5, -128, 127)


@kernel
def _of_length(vector: np.ndarray) -> int:
    return (_dot(vector, vector) >> 7) - 64


@kernel
def _of_pair(a: np.ndarray, b: np.ndarray) -> int:
    return _dot(a, b) >> 8


@kernel
def _remember(band: Any) -> None:
    v = band.vectors
    band.trail_rise += band.rise - (band.trail_rise >> 3)
    step = (band.rise << 14) // (band.trail_rise + c.PH_INTENSITY_TRAIL_PRIOR)
    for axis in range(3):
        v[LAST, axis], v[LAST_LATE, axis] = v[WHOLE, axis], v[LATE, axis]
        v[SLOW, axis] += (v[WHOLE, axis] - v[SLOW, axis] + 8) >> 4
        v[TRAIL, axis] += (v[WHOLE, axis] - v[TRAIL, axis]) * step >> 14
        v[RECENT, axis] += (v[WIDE, axis] - v[RECENT, axis] + 2) >> 2


@kernel
def _load(words: np.ndarray, z: np.ndarray) -> int:
    bits = 0
    for channel in range(4):
        for part in range(4):
            bits |= abs(words[channel * _WORDS + part])
    shift = c.PH_INTENSITY_MANTISSA_BITS - bit_length(bits)
    for channel in range(4):
        re, im = 2 * channel, 2 * channel + 1
        for part in range(4):
            z[LOW + (part >> 1), re + (part & 1)] = scale64(words[channel * _WORDS + part], shift)
        z[EARLY, re], z[EARLY, im] = z[LOW, re] - z[HIGH, im], z[LOW, im] + z[HIGH, re]
        z[LATE, re], z[LATE, im] = z[LOW, re] + z[HIGH, im], z[LOW, im] - z[HIGH, re]
    return shift


@kernel
def _view(v: np.ndarray, z: np.ndarray, sums: np.ndarray, levels: np.ndarray, offset: int) -> None:
    for view in range(LOW, LATE + 1):
        sums[view, 3] = 1
        for part in range(8):
            sums[view, 3] += z[view, part] * z[view, part]
        for axis in range(3):
            sums[view, axis] = 2 * (z[view, 2 * axis] * z[view, 6] + z[view, 2 * axis + 1] * z[view, 7])
    for part in range(4):
        sums[WHOLE, part] = sums[LOW, part] + sums[HIGH, part]
    for view in range(LATE + 1):
        levels[view] = (log2_q16(sums[view, 3]) >> 8) + offset
        for axis in range(3):
            v[view, axis] = _share(sums[view, axis], sums[view, 3])


@kernel
def _describe_field(v: np.ndarray, z: np.ndarray, energy: int, q: np.ndarray, f: np.ndarray) -> None:
    for axis in range(3):
        power = 0
        for part in range(2 * axis, 2 * axis + 2):
            power += z[LOW, part] * z[LOW, part] + z[HIGH, part] * z[HIGH, part]
        v[POWER, axis] = _share(power, energy)
        v[FLOW, axis] = v[WHOLE, axis] * v[WHOLE, axis] >> 14
        v[REACTIVE, axis] = 0
    reactive = upright = 0
    for view in range(LOW, HIGH + 1):
        for axis in range(3):
            q[axis] = _share(
                2 * (z[view, 2 * axis + 1] * z[view, 6] - z[view, 2 * axis] * z[view, 7]), energy
            )
        along = _dot(q, v[WHOLE])
        reactive += _dot(q, q)
        upright += q[2] * q[2] >> 14
        for axis in range(3):
            v[REACTIVE, axis] += q[axis] * along >> 13
    f[10] = ((v[POWER, 0] + v[POWER, 1] + v[POWER, 2]) >> 7) - 64
    f[11], f[12], f[13] = (reactive >> 7) - 16, (upright >> 7) - 8, _dot(v[REACTIVE], v[WHOLE]) >> 7
    for view in range(LATE + 1):
        f[14 + view] = _of_length(v[view])
    f[19], f[20] = _of_pair(v[LOW], v[HIGH]), _of_pair(v[EARLY], v[LATE])
    f[21] = _of_pair(v[EARLY], v[LAST_LATE])
    f[22], f[23] = v[WHOLE, 2] >> 8, v[EARLY, 2] >> 8


@kernel
def _follow_level(band: Any, levels: np.ndarray, f: np.ndarray) -> None:
    level = levels[WHOLE]
    f[0], f[1] = _of_level(2 * (level - band.level)), band.onset
    f[2] = _of_level(2 * (level - band.smooth))
    f[3], f[4] = _of_level(level - band.peak), _of_level(level - band.top)
    f[5], f[6] = _of_level(level - band.floor), _of_level(band.smooth - band.floor)
    f[7], f[8] = _of_level(2 * (levels[LOW] - levels[HIGH])), _of_level(2 * (levels[EARLY] - levels[LATE]))
    f[9] = _of_level(2 * (levels[EARLY] - band.late_level))
    expected = max(band.smooth, band.floor + c.PH_INTENSITY_FLOOR_MARGIN)
    band.rise = clamp(level - expected, 0, c.PH_INTENSITY_MAX_RISE)
    band.level, band.late_level, band.onset = level, levels[LATE], f[0]
    band.smooth += shr_round(level - band.smooth, 2)
    band.floor = min(band.smooth, band.floor + c.PH_INTENSITY_FLOOR_RISE + ((band.smooth - band.floor) >> 7))
    band.peak = max(level, band.peak - c.PH_INTENSITY_PEAK_FALL)
    band.top = max(level, band.top - c.PH_INTENSITY_TOP_FALL)
    whole = band.vectors[WHOLE]
    band.dryness_q14 += (_dot(whole, whole) - band.dryness_q14) >> 3


@kernel
def _mean_by_rise(bands: np.ndarray, first: int, end: int, skipped: int, prior: int, mean: np.ndarray) -> int:
    total = x = y = z = 0
    for index in range(first, end):
        rise, whole = bands[index].rise * (index != skipped), bands[index].vectors[WHOLE]
        total, x, y, z = total + rise, x + rise * whole[0], y + rise * whole[1], z + rise * whole[2]
    mean[0], mean[1], mean[2] = divide(x, total + prior), divide(y, total + prior), divide(z, total + prior)
    return total


@kernel
def _describe_surroundings(bands: np.ndarray, features: np.ndarray) -> None:
    wide = bands[0].vectors[WIDE]
    frame_rise = _mean_by_rise(bands, 0, BANDS, -1, c.PH_INTENSITY_WIDE_PRIOR, wide)
    over_floor, loudest, top = 0, bands[0].level, bands[0].top
    for band in bands:
        over_floor += band.level - band.floor
        loudest, top = max(loudest, band.level), max(top, band.top)
    for index in range(BANDS):
        band, f = bands[index], features[index * c.PH_INTENSITY_FEATURES :]
        v = band.vectors
        first, end = (
            max(index - c.PH_INTENSITY_NEAR_BANDS, 0),
            min(index + c.PH_INTENSITY_NEAR_BANDS + 1, BANDS),
        )
        near_rise = _mean_by_rise(bands, first, end, index, c.PH_INTENSITY_NEAR_PRIOR, v[NEAR])
        for axis in range(3):
            v[WIDE, axis] = wide[axis]
        for other in range(6):
            vector = v[LAST if other == 0 else LAST_LATE + other]
            f[24 + 2 * other], f[25 + 2 * other] = _of_pair(v[WHOLE], vector), _of_length(vector)
        f[36], f[37], f[38] = v[NEAR, 2] >> 8, v[SLOW, 2] >> 8, (band.dryness_q14 >> 7) - 64
        f[39], f[40], f[41] = min(band.trail_rise >> 5, 127), min(near_rise >> 5, 127), frame_rise >> 9
        below, above = bands[max(index - 1, 0)].level, bands[min(index + 1, BANDS - 1)].level
        f[42], f[43] = _of_level(2 * band.level - below - above), _of_level(below - above)
        f[44], f[45] = _of_level(band.level - top) // 2 + 32, _of_level(2 * (loudest - top))
        f[46], f[47] = _of_level(over_floor >> 6), 2 * index - BANDS


@kernel
def analyse(state: State, spectra: np.ndarray, exponent: int, features: np.ndarray) -> bool:
    bands, started = state
    if exponent == c.PH_SENSOR_SILENT_EXPONENT:
        started[0] = 0
        return False
    z, sums = np.empty((LATE + 1, 8), np.int64), np.empty((LATE + 1, 4), np.int64)
    levels, reactive = np.empty(LATE + 1, np.int64), np.empty(3, np.int16)
    for index in range(BANDS):
        band, f = bands[index], features[index * c.PH_INTENSITY_FEATURES :]
        _remember(band)
        shift = _load(spectra[2 * c.PH_INTENSITY_FIRST_BIN + 4 * index :], z)
        _view(band.vectors, z, sums, levels, (exponent - shift) * 512)
        _describe_field(band.vectors, z, sums[WHOLE, 3], reactive, f)
        if not started[0]:
            band.level = band.late_level = band.smooth = band.floor = band.peak = band.top = levels[WHOLE]
        _follow_level(band, levels, f)
    _describe_surroundings(bands, features)
    started[0] = 1
    return True
