"""Wide-dynamic-range compression: band levels from the low-delay STFT, gains by a cascade of shelves."""

import numpy as np
from numpy.typing import ArrayLike

from pyhearing import constants as c
from pyhearing.reference import stft

CENTRES_HZ = c.PH_COMPRESSOR_FIRST_CENTRE_HZ * 2 ** (np.arange(c.PH_FITTING_BANDS) / 2)
EDGES_HZ = CENTRES_HZ[:-1] * 2**0.25
FIRST_BINS = np.append(
    c.PH_COMPRESSOR_FIRST_BIN, (EDGES_HZ * c.PH_COMPRESSOR_SIZE / c.PH_RATE_HZ).astype(int) + 1
)
LEVELS_DB_SPL = c.PH_FITTING_STEP_DB * np.arange(c.PH_FITTING_LEVELS)
_DAMPING = c.PH_COMPRESSOR_DAMPING_Q28 / 2**28
_CORNERS = np.tan(np.pi * EDGES_HZ / c.PH_RATE_HZ)


def target_gains_db(gains_db: np.ndarray, levels_db_spl: np.ndarray) -> np.ndarray:
    """Each band's gain at its level; `gains_db` is (bands, levels)."""
    return np.array(
        [np.interp(at, LEVELS_DB_SPL, row) for at, row in zip(levels_db_spl, gains_db, strict=True)]
    )


def _shelf_ratios(gains_db: np.ndarray) -> np.ndarray:
    reached, most = [10 ** (gains_db[0] / 20)], 2.0**c.PH_COMPRESSOR_MAX_STEP_LOG2
    for gain in 10 ** (gains_db[1:] / 20):
        reached.append(min(max(gain, reached[-1] / most), reached[-1] * most))
    return np.divide(reached[1:], reached[:-1])


def response_db(gains_db: np.ndarray, frequencies_hz: ArrayLike) -> np.ndarray:
    """The cascade's gain for fixed band gains."""
    r = _shelf_ratios(gains_db)[:, None]
    s = 1j * np.tan(np.pi * np.atleast_1d(frequencies_hz) / c.PH_RATE_HZ) / (_CORNERS[:, None] * r**0.25)
    shelves = (r * s**2 + _DAMPING * np.sqrt(r) * s + 1) / (s**2 + _DAMPING * s + 1)
    return gains_db[0] + 20 * np.log10(np.abs(shelves)).sum(axis=0)


def band_levels_db_spl(voice: np.ndarray, offsets_db: np.ndarray) -> np.ndarray:
    """(hops, bands): the level of speech that each band's power implies. Full scale is 1."""
    spectra = stft.analyse(voice[:, None], c.PH_COMPRESSOR_SIZE, c.PH_AMPLIFIER_HOP, c.PH_WINDOW_LOW_DELAY)
    power = np.add.reduceat(np.abs(spectra[:, 0, :-1] * 2**c.PH_SAMPLE_BITS) ** 2, FIRST_BINS, axis=1)
    levels = 10 * np.log10(power + 1e-9) + offsets_db
    bands = np.arange(c.PH_FITTING_BANDS)
    return (levels[:, None, :] - c.PH_COMPRESSOR_SPREAD_DB * np.abs(bands[:, None] - bands)).max(axis=2)


def _shelf(samples: np.ndarray, r: float, corner: float, integrators: np.ndarray) -> None:
    g, (first, second) = corner * r**0.25, integrators
    for n, sample in enumerate(samples):
        band = (first + g * (sample - second)) / (1 + g * (g + _DAMPING))
        low = second + g * band
        first, second = 2 * band - first, 2 * low - second
        samples[n] = r * (sample - _DAMPING * band - low) + np.sqrt(r) * _DAMPING * band + low
    integrators[:] = first, second


def compress(voice: np.ndarray, table: np.ndarray, ear: int) -> np.ndarray:
    """`voice` (frames,), in whole hops, for one ear of a `ph_fitting` table."""
    from scipy.signal import lfilter

    hop, fitted = c.PH_AMPLIFIER_HOP, table["ears"][ear]
    curves_db, leak = fitted["gain_db_q8"] / 256, 2.0**-c.PH_COMPRESSOR_DC_SHIFT
    dc = lfilter([0, leak], [1, leak - 1], voice).reshape(-1, hop)
    output = voice.reshape(-1, hop) - dc
    gains_db, base, integrators = curves_db[:, 0].copy(), 0.0, np.zeros((len(_CORNERS), 2))
    for index, levels in enumerate(band_levels_db_spl(voice, table["level_offset_db_q8"] / 256)):
        way = target_gains_db(curves_db, levels) - gains_db
        way -= way.clip(0, 20 * np.log10(2) * c.PH_COMPRESSOR_SLACK_LOG2_Q16 / 65536)
        gains_db += way * np.where(way < 0, fitted["attack_q15"], fitted["release_q15"]) / 32768
        ramp = np.linspace(base, base := 10 ** (gains_db[0] / 20), hop + 1)[1:]
        output[index] = output[index] * ramp + dc[index]
        for shelf in zip(_shelf_ratios(gains_db), _CORNERS, integrators, strict=True):
            _shelf(output[index], *shelf)
    return output.ravel() * table["unity_gain_q20"] / 2**20
