"""Extended STOI (Jensen and Taal, 2016). It is tested against pystoi, whose import takes a second."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from pyhearing.constants import PH_RATE_HZ

_RATE_HZ, _FRAME, _HOP, _FFT_SIZE = 10_000, 256, 128, 512
_SEGMENT_FRAMES, _DYNAMIC_RANGE_DB = 30, 40
_WINDOW = np.hanning(_FRAME + 2)[1:-1]
# Of 15 third-octaves centred from 150 Hz up, in bins.
_BAND_EDGES = np.rint(150 * 2 ** ((np.arange(16) - 0.5) / 3) * _FFT_SIZE / _RATE_HZ).astype(int)


def _frames(sound: np.ndarray) -> np.ndarray:
    return sliding_window_view(sound, _FRAME)[::_HOP] * _WINDOW


def _standardised(values: np.ndarray, axis: int) -> np.ndarray:
    centred = values - values.mean(axis, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=axis, keepdims=True) + 1e-12)


def _segments(frames: np.ndarray) -> np.ndarray:
    """`(segments, bands, 30)` envelopes of the frames joined up, standardised in time and then over bands."""
    joined = np.pad(frames[:, :_HOP], ((0, 1), (0, 0))) + np.pad(frames[:, _HOP:], ((1, 0), (0, 0)))
    power = np.abs(np.fft.rfft(_frames(joined.ravel()), _FFT_SIZE)) ** 2
    envelopes = np.sqrt(np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1])
    return _standardised(_standardised(sliding_window_view(envelopes, _SEGMENT_FRAMES, axis=0), 2), 1)


def estoi(reference: np.ndarray, heard: np.ndarray) -> float | None:
    """Both `(frames,)` at 16 kHz and in step. None for under 0.4 s of sound."""
    if len(reference) * _RATE_HZ < (_FRAME + 1) * PH_RATE_HZ:
        return None
    clean, degraded = (_frames(soxr.resample(sound, PH_RATE_HZ, _RATE_HZ)) for sound in (reference, heard))
    levels = np.linalg.norm(clean, axis=1)
    has_sound = levels > levels.max() * 10 ** (-_DYNAMIC_RANGE_DB / 20)
    if has_sound.sum() < _SEGMENT_FRAMES:
        return None
    return float((_segments(clean[has_sound]) * _segments(degraded[has_sound])).sum(axis=1).mean())
