"""Thousands of training rooms: an image method that takes milliseconds, with a head and real microphones.

The scored scenes use pyroomacoustics, which is fifty times slower and has neither.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from pyhearing.constants import PH_RATE_HZ, PH_SOUND_MM_PER_S
from pyhearing.fallback import kernel
from pyhearing.scenes.pair import PairRoom

SOUND_M_PER_S = PH_SOUND_MM_PER_S / 1000
TAPS = 6144
_OVERSAMPLING = 8
_LEAD_TAPS = 40
_FREQUENCY_HZ = fft.rfftfreq(TAPS, 1 / PH_RATE_HZ)


@kernel
def _add_images(
    offsets_m: np.ndarray,
    gains: np.ndarray,
    axis_m: np.ndarray,
    head: np.ndarray,
    reach_m: float,
    out: np.ndarray,
) -> None:
    """Add each image to `out[0]` (2, fine taps), and to `out[1]` by how far behind the head it lies."""
    taps_per_m = _OVERSAMPLING * PH_RATE_HZ / SOUND_M_PER_S
    for i, x in enumerate(offsets_m[0]):
        for j, y in enumerate(offsets_m[1]):
            if x * x + y * y > reach_m**2:
                continue
            for k, z in enumerate(offsets_m[2]):
                square = x * x + y * y + z * z
                if square > reach_m**2:
                    continue
                along = x * axis_m[0] + y * axis_m[1]
                for mic in range(2):
                    distance = np.sqrt(square + (2 * mic - 1) * along + axis_m[2])
                    gain = gains[0, i] * gains[1, j] * gains[2, k] / distance
                    shadow = (x * head[mic, 0] + y * head[mic, 1]) / distance
                    place = distance * taps_per_m + _LEAD_TAPS * _OVERSAMPLING
                    tap = int(place)
                    for part, size in enumerate((gain, gain * shadow)):
                        out[part, mic, tap] += size * (tap + 1 - place)
                        out[part, mic, tap + 1] += size * (place - tap)


@dataclass(frozen=True)
class TrainingRoom:
    room: PairRoom
    reflection: np.ndarray  # (3,): amplitude kept by the walls across each axis
    head: np.ndarray  # (2, 2): from each microphone towards the head, as long as the shadow is deep

    @classmethod
    def random(cls, spacing_m: float, rng: np.random.Generator) -> "TrainingRoom":
        size = rng.uniform([3.8, 3.5, 2.4], [9.0, 7.0, 3.5])
        centre = np.append(size[:2] / 2 + rng.uniform(-0.6, 0.6, 2), rng.uniform(1.0, 1.7))
        t60_s = rng.uniform(0.13, 0.7) if rng.random() < 0.93 else rng.uniform(0.7, 1.2)
        room = PairRoom(size, t60_s, centre, rng.uniform(0, 360), spacing_m)
        absorption = 0.161 / (2 * np.sum(1 / size) * t60_s) * rng.uniform(0.85, 1.15, 3)  # Sabine
        head = np.zeros((2, 2))
        if rng.random() < 0.25:
            # Beside a small pair, which it shades a little unequally; between the microphones of a wide one.
            sides = rng.choice([-90, 90]) + np.array([1, -1]) * rng.uniform(-8, 8)
            towards = np.radians(room.heading_deg + (sides if spacing_m < 0.1 else np.array([180, 0])))
            head = rng.uniform(0.3, 0.8) * np.stack([np.cos(towards), np.sin(towards)], 1)
        return cls(room, np.sqrt(1 - np.minimum(absorption, 0.98)), head)

    def response(self, angle_deg: float, distance_m: float, rise_m: float = 0.0) -> np.ndarray:
        """`(TAPS, 2)`, for a source `rise_m` above the pair."""
        room = self.room
        source = room.position(angle_deg, distance_m) + np.array([0, 0, rise_m])
        reach_m = SOUND_M_PER_S * min(0.6 * room.t60_s + 0.02, 0.95 * TAPS / PH_RATE_HZ)
        most = int(reach_m / room.size_m.min()) + 1
        orders = np.arange(-most, most + 1)[:, None]
        images = orders * room.size_m + np.where(orders % 2, room.size_m - source, source)
        axis = 2 * (room.position(0, room.spacing_m / 2) - room.centre_m)
        axis[2] = room.spacing_m**2 / 4
        fine = np.zeros((2, 2, TAPS * _OVERSAMPLING), np.float32)
        offsets, gains = (images - room.centre_m).T.copy(), (self.reflection ** np.abs(orders)).T.copy()
        _add_images(offsets, gains, axis, self.head, reach_m, fine)
        spectra = fft.rfft(fine[: 1 + self.head.any()])[..., : TAPS // 2 + 1]
        # The spherical head of Brown and Duda (1998): a shelf above c / (pi * radius).
        shelf = 1j * _FREQUENCY_HZ / (1j * _FREQUENCY_HZ + 1250)
        no_rumble = (1j * _FREQUENCY_HZ / (1j * _FREQUENCY_HZ + 20)) ** 2
        return fft.irfft((spectra[0] - shelf * spectra[1:].sum(0)) * no_rumble).T.astype(np.float32)
