"""Plane waves at a pair of microphones, for the tracker's tests."""

import numpy as np

from pyhearing.constants import PH_TRACKER_HOP


def plane_wave(signal, angle_deg, spacing_m=0.13):
    """At 0 degrees the second channel is the later one."""
    delay_s = spacing_m * np.cos(np.radians(angle_deg)) / 343
    turns = np.fft.rfftfreq(len(signal), 1 / 16000) * delay_s
    return np.stack([signal, np.fft.irfft(np.fft.rfft(signal) * np.exp(-2j * np.pi * turns), len(signal))], 1)


def with_hiss(pair, level=3e-4):
    return pair + np.random.default_rng(0).standard_normal(pair.shape) * level


def core_hops(audio):
    """int32 `(samples, 2)` as the core holds it: `(hops, 2, PH_TRACKER_HOP)`."""
    whole = len(audio) // PH_TRACKER_HOP * PH_TRACKER_HOP
    return np.ascontiguousarray(audio[:whole].reshape(-1, PH_TRACKER_HOP, 2).swapaxes(1, 2))
