"""What the steered tracker hears in each band of a frame. No cue depends on either microphone's gain."""

import numpy as np
from scipy import fft

from pyhearing import constants as c

BANDS = c.PH_CUES_BANDS
_WIDTHS = 2 + 2 * (np.arange(BANDS) // c.PH_CUES_BANDS_PER_WIDTH)
EDGES = c.PH_CUES_FIRST_BIN + np.concatenate([[0], np.cumsum(_WIDTHS)])
CENTRES_HZ = (EDGES[:-1] + EDGES[1:] - 1) / 2 * c.PH_RATE_HZ / c.PH_CUES_FFT


def bands(audio: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `(samples, 2)`: log2 powers `(frames, 2, BANDS)` and complex coherence `(frames, BANDS)`."""
    hop, size = c.PH_TRACKER_HOP, c.PH_CUES_FFT
    frames = audio.T[:, : len(audio) // hop * hop].reshape(2, -1, hop)
    window = np.sin(np.pi * np.arange(1, hop) / hop).astype(audio.dtype)
    tilted = np.diff(frames) * window
    # Folding samples the spectrum of the whole frame with a shorter transform.
    tilted[..., : hop - 1 - size] += tilted[..., size:]
    spectra = fft.rfft(tilted[..., :size])[..., : EDGES[-1]]
    powers = np.add.reduceat(spectra.real**2 + spectra.imag**2, EDGES[:-1], -1) + 1e-18
    cross = np.add.reduceat(spectra[0] * spectra[1].conj(), EDGES[:-1], -1)
    norms = np.sqrt(powers[0] * powers[1])
    is_empty = norms < norms.max(-1, keepdims=True) * 2 ** (-c.PH_CUES_EMPTY_Q16 / 2**16)
    return np.log2(powers).swapaxes(0, 1), cross / norms * ~is_empty


def _nearness(square_distance: np.ndarray) -> np.ndarray:
    return -np.log2(np.maximum(square_distance, 0) + 2.0**-c.PH_CUES_NEAREST_BITS) / 2 - 1


def cues(logs: np.ndarray, coherence: np.ndarray, diffuse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cues, and the present, usual and recent coherence, each as `(frames, ..., BANDS, n)`.

    `diffuse` (..., BANDS) is the coherence of sound from all round. The dots stand for separate scenes.
    """
    levels, balances = logs.mean(-2), logs[..., 0, :] - logs[..., 1, :]
    slow = fast = last = floor = peak = levels[0]
    usual_balance = balances[0]
    previous = recent = usual = np.zeros_like(coherence[0])
    place = np.arange(BANDS, dtype=levels.dtype) / 8 - 2
    below, above = np.clip(np.arange(BANDS) + np.array([[-1], [1]]), 0, BANDS - 1)
    rows, coherences = [], []
    for seen, (level, balance, now) in enumerate(zip(levels, balances, coherence, strict=True)):
        onset = level - fast
        row = [
            (level - slow) / 2,
            onset / 2,
            (level - last) / 2,
            (level - floor) / 2 - 1,
            (level - peak) / 2 + 2,
            (level - level.mean(-1, keepdims=True)) / 4,
            (onset[..., below] + onset[..., above]) / 4,
            abs(balance - usual_balance) - 1,
            _nearness(1 - abs(now) ** 2),
            _nearness(abs(now - previous) ** 2),
            _nearness(abs(now - recent) ** 2),
            _nearness(abs(now - usual) ** 2),
            _nearness(1 - abs(usual) ** 2),
            # The phase of a plane wave turns by as much into a band as out of it.
            _nearness(1 - (now[..., below] * now[..., above] * now.conj() ** 2).real),
            2 * diffuse,
            place,
        ]
        rows.append(np.stack(np.broadcast_arrays(*row), -1))
        coherences.append(np.stack([now, usual, recent], -1))

        # The slow means start fast, so that they forget their first frame.
        rate = 2.0 ** -min(seen.bit_length(), c.PH_CUES_SLOW_SHIFT)
        slow = slow + (level - slow) * rate
        usual_balance = usual_balance + (balance - usual_balance) * rate
        usual = usual + (now - usual) * 2.0**-c.PH_CUES_SLOW_SHIFT
        recent = recent + (now - recent) * 2.0**-c.PH_CUES_RECENT_SHIFT
        fast = fast + onset * 2.0**-c.PH_CUES_FAST_SHIFT
        floor = np.minimum(fast, floor + c.PH_CUES_FLOOR_RISE_Q16 / 2**16)
        peak = np.maximum(level, peak - c.PH_CUES_PEAK_FALL_Q16 / 2**16)
        last, previous = level, now
    return np.stack(rows), np.stack(coherences)
