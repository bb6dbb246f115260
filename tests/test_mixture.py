import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhearing import constants as c
from pyhearing import sphere
from pyhearing.fallback import direction_map, mixture
from pyhearing.reference import mixture as reference
from pyhearing.reference.direction_map import centroids

CENTRES = sphere.to_vectors([179, 40, -70], [0, 88, -20])
EVIDENCE = 200


def voted(centres, counts, spread=0.1, strays=1500, weight=1000, seed=0):
    rng = np.random.default_rng(seed)
    clusters = np.repeat(centres, counts, 0) + rng.normal(0, spread, (sum(counts), 3))
    sums = np.zeros(c.PH_DIRECTION_MAP_WORDS, np.int64)
    for vector in np.concatenate([clusters, rng.normal(size=(strays, 3))]):
        direction_map.vote(sums, (vector * 2**20).astype(np.int64), weight)
    sums[c.PH_DIRECTION_MAP_EVIDENCE] = EVIDENCE << 16
    return sums


def directions(talkers):
    return sphere.to_vectors(talkers[:, 0] / 100, talkers[:, 1] / 100)


@settings(max_examples=30)
@given(
    counts=st.lists(st.sampled_from([0, 1, 300]), min_size=3, max_size=3),
    spread=st.sampled_from([0, 0.1, 0.4]),
    strays=st.sampled_from([0, 2, 700]),
    weight=st.sampled_from([1, 1000, 2**35]),
    gains=st.lists(st.sampled_from([0, -(2**28), 2**29, 2**61]), min_size=3, max_size=3),
    wanted=st.sampled_from([0, 1, 3, c.PH_LOCATOR_MAX_TALKERS]),
)
def test_c_and_numba_agree(native, counts, spread, strays, weight, gains, wanted):
    from pyhearing.backends.native_locator import LocatorCore

    sums = voted(CENTRES, counts, spread, strays, weight)
    sums[c.PH_DIRECTION_MAP_GAINS :], sums[c.PH_DIRECTION_MAP_GAIN_WEIGHT] = gains, max(map(abs, gains)) >> 14
    np.testing.assert_array_equal(LocatorCore.fit(sums, wanted), mixture.fit(sums, wanted))


@pytest.mark.parametrize("wanted", [None, 3])
def test_finds_clusters_on_the_seam_and_at_the_pole_as_the_reference_does(wanted):
    sums = voted(CENTRES, [1500, 900, 600])
    talkers = mixture.fit(sums, wanted or c.PH_LOCATOR_COUNT)
    assert sphere.separation_deg(directions(talkers), CENTRES).diagonal().max() < 1
    np.testing.assert_allclose(talkers[:, 2] / 2**15, [0.5, 0.3, 0.2], atol=0.02)
    lobes = reference.fit(*centroids(sums), EVIDENCE, wanted)
    assert sphere.separation_deg(lobes.centres, sphere.unit(directions(talkers))).min(1).max() < 0.1


def test_uniform_votes_or_little_evidence_are_no_talker():
    assert not len(mixture.fit(voted(CENTRES, [0, 0, 0]), c.PH_LOCATOR_COUNT))
    sums = voted(CENTRES, [100, 0, 0], spread=0, strays=0)
    sums[c.PH_DIRECTION_MAP_EVIDENCE] = 1 << 16
    assert not len(mixture.fit(sums, c.PH_LOCATOR_COUNT))


def test_known_gains_are_undone():
    gains = np.array([1.12, 0.89, 1.0])
    sums = voted(CENTRES[2:] * gains, [10], spread=0, strays=0)
    sums[c.PH_DIRECTION_MAP_GAIN_WEIGHT], sums[c.PH_DIRECTION_MAP_GAINS :] = 2**40, np.log(gains) * 2**49
    assert sphere.separation_deg(directions(mixture.fit(sums, 1)), CENTRES[2:]) < 0.1
