"""Twin of `mixture.c`. Points and lobes are both rows of x, y, z and a share."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import direction_map, kernel
from pyhearing.fallback.arith import clamp, cos_q30, divide, exp2, log2_q16, sat32, shr_round, sin_q30, sqrt

_SHARE = 3
_INDEX_BITS = 10
_INDEX_MASK = (1 << _INDEX_BITS) - 1


@kernel
def _closeness_q15(a: np.ndarray, b: np.ndarray) -> int:
    gap_q15 = (1 << 15) - ((a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) >> 13)
    if gap_q15 >= c.PH_MIXTURE_REACH_Q15:
        return 0
    return (c.PH_MIXTURE_WIDTH_Q15 << 15) // (c.PH_MIXTURE_WIDTH_Q15 + max(gap_q15, 0))


@kernel
def _cube_q15(x_q15: int) -> int:
    return (x_q15 * x_q15 >> 15) * x_q15 >> 15


@kernel
def _floor_q15(lobes: np.ndarray) -> int:
    rest = 1 << 15
    for index in range(len(lobes)):
        rest -= lobes[index, _SHARE]
    return max(rest, c.PH_MIXTURE_MIN_FLOOR_Q15)


@kernel
def _part_q16(lobe: np.ndarray, point: np.ndarray) -> int:
    return (lobe[_SHARE] * _cube_q15(_closeness_q15(lobe, point)) >> 8) * c.PH_MIXTURE_HEIGHT >> 6


@kernel
def _density_q16(lobes: np.ndarray, point: np.ndarray) -> int:
    density = 2 * _floor_q15(lobes)
    for index in range(len(lobes)):
        density += _part_q16(lobes[index], point)
    return density


@kernel
def _claim_q30(point: np.ndarray, part: int, whole: int) -> int:
    return point[_SHARE] * (part * ((1 << 30) // whole) >> 15)


@kernel
def _settle(points: np.ndarray, lobes: np.ndarray) -> None:
    for _ in range(c.PH_MIXTURE_STEPS):
        sums = np.zeros(lobes.shape, np.int64)
        for row in range(len(points)):
            point = points[row]
            density = _density_q16(lobes, point)
            for index in range(len(lobes)):
                claim = _claim_q30(point, _part_q16(lobes[index], point), density)
                pull = claim * _closeness_q15(lobes[index], point) >> 15
                for axis in range(3):
                    sums[index, axis] += pull * point[axis] >> 14
                sums[index, _SHARE] += claim
        for index in range(len(lobes)):
            direction_map.unit(sums[index], lobes[index])
            lobes[index, _SHARE] = sums[index, _SHARE] >> 15


@kernel
def _assess(points: np.ndarray, lobes: np.ndarray, strays: np.ndarray) -> int:
    total = 0
    for index in range(len(points)):
        density = _density_q16(lobes, points[index])
        total += points[index, _SHARE] * log2_q16(density)
        strays[index] = _claim_q30(points[index], 2 * _floor_q15(lobes), density) & ~_INDEX_MASK | index
    return total >> 15


@kernel
def _grow(points: np.ndarray, lobes: np.ndarray, strays: np.ndarray) -> None:
    """The last of `lobes` is the new one."""
    ceiling, best, best_score = 1 << 31, 0, -1
    for _ in range(min(c.PH_MIXTURE_SEEDS, len(points))):
        following = score = 0
        for stray in strays:
            following = max(following, stray if stray < ceiling else 0)
        ceiling, seed = following, following & _INDEX_MASK
        for index in range(len(points)):
            score += (strays[index] >> _INDEX_BITS) * _cube_q15(
                _closeness_q15(points[seed], points[index])
            ) >> 5
        if score > best_score:
            best, best_score = seed, score
    for axis in range(3):
        lobes[-1, axis] = points[best, axis]
    lobes[-1, _SHARE] = _floor_q15(lobes[:-1]) >> 2
    _settle(points, lobes)


@kernel
def _prune(points: np.ndarray, lobes: np.ndarray) -> None:
    """Afterwards the last of `lobes` is unused."""
    least, least_loss = 0, 1 << 62
    for index in range(len(lobes)):
        loss = 0
        for row in range(len(points)):
            point = points[row]
            density = _density_q16(lobes, point)
            loss += (
                point[_SHARE] * (log2_q16(density) - log2_q16(density - _part_q16(lobes[index], point))) >> 8
            )
        if loss < least_loss:
            least, least_loss = index, loss
    for part in range(4):
        lobes[least, part] = lobes[-1, part]
    _settle(points, lobes[:-1])


@kernel
def _gather(sums: np.ndarray, points: np.ndarray) -> int:
    count = 0
    for cell in range(c.PH_DIRECTION_MAP_CELLS):
        points[count, _SHARE] = direction_map.quotient(sums[3 * cell] << 15, sums[c.PH_DIRECTION_MAP_WEIGHT])
        if points[count, _SHARE]:
            direction_map.centroid(sums, cell, points[count])
            count += 1
    return count


def _grow_while_it_pays(points: np.ndarray, strays: np.ndarray, evidence_q16: int) -> np.ndarray:
    evidence_q8 = max(sat32(evidence_q16 >> 8), 1)
    needed_q16 = max(c.PH_MIXTURE_MIN_GAIN_Q16, (c.PH_MIXTURE_MIN_BITS << 24) // evidence_q8)
    lobes = np.zeros((0, 4), np.int64)
    likelihood = _assess(points, lobes, strays)
    while len(lobes) < c.PH_LOCATOR_MAX_TALKERS:
        trial = np.pad(lobes, [(0, 1), (0, 0)])
        _grow(points, trial, strays)
        better = _assess(points, trial, strays)
        if better - likelihood < needed_q16:
            break
        lobes, likelihood = trial, better
    return lobes


def _corrections_q15(sums: np.ndarray) -> list[int]:
    weight = sums[c.PH_DIRECTION_MAP_GAIN_WEIGHT] + (c.PH_MIXTURE_GAIN_PRIOR << 15)
    logs_q12 = [direction_map.quotient(gain, weight >> 3) for gain in sums[c.PH_DIRECTION_MAP_GAINS :]]
    mean, limit = divide(sum(logs_q12), 3), c.PH_MIXTURE_MAX_LOG_GAIN_Q12
    return [exp2((15 << 16) - clamp(one - mean, -limit, limit) * c.PH_MIXTURE_LOG2_E_Q4) for one in logs_q12]


def _angle_cdeg(y: int, x: int) -> int:
    phase = 0
    for bit in (1 << place for place in range(30, 11, -1)):
        if abs(y) * cos_q30(phase + bit) > x * sin_q30(phase + bit):
            phase += bit
    return shr_round(phase * 36000, 32) * (-1 if y < 0 else 1)


def _report(lobes: np.ndarray, sums: np.ndarray) -> np.ndarray:
    shares = lobes[:, _SHARE] + 1
    talkers = [
        (_angle_cdeg(y, x), _angle_cdeg(z, sqrt(x * x + y * y)), (share << 15) // shares.sum())
        for (x, y, z), share in zip(lobes[:, :3] * _corrections_q15(sums), shares, strict=True)
    ]
    return np.array(sorted(talkers, key=lambda talker: -talker[2]), np.int32).reshape(-1, 3)


def fit(sums: np.ndarray, wanted: int) -> np.ndarray:
    """Rows of the fields of `ph_talker`."""
    points = np.zeros((c.PH_DIRECTION_MAP_CELLS, 4), np.int64)
    points = points[: _gather(sums, points) if sums[c.PH_DIRECTION_MAP_WEIGHT] else 0]
    strays = np.zeros(len(points), np.int64)
    if not len(points):
        return np.zeros((0, 3), np.int32)
    if wanted == c.PH_LOCATOR_COUNT:
        return _report(_grow_while_it_pays(points, strays, sums[c.PH_DIRECTION_MAP_EVIDENCE]), sums)
    lobes = np.zeros((wanted + c.PH_MIXTURE_SPARE_LOBES, 4), np.int64)
    for count in range(len(lobes)):
        _assess(points, lobes[:count], strays)
        _grow(points, lobes[: count + 1], strays)
    for count in range(len(lobes), wanted, -1):
        _prune(points, lobes[:count])
    return _report(lobes[:wanted], sums)
