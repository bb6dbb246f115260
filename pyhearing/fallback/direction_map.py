"""Twin of `direction_map.c`."""

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length, clamp, divide, sat32, scale64, sqrt

_SIDE = c.PH_DIRECTION_MAP_SIDE
_EDGE = 1 << c.PH_DIRECTION_MAP_FACE_BITS


@kernel
def _on_face(coordinate: int) -> int:
    return clamp(coordinate, -_EDGE, _EDGE - 1)


@kernel
def vote(sums: np.ndarray, direction: np.ndarray, weight: int) -> None:
    x, y, z = abs(direction[0]), abs(direction[1]), abs(direction[2])
    axis, size = 0 if x >= y and x >= z else 1 if y >= z else 2, max(x, y, z)
    if not size:
        return
    shift = max(bit_length(size) - 18, 0)
    u = _on_face(divide((direction[(axis + 1) % 3] >> shift) * _EDGE, size >> shift))
    v = _on_face(divide((direction[(axis + 2) % 3] >> shift) * _EDGE, size >> shift))
    face = 2 * axis + (direction[axis] < 0)
    row, column = (u + _EDGE) * _SIDE // (2 * _EDGE), (v + _EDGE) * _SIDE // (2 * _EDGE)
    cell = 3 * ((face * _SIDE + row) * _SIDE + column)
    sums[cell] += weight
    sums[cell + 1] += weight * u
    sums[cell + 2] += weight * v
    sums[c.PH_DIRECTION_MAP_WEIGHT] += weight


@kernel
def quotient(numerator: int, denominator: int) -> int:
    shift = max(bit_length(denominator) - 15, 0)
    return divide(sat32(numerator >> shift), denominator >> shift)


@kernel
def unit(vector: np.ndarray, direction: np.ndarray) -> None:
    size = abs(vector[0]) | abs(vector[1]) | abs(vector[2])
    if not size:
        return
    shift = 16 - bit_length(size)
    square = 0
    for axis in range(3):
        square += scale64(vector[axis], shift) ** 2
    for axis in range(3):
        direction[axis] = divide(scale64(vector[axis], shift) << 14, sqrt(square))


@kernel
def centroid(sums: np.ndarray, cell: int, direction: np.ndarray) -> None:
    face = cell // (_SIDE * _SIDE)
    axis, vector = face >> 1, np.empty(3, np.int64)
    vector[axis] = -_EDGE if face & 1 else _EDGE
    for other in range(1, 3):
        vector[(axis + other) % 3] = _on_face(quotient(sums[3 * cell + other], sums[3 * cell]))
    unit(vector, direction)


@kernel
def forget(sums: np.ndarray, halvings: int) -> None:
    for index, word in enumerate(sums):
        sums[index] = -(-word >> halvings) if word < 0 else word >> halvings


@kernel
def end_frame(sums: np.ndarray, evidence_q16: int) -> int:
    counted_q16 = max(evidence_q16 - c.PH_DIRECTION_MAP_NOISE_EVIDENCE_Q16, 0)
    sums[c.PH_DIRECTION_MAP_EVIDENCE] += counted_q16
    sums[c.PH_DIRECTION_MAP_FRAMES] += 1
    is_heavy = sums[c.PH_DIRECTION_MAP_WEIGHT] >> c.PH_DIRECTION_MAP_WEIGHT_BITS
    if is_heavy or sums[c.PH_DIRECTION_MAP_FRAMES] >> c.PH_DIRECTION_MAP_FRAME_BITS:
        forget(sums, 1)
    return counted_q16
