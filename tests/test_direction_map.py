import numpy as np
import pytest

from pyhearing import constants as c
from pyhearing import sphere
from pyhearing.fallback import direction_map as twin
from pyhearing.reference.direction_map import cells_of, centroids

rng = np.random.default_rng(0)
CORNERS = np.stack(np.meshgrid(*[[-1, 0, 1]] * 3), -1).reshape(-1, 3)
VECTORS = np.concatenate(
    [CORNERS, CORNERS * (2**31 - 1), rng.integers(-(2**30), 2**30, (300, 3)) >> rng.integers(0, 28, (300, 1))]
)


def test_c_and_numba_agree(native):
    lib, pointer = native.lib, native.pointer
    ours, theirs = np.zeros((2, c.PH_DIRECTION_MAP_WORDS), np.int64)
    for vector, weight in zip(
        VECTORS, np.geomspace(1, 2**24, len(VECTORS)).astype(int).tolist(), strict=True
    ):
        lib.ph_direction_map_vote(pointer(ours), pointer(vector.astype(np.int32)), weight)
        twin.vote(theirs, vector, weight)
    for halvings in (0, 3, 63):
        lib.ph_direction_map_forget(pointer(ours), halvings)
        twin.forget(theirs, halvings)
        np.testing.assert_array_equal(ours, theirs)
        assert ours.any() == (halvings < 63)


def test_a_vote_lands_in_its_cell_and_keeps_its_direction():
    for vector in np.random.default_rng(1).integers(-(2**24), 2**24, (100, 3)):
        sums, direction = np.zeros(c.PH_DIRECTION_MAP_WORDS, np.int64), np.zeros(3, np.int64)
        twin.vote(sums, vector, 1000)
        (cell,) = cells_of(vector[None])
        assert sums[3 * cell] == 1000
        twin.centroid(sums, cell, direction)
        np.testing.assert_allclose(direction / 2**14, sphere.unit(vector), atol=5e-4)
        np.testing.assert_allclose(centroids(sums)[0][0], sphere.unit(vector), atol=5e-4)


@pytest.mark.parametrize(
    ("word", "bits"),
    [
        (c.PH_DIRECTION_MAP_WEIGHT, c.PH_DIRECTION_MAP_WEIGHT_BITS),
        (c.PH_DIRECTION_MAP_FRAMES, c.PH_DIRECTION_MAP_FRAME_BITS),
    ],
)
def test_a_full_map_halves_itself(native, word, bits):
    ours = np.full(c.PH_DIRECTION_MAP_WORDS, -1000, np.int64)
    ours[c.PH_DIRECTION_MAP_WEIGHT :], ours[word] = 1000, 2**bits
    theirs = ours.copy()
    native.lib.ph_direction_map_end_frame(native.pointer(ours), 0)
    twin.end_frame(theirs, 0)
    np.testing.assert_array_equal(ours, theirs)
    assert (ours[0], ours[word]) == (-500, 2 ** (bits - 1))
