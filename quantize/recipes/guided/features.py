"""Float form of `guided_features.c`."""

import itertools

import torch
from torch import Tensor

from pyhearing import constants as c
from quantize.recipes.guided.bands import EDGES, band_powers, band_products

_CENTRES = torch.tensor([(low + high - 1) / 2 for low, high in itertools.pairwise(EDGES)])


class Features:
    def __init__(self, radians_per_bin: Tensor) -> None:
        self._aperture = torch.log2(radians_per_bin[:, None, None] * _CENTRES)
        self._means = torch.zeros(3, len(radians_per_bin), c.PH_GUIDED_BANDS)
        self._frames = 0

    @property
    def balance(self) -> Tensor:
        """`(streams, 1, 1)`: log2 of the second microphone's power over the first's."""
        return self._means[2].mean(-1).clamp(-c.PH_GUIDED_MAX_BALANCE, c.PH_GUIDED_MAX_BALANCE)[:, None, None]

    def _running_means(self, levels: Tensor) -> Tensor:
        means = []
        for level in levels.unbind(2):
            self._frames = min(self._frames + 1, c.PH_GUIDED_MEAN_FRAMES)
            self._means = self._means.lerp(level, 1 / self._frames)
            means.append(self._means)
        return torch.stack(means, 2)

    @torch.no_grad()
    def __call__(self, x: Tensor, second: Tensor, b: Tensor, y: Tensor, cosine: Tensor) -> Tensor:
        """From `first`, `second`, `blocked` and `filtered`, each `(streams, frames, bins)`.

        Returns `(frames, streams, bands, features)`.
        """
        powers = band_powers(torch.stack([x, y, b, x - y, second]))
        first, filtered, blocked, removed, other = powers.log2()
        balance = self.balance
        first_mean, filtered_mean, _ = self._running_means(torch.stack([first, filtered, other - first]))
        levels = [
            (first - first_mean) / 8,
            (filtered - filtered_mean) / 8,
            (filtered - first + 4) / 8,
            (blocked - first + 2) / 8,
            (removed - first + 4) / 8,
            (first - first_mean.mean(-1, keepdim=True)) / 16,
            (other - first - balance) / 4,
            (filtered_mean - first_mean + 4) / 8,
            self._aperture.expand_as(first) / 8,
            cosine.expand_as(first) / 2,
        ]
        per_x, per_y, per_b = powers[:3, ..., None].rsqrt()
        coherences = [
            band_products(b, x) * (per_b * per_x),
            band_products(y, x) * (per_y * per_x),
            band_products(y, torch.nn.functional.pad(y, (1, -1))) * (per_y**2 / 2),
        ]
        return (
            torch.cat([torch.stack(levels, -1), *coherences], -1).clamp_(-1, 1).transpose(0, 1).contiguous()
        )
