"""IVA's demixing matrix W in each bin. The equations are those that `iva` quotes."""

import numpy as np

from pyhearing import constants as c


def natural_gradient_step(w: np.ndarray, v: np.ndarray) -> None:
    """Equation 6 on `w` (bins, 2, 2), a row at a time, given `v` (bins, source, 2, 2)."""
    for k, j in ((0, 1), (1, 0)):
        load = np.trace(v[:, k], axis1=1, axis2=2).real * 2.0**-c.PH_DEMIXING_LOAD_SHIFT + 1e-30
        expectation = np.einsum(
            "fia,fab,fb->fi", w, v[:, k] + load[:, None, None] * np.eye(2), w[:, j].conj()
        )
        eta = 2.0**-c.PH_DEMIXING_STEP_SHIFT / expectation[:, j].real
        w[:, k] -= (eta * expectation[:, k])[:, None] * w[:, j]
        w[:, k] /= np.linalg.norm(w[:, k], axis=1, keepdims=True)


def project_back(w: np.ndarray) -> np.ndarray:
    """(bins, 2): the filter that gives source 0 as the first microphone hears it."""
    return np.linalg.inv(w)[:, 0, 0, None] * w[:, 0]
