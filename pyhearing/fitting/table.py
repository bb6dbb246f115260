"""A fitting as the core's `ph_fitting` table, and as C source."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import least_squares

from pyhearing import constants as c
from pyhearing.constants import PH_FITTING_BANDS, PH_FITTING_LEVELS
from pyhearing.fitting.audiogram import EARS
from pyhearing.fitting.speech_spectrum import speech_density
from pyhearing.reference import compressor, stft

if TYPE_CHECKING:
    from pyhearing.fitting import Fitting

_EAR = np.dtype(
    [
        ("gain_db_q8", np.int16, (PH_FITTING_BANDS, PH_FITTING_LEVELS)),
        ("attack_q15", np.int16, PH_FITTING_BANDS),
        ("release_q15", np.int16, PH_FITTING_BANDS),
    ]
)
TABLE = np.dtype(
    [
        ("ceiling", np.int32),
        ("unity_gain_q20", np.int32),
        ("level_offset_db_q8", np.int32, PH_FITTING_BANDS),
        ("ears", _EAR, 2),
    ]
)

_DESIGN_HZ = 250 * 2 ** (np.arange(-2, 29) / 6)
_LOWEST_BAND_DB = -6  # A band may dip, to sharpen the rise to the next.
_HOP_MS = 1000 * c.PH_AMPLIFIER_HOP / c.PH_RATE_HZ
# A fast attack rides the peaks of a noisy band, so its level reads high by about this much.
_PEAK_BIAS_DB = 1.2
# ANSI S3.22: a tone steps between two levels, and the output has settled within these margins.
_STEP_DB_SPL, _ATTACK_MARGIN_DB, _RELEASE_MARGIN_DB = (55, 90), 3, 4
# A rise acts within its own hop; a fall shows only once the window has passed it.
_ATTACK_LAG_MS, _RELEASE_LAG_MS = -1.25, 14.5


def _band_shares_db() -> np.ndarray:
    """Each band's part of the power of speech."""
    bin_hz = c.PH_RATE_HZ / c.PH_COMPRESSOR_SIZE
    density = speech_density(np.arange(1, c.PH_COMPRESSOR_SIZE // 2) * bin_hz)
    return 10 * np.log10(np.add.reduceat(density * bin_hz, compressor.FIRST_BINS - 1))


def _band_gains_db(fitting: "Fitting", ear: str, level_db_spl: float) -> np.ndarray:
    """The band gains whose shelves together come closest to the prescription, staying under the cap."""
    wanted = fitting.gain_db(ear, _DESIGN_HZ, level_db_spl)
    plain = fitting.gain_db(ear, compressor.CENTRES_HZ, level_db_spl)
    if np.ptp(wanted) == 0:
        return plain

    def misfit(gains_db: np.ndarray) -> np.ndarray:
        response = compressor.response_db(gains_db, _DESIGN_HZ)
        over_cap = (response - fitting.max_gain_db).clip(0)
        return np.concatenate([response - wanted, 2 * over_cap, 0.15 * (gains_db - plain)])

    gains = least_squares(misfit, plain, bounds=(_LOWEST_BAND_DB, fitting.max_gain_db), ftol=1e-4).x
    overshoot_db = compressor.response_db(gains, np.geomspace(50, 7950, 200)).max() - fitting.max_gain_db
    return gains - max(overshoot_db, 0)


def _share_q15(time_ms: float, swing_db: np.ndarray, margin_db: float) -> np.ndarray:
    """The smoothing that brings a swing of the gain within `margin_db` in that time.

    A band whose swing hardly leaves the margin has no such time, and moves with its neighbours.
    """
    timed = np.flatnonzero(swing_db > 1.25 * margin_db)
    decay = np.ones(len(swing_db))
    if len(timed):
        decay = np.interp(np.arange(len(swing_db)), timed, np.log(swing_db[timed] / margin_db))
    return np.clip(np.round(32768 * -np.expm1(-decay * _HOP_MS / time_ms)), 2, 32767)


def _tone_swings_db(gains_db: np.ndarray, shares_db: np.ndarray) -> np.ndarray:
    """How far the gain at each band's centre moves when a tone there makes the standard step."""
    bands = np.arange(PH_FITTING_BANDS)
    swings = np.empty(PH_FITTING_BANDS)
    for band, centre_hz in enumerate(compressor.CENTRES_HZ):
        levels = -shares_db[band] - _PEAK_BIAS_DB - c.PH_COMPRESSOR_SPREAD_DB * np.abs(bands - band)
        soft, loud = (compressor.target_gains_db(gains_db, levels + tone_db) for tone_db in _STEP_DB_SPL)
        swings[band] = (compressor.response_db(soft, centre_hz) - compressor.response_db(loud, centre_hz))[0]
    return swings


def design_table(fitting: "Fitting") -> np.ndarray:
    table = np.zeros((), TABLE)
    table["ceiling"] = fitting.ceiling
    table["unity_gain_q20"] = round(2**20 * 10 ** (fitting.unity_gain_db / 20))
    shares_db = _band_shares_db()
    window = stft.analysis_window(c.PH_WINDOW_LOW_DELAY, c.PH_COMPRESSOR_SIZE, c.PH_AMPLIFIER_HOP)
    full_scale_db = 10 * np.log10(4.0**c.PH_SAMPLE_BITS * len(window) / 2 * np.sum(window**2))
    table["level_offset_db_q8"] = np.round(
        256 * (fitting.input_db_spl - full_scale_db - shares_db - _PEAK_BIAS_DB)
    )
    for index, ear in enumerate(EARS):
        gains_db = np.stack(
            [_band_gains_db(fitting, ear, level) for level in compressor.LEVELS_DB_SPL.tolist()], axis=1
        )
        swings_db = _tone_swings_db(gains_db, shares_db)
        table["ears"][index] = (
            np.round(256 * gains_db.clip(c.PH_FITTING_MIN_GAIN_DB)),
            _share_q15(fitting.attack_ms - _ATTACK_LAG_MS, swings_db, _ATTACK_MARGIN_DB),
            _share_q15(fitting.release_ms - _RELEASE_LAG_MS, swings_db, _RELEASE_MARGIN_DB),
        )
    return table


def fitting_source(fitting: "Fitting") -> str:
    """C source that defines `const ph_fitting ph_fitting_user`."""

    def braces(values: np.ndarray) -> str:
        return "{" + ", ".join(map(str, values.tolist())) + "}"

    table = fitting.table
    lines = [
        f"/* Written by pyhearing export: {fitting.rule}, gain up to {fitting.max_gain_db:g} dB, ceiling "
        f"{fitting.ceiling_db_spl:g} dB SPL.",
        f" * Valid only where an RMS of 0 dBFS is {fitting.input_db_spl:g} dB SPL in and "
        f"{fitting.output_db_spl:g} dB SPL out. */",
        '#include "pyhearing.h"\n',
        "const ph_fitting ph_fitting_user = {",
        f"    {table['ceiling']}, {table['unity_gain_q20']},",
        f"    {braces(table['level_offset_db_q8'])},\n    {{",
    ]
    for name, ear in zip(EARS, table["ears"], strict=True):
        lines += [
            f"        {{/* {name} */\n         {{",
            *(f"             {braces(b)}," for b in ear["gain_db_q8"]),
        ]
        lines += [
            "         },",
            f"         {braces(ear['attack_q15'])},",
            f"         {braces(ear['release_q15'])}}},",
        ]
    return "\n".join([*lines, "    }};\n"])
