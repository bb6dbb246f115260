"""Twin of `offset.c`. The state is an int32 array: the offset, then the count of groups."""

import numpy as np

from pyhearing.constants import (
    PH_OFFSET_GROUP,
    PH_OFFSET_HEAD_START_GROUPS,
    PH_OFFSET_LIMIT,
    PH_OFFSET_MAX_GROUPS,
    PH_SAMPLE_LIMIT,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, shr_round


def create() -> np.ndarray:
    return np.zeros(2, np.int32)


@kernel
def _is_plain_offset(samples: np.ndarray, mean: int) -> bool:
    is_near = True
    for n in range(0, 2 * PH_OFFSET_GROUP, 2):
        is_near &= abs((samples[n] >> 1) - (mean >> 1)) < abs(mean) >> 2
    return is_near


@kernel
def remove(state: np.ndarray, samples: np.ndarray) -> None:
    """`samples` is interleaved pairs, from this channel's first sample on."""
    offset, groups = state[0] + 0, state[1] + 0
    for start in range(0, len(samples), 2 * PH_OFFSET_GROUP):
        mean = any_bits = 0
        for n in range(start, start + 2 * PH_OFFSET_GROUP, 2):
            any_bits |= samples[n]
            mean += samples[n] >> 3
        if not any_bits:
            offset = groups = 0
            continue
        if not groups and not _is_plain_offset(samples[start:], mean):
            groups = PH_OFFSET_HEAD_START_GROUPS
        groups = min(groups + 1, PH_OFFSET_MAX_GROUPS)
        way = min(max(mean, -PH_OFFSET_LIMIT), PH_OFFSET_LIMIT) - offset
        offset += shr_round(2 * way, bit_length(groups))
        for n in range(start, start + 2 * PH_OFFSET_GROUP, 2):
            samples[n] = min(max(samples[n] - offset, -PH_SAMPLE_LIMIT), PH_SAMPLE_LIMIT)
    state[0], state[1] = offset, groups
