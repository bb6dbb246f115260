"""The tracker's peer: pyroomacoustics' SRP-PHAT, asked for an estimate as often as the tracker gives one."""

import numpy as np
import pyroomacoustics

from pyhearing.constants import PH_RATE_HZ, PH_TRACKER_HOP
from pyhearing.reference.belief import ANGLES_DEG

_FFT_SIZE = 512
_BAND_HZ = [125.0, 7600.0]  # the tracker's
# Hops behind each estimate: the fastest choice, and the 0.7 s that a tracker needs in noise.
WINDOWS = {"SRP-PHAT, 32 ms": 1, "SRP-PHAT, 0.7 s": 35}


def srp_phat_deg(audio: np.ndarray, spacing_m: float, window_hops: int) -> np.ndarray:
    """One angle for each hop of `audio` (samples, 2), on the tracker's own grid."""
    microphones = np.array([[spacing_m / 2, -spacing_m / 2], [0, 0]])
    finder = pyroomacoustics.doa.SRP(microphones, PH_RATE_HZ, _FFT_SIZE, azimuth=np.radians(ANGLES_DEG))
    window = pyroomacoustics.hann(_FFT_SIZE)
    spectra = pyroomacoustics.transform.stft.analysis(audio, _FFT_SIZE, PH_TRACKER_HOP, window).T
    angles_deg = []
    for end in range(1, len(audio) // PH_TRACKER_HOP + 1):
        finder.locate_sources(spectra[..., max(end - window_hops, 0) : end], freq_range=_BAND_HZ)
        angles_deg.append(ANGLES_DEG[finder.grid.values.argmax()])
    return np.array(angles_deg)
