"""Twin of `guided_features.c`."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BANDS, PH_GUIDED_FEATURE_BITS, PH_GUIDED_FEATURES
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import log2_q16
from pyhearing.fallback.guided_types import (
    BLOCKED,
    FILTERED,
    FIRST,
    NEXT_BIN,
    SAME_BIN,
    SECOND,
    band_shift,
    level_q16,
    product_sum,
    quotient,
    size_of,
)

_ONE_Q16 = 65536
_FEATURES = np.dtype(
    [
        *((name, np.int64) for name in ("frames", "overall_level", "balance")),
        ("means", np.int64, (PH_GUIDED_BANDS, 3)),  # of first, filtered and balance
        ("aperture", np.int64, PH_GUIDED_BANDS),
        ("values", np.int8, (PH_GUIDED_BANDS + 2) * PH_GUIDED_FEATURES),
    ]
)


def create(edges: np.ndarray, phase_step: int) -> Any:
    features = np.zeros(1, _FEATURES)[0]
    features["frames"] = 1
    for band, twice_centre in enumerate((edges[:-1] + edges[1:] - 1).tolist()):
        features["aperture"][band] = (
            log2_q16(phase_step * twice_centre * c.PH_GUIDED_TWO_PI_Q16) - 49 * _ONE_Q16
        )
    return features


@kernel
def _of_ratio(x: int, size_q16: int) -> int:
    shift = max((size_q16 >> 16) - 14, 0)
    dividend = min(max(x >> shift, -65536), 65535) << PH_GUIDED_FEATURE_BITS
    return quotient(dividend, size_of(size_q16 - shift * _ONE_Q16))


@kernel
def measure(features: Any, signals: np.ndarray, edges: np.ndarray, band: int, cosine_q15: int) -> None:
    x, y, b, second = signals[FIRST], signals[FILTERED], signals[BLOCKED], signals[SECOND]
    low, high = edges[band], edges[band + 1]
    xx, yy = product_sum(x, x, low, high, SAME_BIN)[0], product_sum(y, y, low, high, SAME_BIN)[0]
    yx, bx = product_sum(y, x, low, high, SAME_BIN), product_sum(b, x, low, high, SAME_BIN)
    bb, ss = product_sum(b, b, low, high, SAME_BIN)[0], product_sum(second, second, low, high, SAME_BIN)[0]
    along = product_sum(y, y, low, high, NEXT_BIN)
    down = band_shift(xx | ss | yy | bb | (along[0] ^ along[0] >> 63) | (along[1] ^ along[1] >> 63))
    offset = down << 16
    first, filtered = level_q16(xx >> down) + offset, level_q16(yy >> down) + offset
    blocked, balance = level_q16(bb >> down) + offset, level_q16(ss >> down) + offset - first
    removed = level_q16((((xx + yy) >> 1) - yx[0]) >> (down + 1)) + offset + 2 * _ONE_Q16
    means = features.means[band]
    for i, level in enumerate((first, filtered, balance)):
        means[i] += quotient(level - means[i], features.frames)

    out = features.values[(1 + band) * PH_GUIDED_FEATURES :]
    levels_and_range_bits = (
        (first - means[0], 3),
        (filtered - means[1], 3),
        (filtered - first + 4 * _ONE_Q16, 3),
        (blocked - first + 2 * _ONE_Q16, 3),
        (removed - first + 4 * _ONE_Q16, 3),
        (first - features.overall_level, 4),
        (balance - features.balance, 2),
        (means[1] - means[0] + 4 * _ONE_Q16, 3),
        (features.aperture[band], 3),
        (cosine_q15, 0),
    )
    for i, (level, range_bits) in enumerate(levels_and_range_bits):
        shift = 16 + range_bits - PH_GUIDED_FEATURE_BITS
        out[i] = min(max((level + (1 << (shift - 1))) >> shift, -128), 127)
    ratios = (
        (bx, (blocked + first) >> 1),
        (yx, (filtered + first) >> 1),
        (along, filtered + _ONE_Q16),
    )
    for i, (parts, level) in enumerate(ratios):
        for part in range(2):
            out[len(levels_and_range_bits) + 2 * i + part] = min(
                max(_of_ratio(parts[part] >> down, level - offset), -128), 127
            )


@kernel
def advance(features: Any, restart: int) -> None:
    level = balance = 0
    for band in range(PH_GUIDED_BANDS):
        level += features.means[band, 0]
        balance += features.means[band, 2]
    limit = c.PH_GUIDED_MAX_BALANCE * _ONE_Q16
    features.overall_level = level // PH_GUIDED_BANDS
    features.balance = min(max(quotient(balance, PH_GUIDED_BANDS), -limit), limit)
    features.frames = 1 if restart else min(features.frames + 1, c.PH_GUIDED_MEAN_FRAMES)
