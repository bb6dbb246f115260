"""Twin of `offset.c`. The state is an int32 array: the offset, then the count of groups."""

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_OFFSET_FIRST_SHIFT, PH_OFFSET_GROUP, PH_OFFSET_LIMIT, PH_SAMPLE_LIMIT
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, shr_round

_MAX_GROUPS = (1 << c.PH_OFFSET_LAST_SHIFT) - (1 << PH_OFFSET_FIRST_SHIFT)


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
        for n in range(start, start + 2 * PH_OFFSET_GROUP, 2):
            samples[n] = min(max(samples[n] - offset, -PH_SAMPLE_LIMIT), PH_SAMPLE_LIMIT)
        shift = bit_length(groups + (1 << PH_OFFSET_FIRST_SHIFT)) - 1
        offset += shr_round(min(max(mean, -PH_OFFSET_LIMIT), PH_OFFSET_LIMIT) - offset, shift)
        groups = min(groups + 1, _MAX_GROUPS)
    state[0], state[1] = offset, groups
