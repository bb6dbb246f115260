"""The default locator's vectors and features. Levels are the log2 of an energy."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from pyhearing import constants as c

_BANDS = c.PH_INTENSITY_BANDS
_LEVEL = 2.0**-8  # the unit of the core's constants


class Cues(NamedTuple):
    features: np.ndarray  # (frames, bands, 48)
    vectors: np.ndarray  # (frames, bands, 15, 3), in the order of PH_INTENSITY_*
    levels: np.ndarray  # (frames, bands)


def _energy(z: np.ndarray) -> np.ndarray:
    return np.sum(np.abs(z) ** 2, -1, keepdims=True) + 1e-30


def _flow(z: np.ndarray) -> np.ndarray:
    """The complex intensity of `(..., 4)`."""
    return 2 * z[..., :3] * z[..., 3:].conj()


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sum(a * b, -1)


def _before(x: np.ndarray, first: np.ndarray | float = 0) -> np.ndarray:
    return np.concatenate([np.broadcast_to(first, x[:1].shape), x[:-1]])


def _mean(x: np.ndarray, frames: int) -> np.ndarray:
    return signal.lfilter([1 / frames], [1, 1 / frames - 1], x, axis=0)


def _followers(level: np.ndarray) -> np.ndarray:
    """The smooth level, floor, peak and top: before the first frame, and after each."""
    rows = [np.stack([level[0]] * 4)]
    for now in level:
        smooth, floor, peak, top = rows[-1]
        smooth = smooth + (now - smooth) / 4
        creep = c.PH_INTENSITY_FLOOR_RISE + np.floor((smooth - floor) / _LEVEL / 128)
        peak, top = peak - c.PH_INTENSITY_PEAK_FALL * _LEVEL, top - c.PH_INTENSITY_TOP_FALL * _LEVEL
        rows.append(
            np.stack([smooth, np.minimum(smooth, floor + creep * _LEVEL), *np.maximum(now, [peak, top])])
        )
    return np.stack(rows, 1)


def _trail(last: np.ndarray, last_rise: np.ndarray, trail_rise: np.ndarray) -> np.ndarray:
    rows = [np.zeros_like(last[0])]
    for vector, step in zip(
        last, last_rise / (trail_rise + c.PH_INTENSITY_TRAIL_PRIOR * _LEVEL), strict=True
    ):
        rows.append(rows[-1] + (vector - rows[-1]) * step[:, None])
    return np.stack(rows[1:])


def analyse(spectra: np.ndarray) -> Cues:
    """`(frames, 4, bins)` under a Hann window, with no frame of digital silence."""
    bins = spectra.transpose(0, 2, 1)[:, c.PH_INTENSITY_FIRST_BIN :][:, : 2 * _BANDS]
    pair = np.stack([bins[:, 0::2], bins[:, 1::2]])
    parts = np.stack([*pair, pair[0] + 1j * pair[1], pair[0] - 1j * pair[1]])
    energy = _energy(pair).sum(0)
    whole = _flow(pair).real.sum(0) / energy
    low, high, early, late = _flow(parts).real / _energy(parts)
    level = np.log2(energy[..., 0])
    low_level, high_level, early_level, late_level = np.log2(_energy(parts)[..., 0])
    quadrature = _flow(pair).imag / energy
    reactive = 2 * np.sum(quadrature * _dot(quadrature, whole)[..., None], 0)
    power = np.sum(np.abs(pair[..., :3]) ** 2, 0) / energy

    followers = _followers(level)
    smooth, floor, peak, top = followers[:, :-1]
    expected = np.maximum(smooth, floor + c.PH_INTENSITY_FLOOR_MARGIN * _LEVEL)
    rise = np.clip(level - expected, 0, c.PH_INTENSITY_MAX_RISE * _LEVEL)
    last, last_late, trail_rise = _before(whole), _before(late), 8 * _mean(_before(rise), 8)
    neighbours = np.arange(-c.PH_INTENSITY_NEAR_BANDS, c.PH_INTENSITY_NEAR_BANDS + 1) != 0
    rising = np.concatenate([whole, np.ones_like(energy)], -1) * rise[..., None]
    around = ndimage.correlate1d(rising, neighbours, 1, mode="constant")
    frame = np.broadcast_to(rising.sum(1, keepdims=True), rising.shape)
    near = around[..., :3] / (around[..., 3:] + c.PH_INTENSITY_NEAR_PRIOR * _LEVEL)
    wide = frame[..., :3] / (frame[..., 3:] + c.PH_INTENSITY_WIDE_PRIOR * _LEVEL)
    slow, trail, recent = _mean(last, 16), _trail(last, _before(rise), trail_rise), _mean(_before(wide), 4)

    def of_level(difference: np.ndarray) -> np.ndarray:
        return np.clip(difference / 4, -4, 127 / 32)

    def of_length(vector: np.ndarray) -> np.ndarray:
        return 4 * _dot(vector, vector) - 2

    onset = of_level(2 * (level - _before(level, level[0])))
    beside = np.pad(level, [(0, 0), (1, 1)], "edge")
    below, above = beside[:, :-2], beside[:, 2:]
    frame_top = followers[3, 1:].max(1, keepdims=True)
    features = [
        *(onset, _before(onset), of_level(2 * (level - smooth))),
        *map(of_level, (level - peak, level - top, level - floor, smooth - floor)),
        *map(of_level, (2 * (low_level - high_level), 2 * (early_level - late_level))),
        of_level(2 * (early_level - _before(late_level, level[0]))),
        4 * power.sum(-1) - 2,
        4 * _dot(quadrature, quadrature).sum(0) - 0.5,
        4 * np.sum(quadrature[..., 2] ** 2, 0) - 0.25,
        4 * _dot(reactive, whole),
        *map(of_length, (whole, low, high, early, late)),
        *(2 * _dot(low, high), 2 * _dot(early, late), 2 * _dot(early, last_late)),
        *(2 * whole[..., 2], 2 * early[..., 2]),
        *(
            x
            for one in (last, slow, trail, near, wide, recent)
            for x in (2 * _dot(whole, one), of_length(one))
        ),
        *(2 * near[..., 2], 2 * slow[..., 2], 4 * _mean(_dot(whole, whole), 8) - 2),
        *(of_level(trail_rise), of_level(around[..., 3]), frame[..., 3] / 64),
        *(of_level(2 * level - below - above), of_level(below - above), of_level(level - frame_top) / 2 + 1),
        of_level(2 * (level.max(1, keepdims=True) - frame_top)),
        of_level(np.sum(level - followers[1, 1:], 1, keepdims=True) / 64),
        (2 * np.arange(_BANDS) - _BANDS) / 32,
    ]
    vectors = [whole, low, high, early, late, reactive, last, last_late, slow, trail, near, wide, recent]
    return Cues(
        np.stack(np.broadcast_arrays(*features), -1), np.stack([*vectors, power, whole**2], -2), level
    )
