"""Cross-correlation over a run of lags."""

import numpy as np


def correlate(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """sum(x[n] * y[n + lag]) for each lag at which `x` fits inside `y`. Exact for int16 input."""
    return np.correlate(y.astype(float), x.astype(float), "valid")
