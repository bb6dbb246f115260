"""Users' arrays on their way into the core and out: checks, sample formats and rates."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr
from numpy.typing import ArrayLike, DTypeLike

from pyhearing.constants import PH_RATE_HZ, PH_SAMPLE_BITS, PH_SAMPLE_LIMIT
from pyhearing.errors import InputError
from pyhearing.options import number_in

MIN_RATE_HZ, MAX_RATE_HZ = 4_000, 768_000
BLOCK_FRAMES = 1 << 15
FULL_SCALE = 1 << PH_SAMPLE_BITS
MAX_FLOAT_PEAK = (PH_SAMPLE_LIMIT + 1) / FULL_SCALE


def check_rate(rate: float) -> int:
    return round(number_in("the sample rate", rate, MIN_RATE_HZ, MAX_RATE_HZ, "Hz"))


def check_audio(audio: ArrayLike, channels: int) -> np.ndarray:
    """`audio` as a `(frames, channels)` array of a known sample type. `to_core` checks the values."""
    array = np.asarray(audio)
    if array.ndim != 2 or array.shape[1] != channels:
        raise InputError(_shape_problem(array.shape, channels))
    if array.dtype.kind != "f" and not (array.dtype.kind in "iu" and array.dtype.itemsize <= 4):
        raise InputError(f"audio must be floats, or integers of 8 to 32 bits, not {array.dtype}")
    return array


def _shape_problem(shape: tuple[int, ...], channels: int) -> str:
    if len(shape) == 1 or shape[1:] == (1,):
        return f"the audio is mono (shape {shape}); {channels} channels are needed, as (frames, {channels})"
    if len(shape) == 2 and shape[0] == channels:
        return f"audio must be (frames, channels), but {shape} looks like (channels, frames): transpose it"
    return f"audio must have {channels} channels, as (frames, {channels}), not shape {shape}"


def _check_floats(audio: np.ndarray) -> None:
    peak = float(np.abs(audio).max(initial=0))
    if not peak <= MAX_FLOAT_PEAK:
        if not np.isfinite(peak):
            raise InputError("the audio contains NaN or infinity")
        raise InputError(
            f"float audio must span -1 to 1, but its peak is {peak:g}: "
            "if it is scaled like 16-bit integers, divide by 32768"
        )


def to_core(audio: np.ndarray) -> np.ndarray:
    """Contiguous int16 (the same memory where possible), or int32 with full scale at 2^27."""
    if audio.dtype == np.int16:
        return np.require(audio, requirements=("C", "A"))
    if audio.dtype.kind == "f":
        _check_floats(audio)
        scaled = np.multiply(audio, np.float32(FULL_SCALE), order="C")
        return np.rint(scaled, out=scaled).astype(np.int32)
    bits = 8 * audio.dtype.itemsize
    word = audio.astype(np.int32, order="C") << (32 - bits)
    if audio.dtype.kind == "u":
        word ^= -(1 << 31)
    return word >> (31 - PH_SAMPLE_BITS)


def widen(samples: np.ndarray) -> np.ndarray:
    """Core samples of either width as int32."""
    if samples.dtype != np.int16:
        return samples
    wide = samples.astype(np.int32)
    wide <<= PH_SAMPLE_BITS - 15
    return wide


def from_core(samples: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """The core's int16 or int32 samples as `dtype`, rounded and clipped to its range."""
    dtype = np.dtype(dtype)
    if samples.dtype == dtype == np.int16:
        return samples
    full_scale = 1 << 15 if samples.dtype == np.int16 else FULL_SCALE
    if dtype.kind == "f":
        wide = np.promote_types(dtype, np.float32)
        return np.multiply(samples, 1 / full_scale, dtype=wide).astype(dtype, copy=False)
    half_range = 1 << (8 * dtype.itemsize - 1)
    signed = np.clip(np.floor(samples * (half_range / full_scale) + 0.5), -half_range, half_range - 1)
    return (signed + half_range if dtype.kind == "u" else signed).astype(dtype)


def split(audio: np.ndarray) -> Iterator[np.ndarray]:
    """Views that fit the cache, so that conversions need no second copy of a long recording."""
    return (audio[start : start + BLOCK_FRAMES] for start in range(0, len(audio), BLOCK_FRAMES))


def resample(blocks: Iterable[np.ndarray], from_rate: int, to_rate: int) -> Iterator[np.ndarray]:
    """`(frames, channels)` blocks of core samples at another rate, with no shift in time.

    They may overshoot PH_SAMPLE_LIMIT, where the core clips them.
    """
    if from_rate == to_rate:
        yield from blocks
        return
    stream = None
    for block in blocks:
        stream = stream or soxr.ResampleStream(from_rate, to_rate, block.shape[1], "int32")
        yield stream.resample_chunk(widen(block))
    if stream:
        yield stream.resample_chunk(widen(block[:0]), last=True)


def core_blocks(blocks: Iterable[np.ndarray], rate: int, core_rate: int = PH_RATE_HZ) -> Iterator[np.ndarray]:
    """Users' blocks as int16 or int32 core samples at `core_rate`."""
    return resample(map(to_core, blocks), rate, core_rate)
