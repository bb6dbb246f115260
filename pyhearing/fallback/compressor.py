"""Twin of `compressor.c`. The state holds a copy of the fitting."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_COMPRESSOR_SHELVES, PH_EARS, PH_FITTING_BANDS, PH_FITTING_LEVELS
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import cos_q30, exp2, log2_q16, sat32, sin_q30

_LEVEL_STEP_Q8 = c.PH_FITTING_STEP_DB << 8
_HEADROOM_BITS = c.PH_COMPRESSOR_HEADROOM_BITS
_EAR_BANDS = (PH_EARS, PH_FITTING_BANDS)
_COMPRESSOR = np.dtype(
    [
        ("gain_db_q8", np.int64, (*_EAR_BANDS, PH_FITTING_LEVELS)),
        *((name, np.int64, _EAR_BANDS) for name in ("attack_q15", "release_q15", "gain_log2_q16")),
        *((name, np.int64, PH_FITTING_BANDS) for name in ("level_offset_db_q8", "end_bin", "level_db_q8")),
        ("unity_gain_q20", np.int64),
        ("corner_log2_q16", np.int64, PH_COMPRESSOR_SHELVES),
        *((name, np.int64, PH_EARS) for name in ("base_gain_q16", "dc")),
        ("integrators", np.int64, (PH_EARS, PH_COMPRESSOR_SHELVES, 2)),
    ]
)


def create(table: np.ndarray | None) -> Any:
    """`table` is a `ph_fitting`. With None the state is only there to give the chain one type."""
    state = np.zeros(1, _COMPRESSOR)[0]
    if table is None:
        return state
    for name in ("unity_gain_q20", "level_offset_db_q8"):
        state[name] = table[name]
    for name in ("gain_db_q8", "attack_q15", "release_q15"):
        state[name] = table["ears"][name]
    for band in range(PH_COMPRESSOR_SHELVES):
        ratio_q24 = exp2((24 << 16) + band * 32768 + 16384)
        cycles_q30 = ratio_q24 * ((c.PH_COMPRESSOR_FIRST_CENTRE_HZ << 16) // c.PH_RATE_HZ) >> 10
        state["end_bin"][band] = (cycles_q30 * c.PH_COMPRESSOR_SIZE >> 30) + 1
        state["corner_log2_q16"][band] = log2_q16(sin_q30(2 * cycles_q30)) - log2_q16(cos_q30(2 * cycles_q30))
    state["end_bin"][-1] = c.PH_COMPRESSOR_SIZE // 2
    for ear, band in np.ndindex(_EAR_BANDS):
        state["gain_log2_q16"][ear, band] = _target_log2_q16(state["gain_db_q8"][ear, band], 0)
    return state


@kernel
def _target_log2_q16(gain_db_q8: np.ndarray, level_db_q8: int) -> int:
    level = min(max(level_db_q8, 0), (PH_FITTING_LEVELS - 1) * _LEVEL_STEP_Q8 - 1)
    knot, past = level // _LEVEL_STEP_Q8, level % _LEVEL_STEP_Q8
    weighted = gain_db_q8[knot] * (_LEVEL_STEP_Q8 - past) + gain_db_q8[knot + 1] * past
    return weighted * (c.PH_LOG2_PER_DB_Q24 * 256 // _LEVEL_STEP_Q8) >> 24


@kernel
def measure(state: Any, spectrum: np.ndarray, exponent: int) -> None:
    level, start = state.level_db_q8, c.PH_COMPRESSOR_FIRST_BIN
    for band in range(PH_FITTING_BANDS):
        power = 0
        for i in range(2 * start, 2 * state.end_bin[band]):
            power += (spectrum[i] >> 3) * (spectrum[i] >> 3)
        start = state.end_bin[band]
        log2_power_q16 = log2_q16(power) + (min(max(exponent + 3, -64), 64) << 17)
        level[band] = (log2_power_q16 * c.PH_DB_PER_LOG2_Q16 >> 25) + state.level_offset_db_q8[band]
    for band in range(1, PH_FITTING_BANDS):
        level[band] = max(level[band], level[band - 1] - (c.PH_COMPRESSOR_SPREAD_DB << 8))
    for band in range(PH_FITTING_BANDS - 2, -1, -1):
        level[band] = max(level[band], level[band + 1] - (c.PH_COMPRESSOR_SPREAD_DB << 8))


@kernel
def _follow_levels(state: Any, ear: int, count: int) -> None:
    for band in range(PH_FITTING_BANDS):
        target = _target_log2_q16(state.gain_db_q8[ear, band], state.level_db_q8[band])
        way = target - state.gain_log2_q16[ear, band]
        way -= min(max(way, 0), c.PH_COMPRESSOR_SLACK_LOG2_Q16)
        share_q15 = state.attack_q15[ear, band] if way < 0 else state.release_q15[ear, band]
        state.gain_log2_q16[ear, band] += (way * (share_q15 * count // c.PH_AMPLIFIER_HOP) + (1 << 14)) >> 15


@kernel
def _take_signal(total: int, shift: int) -> int:
    rounded, limit = total + (1 << (shift - 1)), 1 << (c.PH_COMPRESSOR_SIGNAL_BITS + shift - 32)
    return (min(max(rounded >> 32, -limit), limit - 1) << (32 - shift)) + ((rounded & 0xFFFFFFFF) >> shift)


@kernel
def _apply_base_gain(state: Any, ear: int, samples: np.ndarray, output: np.ndarray) -> None:
    count, dc = len(samples), state.dc[ear]
    end = exp2(state.gain_log2_q16[ear, 0] + (16 << 16))
    step = (end - state.base_gain_q16[ear]) * (65536 // count) >> 16
    for n in range(count):
        varying, gain = samples[n] - dc, end - step * (count - 1 - n)
        total = varying * gain + (dc << 16)
        output[n] = _take_signal(total, 16 + _HEADROOM_BITS)
        dc += (varying + (1 << (c.PH_COMPRESSOR_DC_SHIFT - 1))) >> c.PH_COMPRESSOR_DC_SHIFT
    state.base_gain_q16[ear], state.dc[ear] = end, dc


@kernel
def _apply_shelf(integrators: np.ndarray, corner_log2_q16: int, r_log2_q16: int, samples: np.ndarray) -> None:
    g_q28 = exp2(corner_log2_q16 + (r_log2_q16 >> 2) + (28 << 16))
    keep_q28 = exp2((84 << 16) - log2_q16((1 << 56) + g_q28 * (g_q28 + c.PH_COMPRESSOR_DAMPING_Q28)))
    feed_q28 = g_q28 * keep_q28 >> 28
    r_q26 = exp2(r_log2_q16 + (26 << 16))
    band_q26 = (exp2((r_log2_q16 >> 1) + (26 << 16)) - r_q26) * c.PH_COMPRESSOR_DAMPING_Q28 >> 28
    limit = 2 << c.PH_COMPRESSOR_SIGNAL_BITS
    first, second = min(max(integrators[0], -limit), limit), min(max(integrators[1], -limit), limit)
    for n in range(len(samples)):
        band = (keep_q28 * first + feed_q28 * (samples[n] - second) + (1 << 27)) >> 28
        low = second + ((g_q28 * band + (1 << 27)) >> 28)
        first, second = 2 * band - first, 2 * low - second
        total = r_q26 * samples[n] + band_q26 * band + ((1 << 26) - r_q26) * low
        samples[n] = _take_signal(total, 26)
    integrators[0], integrators[1] = first, second


@kernel
def apply(state: Any, ear: int, samples: np.ndarray, output: np.ndarray) -> None:
    _follow_levels(state, ear, len(samples))
    _apply_base_gain(state, ear, samples, output)

    max_step = c.PH_COMPRESSOR_MAX_STEP_LOG2 << 16
    reached = state.gain_log2_q16[ear, 0]
    for shelf in range(PH_COMPRESSOR_SHELVES):
        step = min(max(state.gain_log2_q16[ear, shelf + 1] - reached, -max_step), max_step)
        _apply_shelf(state.integrators[ear, shelf], state.corner_log2_q16[shelf], step, output)
        reached += step
    for n in range(len(output)):
        output[n] = sat32(output[n] * state.unity_gain_q20 >> (20 - _HEADROOM_BITS))
