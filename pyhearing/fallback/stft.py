"""Twin of `stft.c`. A state is one int32 array: a header, then the parts whose starts the header lists."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import fft, kernel
from pyhearing.fallback.arith import bit_length, cos_q30, shr_round, sin_q30
from pyhearing.fallback.block import block_bits, block_shift

_SIZE, _HOP, _KIND, _OLDEST, _OLDEST_HOP = range(5)
# Parts. The last is an analysis's `hop_bits` and a synthesis's `frame`.
_TWIDDLES, _WINDOW, _RING, _SCRATCH, _LAST = range(5, 10)
_HEADER_WORDS = 11

_SAMPLE_LIMIT, _FRAME_LIMIT = c.PH_SAMPLE_LIMIT, c.PH_STFT_FRAME_LIMIT
_SAMPLE_LIMIT_BITS, _INVERSE_BITS = c.PH_FFT_FORWARD_BITS + 2, c.PH_FFT_INVERSE_BITS
_MAX_GAIN_BITS = c.PH_STFT_MAX_GAIN_BITS


def _rise_q30(length: int, points: int) -> np.ndarray:
    return np.array([sin_q30(((2 * n + 1) << 29) // length) for n in range(points)], np.int64)


def _analysis_window_q30(size: int, hop: int, window: int) -> np.ndarray:
    if window in (c.PH_WINDOW_HANN, c.PH_WINDOW_HAMMING):
        mean = 1 << 29 if window == c.PH_WINDOW_HANN else c.PH_STFT_HAMMING_MEAN_Q30
        cosines = (cos_q30((n << 32) // size) for n in range(size))
        return np.array([mean - shr_round(((1 << 30) - mean) * cosine, 30) for cosine in cosines])
    fall = size // 2 if window == c.PH_WINDOW_SINE else hop
    return np.concatenate([_rise_q30(size - fall, size - fall), _rise_q30(fall, fall)[::-1]])


def _synthesis_window_q30(size: int, hop: int, window: int) -> np.ndarray:
    first = _analysis_window_q30(size, hop, window)
    if window == c.PH_WINDOW_LOW_DELAY:
        return _rise_q30(hop, 2 * hop) ** 2 // first[-2 * hop :]
    power_q30, phases = np.zeros(hop, np.int64), np.arange(size) % hop
    np.add.at(power_q30, phases, (first**2 + (1 << 29)) >> 30)
    return (first << 30) // power_q30[phases]


def _new_state(size: int, hop: int, window: int, window_q30: np.ndarray, ring: int, last: int) -> np.ndarray:
    parts = [fft.new_twiddles(size), window_q30, np.zeros(ring), np.zeros(size + 2), np.zeros(last)]
    starts = np.cumsum([_HEADER_WORDS, *map(len, parts)])
    return np.concatenate([[size, hop, window, 0, 0], starts, *parts]).astype(np.int32)


def new_analysis(size: int, hop: int, window: int, channels: int) -> np.ndarray:
    window_q30 = _analysis_window_q30(size, hop, window)
    return _new_state(size, hop, window, window_q30, channels * size, -(-size // hop))


def new_synthesis(analysis: np.ndarray) -> np.ndarray:
    size, hop, window = analysis[:_OLDEST].tolist()
    window_q30 = _synthesis_window_q30(size, hop, window)
    return _new_state(size, hop, window, window_q30, len(window_q30), size + 2)


@kernel
def _parts(state: np.ndarray) -> tuple[np.ndarray, ...]:
    return (
        state[state[_TWIDDLES] : state[_WINDOW]],
        state[state[_WINDOW] : state[_RING]],
        state[state[_RING] : state[_SCRATCH]],
        state[state[_SCRATCH] : state[_LAST]],
        state[state[_LAST] :],
    )


@kernel
def _push(analysis: np.ndarray, samples: np.ndarray) -> None:
    _, _, history, _, hop_bits = _parts(analysis)
    size, hop, oldest = analysis[_SIZE], analysis[_HOP], analysis[_OLDEST]
    channels = len(history) // size
    for channel in range(channels):
        for n in range(hop):
            history[channel * size + ((oldest + n) & (size - 1))] = samples[n * channels + channel]
    hop_bits[analysis[_OLDEST_HOP]] = block_bits(samples[: hop * channels])
    analysis[_OLDEST] = (oldest + hop) % size
    analysis[_OLDEST_HOP] = (analysis[_OLDEST_HOP] + 1) % len(hop_bits)


@kernel
def _transform(analysis: np.ndarray, spectra: np.ndarray) -> int:
    twiddles, window_q30, history, scratch, hop_bits = _parts(analysis)
    size, oldest = len(window_q30), analysis[_OLDEST]
    shift = _SAMPLE_LIMIT_BITS
    for n in range(len(hop_bits)):
        shift = min(shift, _SAMPLE_LIMIT_BITS - hop_bits[n])
    for channel in range(len(history) // size):
        frame = spectra[channel * (size + 2) : (channel + 1) * (size + 2)]
        for n in range(size):
            frame[n] = (history[channel * size + ((oldest + n) & (size - 1))] << shift) * window_q30[n] >> 32
        fft.forward(twiddles, frame, scratch)
    return bit_length(size) - 1 - shift


@kernel
def analyse(analysis: np.ndarray, samples: np.ndarray, spectra: np.ndarray) -> int:
    _push(analysis, samples)
    return _transform(analysis, spectra)


@kernel
def synthesise(synthesis: np.ndarray, spectrum: np.ndarray, exponent: int, samples: np.ndarray) -> None:
    twiddles, window_q30, overlap, scratch, frame = _parts(synthesis)
    size, hop, oldest, span = synthesis[_SIZE], synthesis[_HOP], synthesis[_OLDEST], len(overlap)
    raised = _INVERSE_BITS - block_bits(spectrum[: size + 2])
    shift = min(exponent - raised - 1, _MAX_GAIN_BITS)
    if shift > -31:
        block_shift(spectrum[: size + 2], raised, frame)
        fft.inverse(twiddles, frame, scratch)
        limit = _FRAME_LIMIT >> max(shift, 0)
        for n in range(span):
            value = frame[size - span + n]
            if shift < 0:
                sample = (value + (1 << (-shift - 1))) >> -shift
            else:
                sample = min(max(value, -limit), limit) << shift
            at = oldest + n - (0 if oldest + n < span else span)
            overlap[at] += (sample * window_q30[n] + (1 << 29)) >> 30
    for n in range(hop):
        at = oldest + n - (0 if oldest + n < span else span)
        samples[n] = min(max(overlap[at], -_SAMPLE_LIMIT), _SAMPLE_LIMIT)
        overlap[at] = 0
    synthesis[_OLDEST] = (oldest + hop) % span
