"""Twin of `isdr.c`."""

import numpy as np

from pyhearing.constants import PH_ISDR_BITS, PH_SENSOR_BINS, PH_SENSOR_WORDS
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, clamp, divide


@kernel
def isdr(spectra: np.ndarray, ratios: np.ndarray) -> None:
    for index in range(PH_SENSOR_BINS):
        o = spectra[3 * PH_SENSOR_WORDS + 2 * index :]
        power = o[0] * o[0] + o[1] * o[1]
        shift = max(bit_length(power) - 16, 0)
        divisor = max(power >> shift, 1)
        for axis in range(3):
            dipole = spectra[axis * PH_SENSOR_WORDS + 2 * index :]
            cross = clamp((dipole[0] * o[0] + dipole[1] * o[1]) >> shift, -8 * divisor, 8 * divisor)
            ratios[3 * index + axis] = min(divide(cross << PH_ISDR_BITS, divisor), 32767)
