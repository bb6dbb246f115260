"""The four methods of Wang, Zou and Wang, "Learning soft mask with DNN and DNN-SVM for multi-speaker DOA
estimation using an acoustic vector sensor". They choose points, and cluster those points' directions."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing import sphere
from pyhearing.backends import backend_module
from pyhearing.locating import kde
from pyhearing.model import Model
from pyhearing.reference.direction_map import cell_sums, cells_of

_HEADS = {"dnn": c.PH_TLSB_SOFTMAX, "dnn-svm": c.PH_TLSB_SVM}
_REACH = c.PH_TLSB_REACH
_OFFSET_BINS = 2  # The Hamming window spreads a DC offset over these.
# A cell's columns: weight, weight times the three ratios, and for MUSIC the 16 entries of a covariance.
_WEIGHT, _RATIOS, _COVARIANCE, _COLUMNS = 0, slice(1, 4), slice(4, 20), 20


class Points(NamedTuple):
    weights: np.ndarray  # (frames, bins): the soft mask where it passes its threshold, else zero
    values: np.ndarray  # (frames, bins, 3 or 19): the columns of a cell that follow its weight


def music(covariance: np.ndarray) -> np.ndarray:
    """The peak of one source's MUSIC spectrum. Equation 8's manifold has one length everywhere, so that is
    where it lies nearest the principal eigenvector, and no search is needed."""
    principal = np.linalg.eigh(covariance)[1][:, -1]
    return principal[:3] * np.sign(principal[3])


class PaperLocator:
    """Points are judged `PH_TLSB_REACH` frames late, when their surroundings are known."""

    tail_frames = _REACH * c.PH_LOCATOR_HOP

    def __init__(self, method: str, layout: str, model: Model | None, backend: str) -> None:
        self._method, head = method, _HEADS.get(method, c.PH_TLSB_SOFTMAX)
        self._threshold = model.constants[head - c.PH_TLSB_SOFTMAX] if model else 0
        self._core = backend_module(backend, "locator").PaperCore(layout, model, head)
        self._spectra = np.zeros((2 * _REACH, c.PH_LOCATOR_CHANNELS, c.PH_SENSOR_BINS), np.complex64)
        self._ratios = np.zeros((_REACH, c.PH_SENSOR_BINS, 3), np.int16)
        self.sums = np.zeros((c.PH_DIRECTION_MAP_CELLS, _COLUMNS))

    def points(self, samples: np.ndarray) -> Points:
        words, exponents, ratios, masks = self._core.process(samples)
        count = len(words)
        ratios = np.concatenate([self._ratios, ratios.reshape(count, c.PH_SENSOR_BINS, 3)])
        ratios, self._ratios = ratios[:count] / 2**c.PH_ISDR_BITS, ratios[count:]
        if self._method in _HEADS:
            return Points(masks * (masks > self._threshold) / 2**c.PH_SIGMOID_BITS, ratios)

        from pyhearing.locating import point_selection  # Imports SciPy.

        new = (
            np.ldexp(words.astype(np.float32), exponents[:, None])
            .view(np.complex64)
            .reshape(count, *self._spectra.shape[1:])
        )
        spectra, judged = np.concatenate([self._spectra, new]), slice(_REACH, _REACH + count)
        self._spectra = spectra[count:]
        if self._method == "isdr":
            return Points(point_selection.sinusoidal_tracks(spectra)[judged], ratios)
        covariances = point_selection.local_covariances(spectra)[judged]
        entries = covariances.real.reshape(count, c.PH_SENSOR_BINS, 16)
        values = np.concatenate([covariances[..., :3, 3].real, entries], -1)
        return Points(point_selection.coherence_test(covariances), values)

    def process(self, samples: np.ndarray) -> None:
        weights, values = self.points(samples)
        is_chosen = weights > 0
        is_chosen[:, :_OFFSET_BINS] = False
        weights, values = weights[is_chosen], values[is_chosen]
        has_direction = values[:, :3].any(1)
        weights, values = weights[has_direction, None], values[has_direction]
        sums = cell_sums(cells_of(values[:, :3]), np.hstack([weights, weights * values]))
        self.sums[:, : sums.shape[1]] += sums

    def add_to(self, total: np.ndarray) -> None:
        total += self.sums

    def directions(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        used = sums[sums[:, _WEIGHT] > 0]
        return sphere.unit(used[:, _RATIOS]), used[:, _WEIGHT]

    def fit(self, sums: np.ndarray, wanted: int | None) -> np.ndarray:
        """Rows of azimuth, elevation and share, strongest first."""
        used = sums[sums[:, _WEIGHT] > 0]
        totals = kde.clusters(*self.directions(used), wanted) @ used if len(used) else used
        totals = totals[np.argsort(-totals[:, _WEIGHT])]
        if self._method == "lrss":
            centres = np.reshape([music(total[_COVARIANCE].reshape(4, 4)) for total in totals], (-1, 3))
        else:
            centres = totals[:, _RATIOS]  # Equations 14 and 22, less a divisor that no angle depends on.
        return np.column_stack([*sphere.to_angles(centres), totals[:, _WEIGHT] / totals[:, _WEIGHT].sum()])
