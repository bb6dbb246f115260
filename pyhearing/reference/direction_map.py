"""Cells on the faces of a cube, and the directions that a map of the core holds."""

import numpy as np

from pyhearing import constants as c
from pyhearing import sphere

_SIDE = c.PH_DIRECTION_MAP_SIDE


def cells_of(vectors: np.ndarray) -> np.ndarray:
    """The cell of each of `(points, 3)` vectors, none of them zero."""
    axes = np.abs(vectors).argmax(1)
    main, u, v = np.take_along_axis(vectors, (axes[:, None] + np.arange(3)) % 3, 1).T
    row, column = np.minimum((np.stack([u, v]) / np.abs(main) + 1) * (_SIDE / 2), _SIDE - 1).astype(int)
    return ((2 * axes + (main < 0)) * _SIDE + row) * _SIDE + column


def cell_sums(cells: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`(points, n)` values summed into `(cells, n)`."""
    return np.stack([np.bincount(cells, column, c.PH_DIRECTION_MAP_CELLS) for column in values.T], 1)


def centroids(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unit vector and weight of each cell of the core's map that has any."""
    cells = sums[: c.PH_DIRECTION_MAP_WEIGHT].reshape(-1, 3).astype(np.float64)
    used = np.flatnonzero(cells[:, 0])
    axes, is_negative = np.divmod(used // _SIDE**2, 2)
    weights = cells[used, 0]
    on_face = np.column_stack(
        [weights * (1 - 2 * is_negative), cells[used, 1:] / 2**c.PH_DIRECTION_MAP_FACE_BITS]
    )
    return sphere.unit(np.take_along_axis(on_face, (np.arange(3) - axes[:, None]) % 3, 1)), weights
