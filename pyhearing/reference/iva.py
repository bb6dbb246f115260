"""Natural-gradient independent vector analysis for two microphones, after Reddy et al.

    y = W x                                      (4)
    W <- W + eta (I - E[phi(y) y^H]) W           (6)

Row k of the expectation is row k of W V_k W^H, where V_k is the covariance of x with each frame weighted by
source k's score function, so no frames are stored. The diagonal of (6) only sets each row's scale, which
projecting back undoes, and is left out. The paper's score divides by a source's norm over all bins; here it
divides by its power, mostly in nearby bins, and leans on the look direction.

>>> talker = separate(pair, look_deg=60, spacing_m=0.13)  # doctest: +SKIP
"""

import numpy as np

from pyhearing import constants as c
from pyhearing.reference import stft
from pyhearing.reference.demixing import natural_gradient_step, project_back

_STFT = (c.PH_IVA_SIZE, c.PH_IVA_HOP, c.PH_WINDOW_SINE)


def steering_vectors(look_deg: float, spacing_m: float) -> np.ndarray:
    """(bins, 2): a plane wave from the look direction at both microphones."""
    lag_s = spacing_m * np.cos(np.radians(look_deg)) / (c.PH_SOUND_MM_PER_S / 1000)
    frequencies_hz = np.arange(c.PH_IVA_BINS) * c.PH_RATE_HZ / c.PH_IVA_SIZE
    return np.exp(-2j * np.pi * np.outer(frequencies_hz, [0, lag_s]))


def source_variances(y: np.ndarray) -> np.ndarray:
    """(bins, 2) from both outputs (bins, 2): a quarter from all bins, the rest from the nearest 64."""
    blocks = (np.abs(y) ** 2).reshape(c.PH_IVA_BLOCKS, -1, 2).mean(axis=1)
    padded = np.pad(blocks, ((1, 1), (0, 0)), "edge")
    near = np.lib.stride_tricks.sliding_window_view(padded, 4, axis=0)[::2].mean(axis=2)
    variances = blocks.mean(axis=0) / 4 + near * 3 / 4 + 2.0**-c.PH_IVA_VARIANCE_FLOOR_SHIFT
    return variances.repeat(2 * c.PH_IVA_BLOCK_BINS, axis=0)


def direction_weights(x: np.ndarray, steering: np.ndarray) -> np.ndarray:
    """(bins, 2). A row nulls what its covariance holds most of, so the talker's row is shown the rest."""
    off_axis = np.abs(x[:, 0] * steering[:, 1] - x[:, 1]) ** 2 / (2 * np.sum(np.abs(x) ** 2, axis=1) + 1e-12)
    return (off_axis[:, None] + c.PH_IVA_OFF_AXIS_FLOOR_Q15 / 2**15) ** [0.5, -0.5]


class Iva:
    """One frame at a time, from a beam and a null towards the talker."""

    def __init__(self, look_deg: float, spacing_m: float) -> None:
        self.steering = steering_vectors(look_deg, spacing_m)
        self.beam_and_null = np.stack([self.steering.conj(), self.steering.conj() * [1, -1]], axis=1)
        self.w = self.beam_and_null.copy()
        self.filter = project_back(self.w)
        self.v = np.zeros((c.PH_IVA_BINS, 2, 2, 2), complex)
        self.v[:, 1] = np.einsum("fa,fb->fab", self.steering, self.steering.conj()) / 2**c.PH_IVA_PRIOR_SHIFT
        self.power, self.frames = np.zeros(c.PH_IVA_BINS), 0
        self.levels, self.energies = np.full((2, 2), 1e-30)

    def adapt(self, x: np.ndarray) -> None:
        self.frames = min(self.frames + 1, c.PH_IVA_POWER_FRAMES)
        self.power += (np.sum(np.abs(x) ** 2, axis=1) - self.power) / self.frames
        x = x / np.sqrt(self.power + 1e-30)[:, None]
        talker = np.sum(self.filter * x, axis=1)
        score = direction_weights(x, self.steering) / source_variances(
            np.stack([talker, x[:, 0] - talker], 1)
        )
        self.v += (np.einsum("fk,fa,fb->fkab", score, x, x.conj()) - self.v) / 2**c.PH_DEMIXING_FORGET_SHIFT
        natural_gradient_step(self.w, self.v)

        filters = project_back(self.w)
        is_swapped = np.sum(filters * self.steering, axis=1).real < 0.5
        is_bad = is_swapped | (np.abs(filters).max(axis=1) > 1.5 * 2**c.PH_DEMIXING_GAIN_BITS)
        self.w[is_bad] = self.beam_and_null[is_bad]
        self.filter = project_back(self.w)

    def process(self, x: np.ndarray, adapts: bool, floor: float) -> np.ndarray:
        """The talker (bins,) in one frame (bins, 2)."""
        if adapts:
            energies = np.sum(np.abs(x[c.PH_IVA_LEVEL_FIRST_BIN :]) ** 2, axis=0)
            self.energies += (energies - self.energies) / 2**c.PH_IVA_LEVEL_SHIFT
        most = 2 ** (c.PH_IVA_MAX_BALANCE_LOG2_Q16 / 65536)
        x = x * np.sqrt(self.energies[0] / self.energies).clip(1 / most, most)  # Equal microphones.
        talker = np.sum(self.filter * x, axis=1)
        talker += floor * (x[:, 0] - talker)
        if adapts:
            heard, kept = (
                np.sum(np.abs(z[c.PH_IVA_LEVEL_FIRST_BIN :]) ** 2) + 1e-30 for z in (x[:, 0], talker)
            )
            kept = min(kept, heard)
            self.levels += (
                np.array([heard, kept]) * (kept / heard) ** 2 - self.levels
            ) / 2**c.PH_IVA_LEVEL_SHIFT
            self.adapt(x)
        return talker * min(
            np.sqrt(self.levels[0] / self.levels[1]), 2 ** (c.PH_IVA_MAX_LEVEL_LOG2_Q16 / 65536)
        )


def separate(
    pair: np.ndarray,
    look_deg: float,
    spacing_m: float,
    adapts: np.ndarray | None = None,
    attenuation_db: float = c.PH_DEFAULT_ATTENUATION_CDB / 100,
) -> np.ndarray:
    """The talker (frames,) in `pair` (frames, 2). `adapts` says which hops adapt; by default, all."""
    iva = Iva(look_deg, spacing_m)
    spectra = stft.analyse(np.pad(pair, ((0, c.PH_IVA_SIZE), (0, 0))), *_STFT)
    output = np.zeros(spectra[:, 0].shape, complex)
    for hop, frame in enumerate(spectra):
        output[hop, :-1] = iva.process(
            frame[:, :-1].T, adapts is None or adapts[hop], 10 ** (-attenuation_db / 20)
        )
    return stft.synthesise(output, *_STFT)[c.PH_IVA_SIZE - c.PH_IVA_HOP :][: len(pair)]
