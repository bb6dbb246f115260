"""Twin of `iva.c`."""

from typing import Any, NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_IVA_BINS, PH_IVA_BLOCK_BINS, PH_IVA_BLOCKS
from pyhearing.fallback import demixing, gate, kernel
from pyhearing.fallback.arith import (
    bit_length,
    clamp,
    cos_q30,
    exp2,
    log2_q16,
    rsqrt_q28,
    scale64,
    sin_q30,
    sqrt,
)
from pyhearing.fallback.demixing import Parts
from pyhearing.fallback.literals import int64

STFT = (c.PH_IVA_SIZE, c.PH_IVA_HOP, c.PH_WINDOW_SINE)

_SECOND_CHANNEL = c.PH_IVA_SIZE + 2
_FILTER_SHIFT = 31 - c.PH_DEMIXING_FILTER_BITS
_TURN_PER_UM_Q16 = (c.PH_RATE_HZ << 48) // c.PH_IVA_SIZE // (c.PH_SOUND_MM_PER_S * 1000)
_FLOOR_BITS = 24 - c.PH_IVA_VARIANCE_FLOOR_SHIFT
_SCALARS = (
    "gated",
    "spacing_um",
    "steered_cdeg",
    "frames",
    "level_in",
    "level_out",
    "level_q28",
    "balance_q28",
    "adapted",
)
_IVA = np.dtype(
    [(name, np.int64) for name in _SCALARS]
    + [("energies", np.int64, 2), ("power_q30", np.int32, PH_IVA_BINS), ("power_scale", np.int8, PH_IVA_BINS)]
)


class State(NamedTuple):
    iva: Any
    gate: Any
    bins: np.ndarray
    block_power: np.ndarray


def create(spacing_um: int, gated: bool) -> State:
    iva = np.zeros(1, _IVA)[0]
    iva["spacing_um"], iva["gated"] = spacing_um, gated
    bins = np.zeros(PH_IVA_BINS, demixing.DEMIXING)
    return State(iva, gate.create(), bins, np.zeros((2, PH_IVA_BLOCKS), np.int64))


@kernel
def _gather(spectra: np.ndarray, bin: int) -> Parts:
    first, second = 2 * bin, _SECOND_CHANNEL + 2 * bin
    return spectra[first] + 0, spectra[first + 1] + 0, spectra[second] + 0, spectra[second + 1] + 0


@kernel
def _filter(bin: Any, x: Parts) -> Parts:
    w = bin.filter
    re = w[0] * x[0] - w[1] * x[1] + w[2] * x[2] - w[3] * x[3]
    return re >> 31, (w[0] * x[1] + w[1] * x[0] + w[2] * x[3] + w[3] * x[2]) >> 31


@kernel
def _power_of(re: int, im: int) -> int:
    return re * re + im * im


@kernel
def _steer(iva: Any, bins: np.ndarray, look_cdeg: int) -> None:
    cosine = cos_q30(look_cdeg * ((1 << 32) // 36000))
    lag_per_bin = (iva.spacing_um * _TURN_PER_UM_Q16 >> 16) * cosine >> 30
    for bin in range(PH_IVA_BINS):
        bins[bin].steering[0] = cos_q30(bin * lag_per_bin)
        bins[bin].steering[1] = -sin_q30(bin * lag_per_bin)
    iva.steered_cdeg = look_cdeg


@kernel
def _restart(iva: Any, bins: np.ndarray, look_cdeg: int) -> None:
    _steer(iva, bins, look_cdeg)
    for bin in range(PH_IVA_BINS):
        demixing.point(bins[bin])
        re, im = demixing.steering_of(bins[bin])
        for i, on_axis_q30 in enumerate((1 << 30, 1 << 30, re, -im)):
            bins[bin].covariance[i] = 0
            bins[bin].covariance[4 + i] = on_axis_q30 << (
                c.PH_IVA_COVARIANCE_BITS - 30 - c.PH_IVA_PRIOR_SHIFT
            )
        iva.power_q30[bin], iva.power_scale[bin] = 0, -128
    iva.frames = iva.level_in = iva.level_out = 0


@kernel
def _whiten_bin(iva: Any, bin: int, exponent: int, share_q16: int, x: Parts) -> Parts:
    power = _power_of(x[0], x[1]) + _power_of(x[2], x[3]) + 1
    old_scale = iva.power_scale[bin]
    top = max(((bit_length(power) + 1) >> 1) + exponent, old_scale)
    fresh = scale64(power, max(30 - 2 * (top - exponent), -63))
    old = iva.power_q30[bin] >> min(2 * (top - old_scale), 31)
    mean = old + ((fresh - old) * share_q16 >> 16)
    spare = (30 - bit_length(mean)) >> 1
    iva.power_q30[bin], iva.power_scale[bin] = mean << 2 * spare, top - spare

    gain, shift = rsqrt_q28(mean << 2 * spare), max(exponent - (top - spare) - 1, -63)
    first = scale64(x[0] * gain, shift), scale64(x[1] * gain, shift)
    return first[0], first[1], scale64(x[2] * gain, shift), scale64(x[3] * gain, shift)


@kernel
def _whiten(iva: Any, bins: np.ndarray, block_power: np.ndarray, spectra: np.ndarray, exponent: int) -> None:
    iva.frames = min(iva.frames + 1, c.PH_IVA_POWER_FRAMES)
    share_q16 = 65536 // iva.frames
    for block in range(PH_IVA_BLOCKS):
        talker = rest = 0
        for bin in range(block * PH_IVA_BLOCK_BINS, (block + 1) * PH_IVA_BLOCK_BINS):
            x = _whiten_bin(iva, bin, exponent, share_q16, _gather(spectra, bin))
            for i in range(2):
                spectra[2 * bin + i], spectra[_SECOND_CHANNEL + 2 * bin + i] = x[i], x[2 + i]
            y = _filter(bins[bin], x)
            talker += _power_of(y[0], y[1]) >> 18
            rest += _power_of((x[0] >> _FILTER_SHIFT) - y[0], (x[1] >> _FILTER_SHIFT) - y[1]) >> 18
        block_power[0, block], block_power[1, block] = talker, rest


@kernel
def _precision_q30(block_power: np.ndarray, first_block: int) -> int:
    near = total = 0
    for block in range(PH_IVA_BLOCKS):
        total += block_power[block]
    for block in range(first_block - 1, first_block + 3):
        near += block_power[min(max(block, 0), PH_IVA_BLOCKS - 1)]
    variance = total // (4 * PH_IVA_BINS) + 3 * near // (16 * PH_IVA_BLOCK_BINS) + (1 << _FLOOR_BITS)
    return exp2(((30 + _FLOOR_BITS) << 16) - log2_q16(variance))


@kernel
def _off_axis_q14(x: Parts, steering: Parts) -> int:
    re, im = demixing.product(x[:2], steering)
    total = 2 * (_power_of(x[0], x[1]) + _power_of(x[2], x[3])) + 65536
    shift = bit_length(total) - 15
    share_q15 = (_power_of((re >> 30) - x[2], (im >> 30) - x[3]) >> shift << 15) // (total >> shift)
    return sqrt((share_q15 + c.PH_IVA_OFF_AXIS_FLOOR_Q15) << 13)


@kernel
def _adapt(bins: np.ndarray, block_power: np.ndarray, whitened: np.ndarray) -> None:
    for block in range(0, PH_IVA_BLOCKS, 2):
        talker_q30, rest_q30 = _precision_q30(block_power[0], block), _precision_q30(block_power[1], block)
        for bin in range(block * PH_IVA_BLOCK_BINS, (block + 2) * PH_IVA_BLOCK_BINS):
            x = _gather(whitened, bin)
            off_axis = _off_axis_q14(x, demixing.steering_of(bins[bin]))
            weights = talker_q30 * off_axis >> 15, rest_q30 * ((1 << 27) // off_axis) >> 15
            demixing.adapt(bins[bin], x, weights)


@kernel
def _energy_of(spectrum: np.ndarray, shift: int) -> int:
    energy = 0
    for i in range(2 * c.PH_IVA_LEVEL_FIRST_BIN, 2 * PH_IVA_BINS, 2):
        energy += _power_of(spectrum[i] >> shift, spectrum[i + 1] >> shift) >> 6
    return energy


@kernel
def _absolute(energy: int, exponent: int) -> int:
    return energy >> min(22 - 2 * exponent, 63)


@kernel
def _follow_balance(iva: Any, spectra: np.ndarray, exponent: int) -> None:
    for channel in range(2):
        energy = _absolute(_energy_of(spectra[channel * _SECOND_CHANNEL :], int64(_FILTER_SHIFT)), exponent)
        iva.energies[channel] += (energy * 32768 - iva.energies[channel]) >> c.PH_IVA_LEVEL_SHIFT
    gain_q16, most = (
        (log2_q16(iva.energies[0]) - log2_q16(iva.energies[1])) >> 1,
        c.PH_IVA_MAX_BALANCE_LOG2_Q16,
    )
    iva.balance_q28 = exp2(min(max(gain_q16, -most), most) + (28 << 16))


@kernel
def _amplify(spectrum: np.ndarray, gain_q28: int) -> None:
    for i in range(2 * PH_IVA_BINS):
        spectrum[i] = spectrum[i] * gain_q28 >> 28


@kernel
def _follow_level(iva: Any, first: np.ndarray, out: np.ndarray, exponent: int) -> None:
    heard = _energy_of(first, int64(_FILTER_SHIFT))
    kept = min(_energy_of(out, int64(0)), heard)
    weight_q15 = exp2(2 * min(log2_q16(kept) - log2_q16(heard), 0) + (15 << 16))
    iva.level_in += (_absolute(heard, exponent) * weight_q15 - iva.level_in) >> c.PH_IVA_LEVEL_SHIFT
    iva.level_out += (_absolute(kept, exponent) * weight_q15 - iva.level_out) >> c.PH_IVA_LEVEL_SHIFT
    loss_q16 = (log2_q16(iva.level_in) - log2_q16(iva.level_out)) >> 1
    iva.level_q28 = exp2(clamp(loss_q16, 0, c.PH_IVA_MAX_LEVEL_LOG2_Q16) + (28 << 16))


@kernel
def _demix(bins: np.ndarray, spectra: np.ndarray, floor_q15: int, out: np.ndarray) -> None:
    for bin in range(PH_IVA_BINS):
        x = _gather(spectra, bin)
        y = _filter(bins[bin], x)
        for i in range(2):
            out[2 * bin + i] = y[i] + (((x[i] >> _FILTER_SHIFT) - y[i]) * floor_q15 >> 15)
    out[2 * PH_IVA_BINS] = out[2 * PH_IVA_BINS + 1] = 0


@kernel
def enhance(state: State, spectra: np.ndarray, exponent: int, steering: Any, out: np.ndarray) -> int:
    iva, bins = state.iva, state.bins
    order = gate.update(state.gate, steering)
    iva.adapted = order >= (gate.ADAPT if iva.gated else gate.REST)
    if order == gate.WAIT:
        for i in range(_SECOND_CHANNEL):
            out[i] = spectra[i]
        return exponent
    if order == gate.RESTART:
        _restart(iva, bins, state.gate.look_cdeg)
    if iva.adapted:
        _follow_balance(iva, spectra, exponent)
    _amplify(spectra[_SECOND_CHANNEL:], iva.balance_q28)
    _demix(bins, spectra, steering.floor_q15, out)
    if iva.adapted:
        if iva.steered_cdeg != state.gate.look_cdeg:
            _steer(iva, bins, state.gate.look_cdeg)
        _follow_level(iva, spectra, out, exponent)
        _whiten(iva, bins, state.block_power, spectra, exponent)
        _adapt(bins, state.block_power, spectra)
    _amplify(out, iva.level_q28)
    return exponent + _FILTER_SHIFT


@kernel
def adapted(state: State) -> int:
    return state.iva.adapted
