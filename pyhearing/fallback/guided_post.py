"""Twin of `guided_post.c`. Gains are read straight from the decisions."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BANDS, PH_LOGIT_BITS
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length
from pyhearing.fallback.guided_types import (
    FIRST,
    SAME_BIN,
    band_shift,
    mul_im,
    mul_re,
    product_sum,
    quotient,
    rough_level_q16,
    to_bin,
)
from pyhearing.fallback.layers import sigmoid

_ONE_Q15 = 32768
_GAIN_LIMIT = c.PH_GUIDED_MAX_WEIGHT << PH_LOGIT_BITS
_RISE_LIMIT = c.PH_GUIDED_MAX_RISE << PH_LOGIT_BITS
POST = np.dtype(
    [("mix", np.int64, (2, c.PH_GUIDED_BINS)), ("decided_levels", np.int64, (PH_GUIDED_BANDS, 2))]
)


@kernel
def _gain_of(decision: int) -> int:
    return min(max(decision, -_GAIN_LIMIT), _GAIN_LIMIT - 1) << (c.PH_GUIDED_WEIGHT_BITS - PH_LOGIT_BITS)


@kernel
def _mix(signals: np.ndarray, low: int, high: int, decided: np.ndarray, mix: np.ndarray) -> None:
    for k in range(low, high):
        re = im = 0
        for i in range(c.PH_GUIDED_MIXED):
            a, b = _gain_of(decided[c.PH_GUIDED_GAINS_RE + i]), _gain_of(decided[c.PH_GUIDED_GAINS_IM + i])
            re += mul_re(a, b, signals[i, 0, k], signals[i, 1, k])
            im += mul_im(a, b, signals[i, 0, k], signals[i, 1, k])
        mix[0, k], mix[1, k] = to_bin(re), to_bin(im)


@kernel
def run(
    post: Any,
    signals: np.ndarray,
    edges: np.ndarray,
    decisions: np.ndarray,
    phase: int,
    limits: tuple[int, int, int],
    out: np.ndarray,
) -> None:
    floor_q15, dry_q15, extra_q15 = limits
    mix, first = post.mix[:], signals[FIRST]
    for band in range(PH_GUIDED_BANDS):
        low, high, decided = edges[band], edges[band + 1], decisions[band * c.PH_GUIDED_DECISIONS :]
        _mix(signals, low, high, decided, mix)
        powers = (
            product_sum(mix, mix, low, high, SAME_BIN)[0],
            product_sum(first, first, low, high, SAME_BIN)[0],
        )
        shift = band_shift(powers[0] | powers[1])
        down = shift + bit_length(powers[1] >> shift >> 15 | 1)
        dividend = min(max(product_sum(mix, first, low, high, SAME_BIN)[0] >> down, -(2**18)), 2**18 - 1)
        along_q12 = min(max(quotient(dividend << 12, powers[1] >> down | 1), -32768), 32767)

        age = (phase - band // c.PH_GUIDED_GROUP_BANDS) % c.PH_GUIDED_FRAME_HOPS
        change = decided[c.PH_GUIDED_SLOPES + 2] * (age << (PH_LOGIT_BITS - 1))
        for i, power in enumerate(powers):
            level = rough_level_q16(power >> shift) + (shift << 16)
            if age == 0:
                post.decided_levels[band, i] = level
            rise = min(max((level - post.decided_levels[band, i]) >> 6, -_RISE_LIMIT), _RISE_LIMIT - 1)
            change += decided[c.PH_GUIDED_SLOPES + i] * rise

        mask_q30 = sigmoid(decided[c.PH_GUIDED_MASK] + (change >> PH_LOGIT_BITS)) * (_ONE_Q15 - dry_q15)
        lacking_q15 = floor_q15 - ((mask_q30 >> 15) * along_q12 >> 12)
        direct_q30 = min(max(lacking_q15, dry_q15) + extra_q15, 2 * _ONE_Q15 - 1) << 15
        for k in range(low, high):
            for part in range(2):
                out[2 * k + part] = (mix[part, k] * mask_q30 >> 32) + (first[part, k] * direct_q30 >> 32)
