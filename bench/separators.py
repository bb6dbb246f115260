"""pyroomacoustics' offline separation, as a peer: 2048-point frames, hop 512, 30 iterations."""

import numpy as np
import pyroomacoustics as pra
from scipy.signal import ShortTimeFFT, get_window

from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.scores import SETTLING_FRAMES, si_sdr_db

_STFT = ShortTimeFFT(get_window("hann", 2048), 512, PH_RATE_HZ)
SEPARATORS = {
    "AuxIVA, Laplace": lambda spectra: pra.bss.auxiva(spectra, n_iter=30, model="laplace"),
    "AuxIVA, Gauss": lambda spectra: pra.bss.auxiva(spectra, n_iter=30, model="gauss"),
    "ILRMA": lambda spectra: pra.bss.ilrma(spectra, n_iter=30),
}


def analyse(pair: np.ndarray) -> np.ndarray:
    """(frames, bins, 2)."""
    return np.ascontiguousarray(_STFT.stft(pair.T.astype(float)).T)


def separate(name: str, pair: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The better of the peer's two outputs, picked with the reference."""
    np.random.seed(0)  # noqa: NPY002 (ILRMA starts from NumPy's global generator.)
    outputs = _STFT.istft(SEPARATORS[name](analyse(pair)).T, k1=len(pair))
    return max(outputs, key=lambda output: si_sdr_db(output[SETTLING_FRAMES:], reference[SETTLING_FRAMES:]))
