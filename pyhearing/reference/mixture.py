"""Lobes over a uniform floor, fitted to weighted directions by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing import sphere

_WIDTH = c.PH_MIXTURE_WIDTH_Q15 / 2**15


class Lobes(NamedTuple):
    centres: np.ndarray  # (lobes, 3)
    shares: np.ndarray

    @property
    def floor(self) -> float:
        return max(1 - self.shares.sum(), c.PH_MIXTURE_MIN_FLOOR_Q15 / 2**15)

    def parts(self, directions: np.ndarray) -> np.ndarray:
        """Each lobe's density at each direction, over the uniform one."""
        return self.shares[:, None] * c.PH_MIXTURE_HEIGHT * closeness(self.centres, directions) ** 3

    def density(self, directions: np.ndarray) -> np.ndarray:
        return self.floor + self.parts(directions).sum(0)


def closeness(centres: np.ndarray, directions: np.ndarray) -> np.ndarray:
    gaps = 1 - centres @ directions.T
    return _WIDTH / (_WIDTH + gaps) * (gaps < c.PH_MIXTURE_REACH_Q15 / 2**15)


def _settle(lobes: Lobes, directions: np.ndarray, shares: np.ndarray) -> Lobes:
    for _ in range(c.PH_MIXTURE_STEPS):
        claims = lobes.parts(directions) * shares / lobes.density(directions)
        lobes = Lobes(
            sphere.unit((claims * closeness(lobes.centres, directions)) @ directions), claims.sum(1)
        )
    return lobes


def _grow(lobes: Lobes, directions: np.ndarray, shares: np.ndarray) -> Lobes:
    strays = shares / lobes.density(directions)
    seeds = directions[np.argsort(-strays)[: c.PH_MIXTURE_SEEDS]]
    seed = seeds[np.argmax(closeness(seeds, directions) ** 3 @ strays)]
    return _settle(
        Lobes(np.vstack([lobes.centres, seed]), np.append(lobes.shares, lobes.floor / 4)), directions, shares
    )


def _prune(lobes: Lobes, directions: np.ndarray, shares: np.ndarray) -> Lobes:
    least = np.argmin(-np.log(1 - lobes.parts(directions) / lobes.density(directions)) @ shares)
    return _settle(Lobes(*(np.delete(part, least, 0) for part in lobes)), directions, shares)


def fit(directions: np.ndarray, weights: np.ndarray, evidence: float, wanted: int | None) -> Lobes:
    """`wanted` lobes, or as many as pay for themselves."""
    lobes, shares = Lobes(np.zeros((0, 3)), np.zeros(0)), weights / weights.sum()
    if wanted:
        for step in [_grow] * (wanted + c.PH_MIXTURE_SPARE_LOBES) + [_prune] * c.PH_MIXTURE_SPARE_LOBES:
            lobes = step(lobes, directions, shares)
        return lobes
    needed = max(c.PH_MIXTURE_MIN_GAIN_Q16 / 2**16, c.PH_MIXTURE_MIN_BITS / max(evidence, 1e-3))
    for _ in range(c.PH_LOCATOR_MAX_TALKERS):
        more = _grow(lobes, directions, shares)
        if shares @ np.log2(more.density(directions) / lobes.density(directions)) < needed:
            break
        lobes = more
    return lobes
