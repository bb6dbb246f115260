"""Twin of `correlation.c`."""

import numpy as np

from pyhearing.fallback import kernel


@kernel
def correlate(x: np.ndarray, y: np.ndarray, sums: np.ndarray) -> None:
    for lag in range(len(sums)):
        later = y[lag:]
        total = 0
        for n in range(len(x)):
            total += x[n] * later[n]
        sums[lag] = total
