"""Electroacoustic measurements of a chain, in the manner of ANSI S3.22.

A chain maps mono float audio at 16 kHz to one ear's, in step. Levels are the fitting's dB SPL.
"""

from collections.abc import Callable

import numpy as np
from scipy.signal import hilbert, welch

from pyhearing.constants import PH_RATE_HZ
from pyhearing.fitting import Fitting
from pyhearing.fitting.speech_spectrum import speech_density

Chain = Callable[[np.ndarray], np.ndarray]
THIRD_OCTAVES_HZ = np.append(250 * 2 ** (np.arange(14) / 3), 6000)


def _rms_of(level_db_spl: float | np.ndarray, fitting: Fitting) -> np.ndarray:
    return np.power(10, (level_db_spl - fitting.input_db_spl) / 20)


def _tone(frequency_hz: float, levels_db_spl: np.ndarray, fitting: Fitting) -> np.ndarray:
    phase = 2 * np.pi * frequency_hz * np.arange(len(levels_db_spl)) / PH_RATE_HZ
    return np.sqrt(2) * _rms_of(levels_db_spl, fitting) * np.sin(phase)


def third_octave_gains_db(chain: Chain, fitting: Fitting, level_db_spl: float) -> np.ndarray:
    """The acoustic gain at THIRD_OCTAVES_HZ for speech-shaped noise."""
    frames = 4 * PH_RATE_HZ
    shape = np.sqrt(speech_density(np.fft.rfftfreq(frames, 1 / PH_RATE_HZ).clip(1)))
    noise = np.fft.irfft(np.fft.rfft(np.random.default_rng(0).standard_normal(frames)) * shape)
    noise *= _rms_of(level_db_spl, fitting) / noise.std()
    hz, (before, after) = welch(np.stack([noise, chain(noise)])[:, PH_RATE_HZ:], PH_RATE_HZ, nperseg=2048)
    in_band = np.abs(np.log2(hz.clip(1) / THIRD_OCTAVES_HZ[:, None])) <= 1 / 6
    return 10 * np.log10((in_band @ after) / (in_band @ before)) - fitting.unity_gain_db


def attack_and_release_ms(chain: Chain, fitting: Fitting, frequency_hz: float = 2000) -> tuple[float, float]:
    """From a step between 55 and 90 dB SPL until the output stays within 3 dB (up) or 4 dB (down)."""
    stay = round(max(1, 8 * fitting.release_ms / 1000)) * PH_RATE_HZ
    envelope_db = 20 * np.log10(
        np.abs(hilbert(chain(_tone(frequency_hz, np.repeat([55, 90, 55], stay), fitting))))
    )

    def settling_ms(start: int, margin_db: float) -> float:
        after = envelope_db[start : start + stay * 3 // 4]
        outside = np.flatnonzero(np.abs(after - after[-800:].mean()) > margin_db)
        return 1000 * (outside.max(initial=-1) + 1) / PH_RATE_HZ

    return settling_ms(stay, 3), settling_ms(2 * stay, 4)


def distortion_percent(chain: Chain, fitting: Fitting, frequency_hz: int, level_db_spl: float = 70) -> float:
    """Everything but the tone, harmonic or not, against the tone."""
    output = chain(_tone(frequency_hz, np.full(3 * PH_RATE_HZ, level_db_spl), fitting))
    power = np.abs(np.fft.rfft(output[3 * PH_RATE_HZ // 2 :][:PH_RATE_HZ])) ** 2
    return float(100 * np.sqrt(np.delete(power, frequency_hz).sum() / power[frequency_hz]))
