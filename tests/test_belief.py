import numpy as np
import pytest
import torch

from pyhearing import constants as c
from pyhearing.fallback import belief
from pyhearing.reference.belief import free_air_phases
from quantize.recipes.tracking.steered import filter_belief

FREE_AIR = np.zeros(0, np.int32)


def random_votes(bits):
    return (
        np.random.default_rng(bits).integers(-(2**bits), 2**bits, (40, 2 * c.PH_CUES_BANDS)).astype(np.int16)
    )


def run_numba(spacing_um, phases, votes):
    state, diffuse_q14 = belief.create(spacing_um, phases)
    rows = []
    for row in votes:
        belief.update(state, row)
        rows.append(state.chances_q30.copy())
    return np.array(rows), diffuse_q14


@pytest.mark.parametrize("bits", [0, 7, 11, 15])
@pytest.mark.parametrize(("spacing_um", "is_measured"), [(8000, False), (200000, False), (130000, True)])
def test_c_equals_numba(native, isa, bits, spacing_um, is_measured):
    phases = np.random.default_rng(0).integers(-(2**31), 2**31, is_measured * c.PH_BELIEF_PHASES, np.int32)
    expected, expected_diffuse = run_numba(spacing_um, phases, random_votes(bits))
    state, diffuse = native.ffi.new("ph_belief *"), np.zeros(c.PH_CUES_BANDS, np.int32)
    given = native.pointer(phases) if is_measured else native.ffi.NULL
    native.lib.ph_belief_init(state, isa, spacing_um, given, native.pointer(diffuse))
    assert (diffuse == expected_diffuse).all()
    for votes, chances in zip(random_votes(bits), expected, strict=True):
        native.lib.ph_belief_update(state, native.pointer(votes))
        assert list(state.chances_q30) == chances.tolist()


@pytest.mark.parametrize("spacing_um", [30000, 200000])
def test_near_the_float_filter(spacing_um):
    votes, phases = random_votes(8), free_air_phases(spacing_um / 1e6)
    parts = torch.tensor(votes.reshape(1, len(votes), -1, 2) / 2**c.PH_BELIEF_VOTE_BITS).permute(0, 3, 1, 2)
    chances, diffuse_q14 = run_numba(spacing_um, FREE_AIR, votes)
    assert np.abs(chances / 2**30 - filter_belief(parts, torch.tensor(phases[None]))[0].numpy()).max() < 1e-3
    assert np.abs(diffuse_q14 / 2**14 - np.cos(phases).mean(0)).max() < 2e-4


def test_without_votes_the_belief_stays():
    phasors = np.exp(1j * free_air_phases(0.13)[10]).view(float)
    votes = np.zeros((3000, len(phasors)), np.int16)
    votes[:5] = phasors * 2**c.PH_BELIEF_VOTE_BITS
    chances, _ = run_numba(130000, FREE_AIR, votes)
    assert (chances[:500].argmax(1) == 10).all()
    assert np.abs(chances.sum(1) / 2**30 - 1).max() < 2e-4
