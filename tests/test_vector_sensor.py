"""The simulated sensor, its scores, and the recipes' data."""

import numpy as np
import pyroomacoustics
import pytest
import torch

from pyhearing import sphere
from pyhearing.locating import Talker
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.direction_scores import matched_errors, paper_rmse_deg
from pyhearing.scenes.voices import synthetic_corpus
from quantize.recipes.locator import LocatorRecipe
from quantize.recipes.tlsb import rbm
from quantize.recipes.tlsb.samples import make_samples, three_parts
from tests.sensor_signals import room_scene


def test_response_is_what_pyroomacoustics_gives_for_close_pairs_of_microphones():
    """A dipole is the pressure's gradient, integrated over time."""
    room, direction = scenes.SensorRoom(0.2, (5.0, 4.0, 3.0), (2.0, 2.2, 1.2)), sphere.to_vectors(50, 20)
    absorption, _ = pyroomacoustics.inverse_sabine(room.t60_s, room.size_m)
    peer = pyroomacoustics.ShoeBox(
        room.size_m, 8000, max_order=16, materials=pyroomacoustics.Material(absorption)
    )
    offsets = 0.005 * np.concatenate([np.eye(3), -np.eye(3), np.zeros((1, 3))])
    peer.add_source(room.position(direction, 1.7)).add_microphone_array(
        (room.sensor_m + offsets).T
    ).compute_rir()
    frequencies = np.fft.rfftfreq(4096, 1 / 8000)[400:1400]
    pressures = np.array([np.fft.rfft(np.roll(rir[0], -40), 4096)[400:1400] for rir in peer.rir])
    dipoles = (pressures[:3] - pressures[3:6]) * 343 / (2j * np.pi * frequencies * 0.01)
    ours = np.fft.rfft(room.response(direction).T, 4096)[:4, 400:1400]
    expected = np.vstack([dipoles, pressures[6]])
    expected *= np.linalg.norm(ours[3]) / np.linalg.norm(expected[3])
    assert np.all(np.linalg.norm(ours - expected, axis=1) < 0.15 * np.linalg.norm(expected, axis=1))


def test_a_noise_tail_decays_at_its_t60():
    early = scenes.SensorRoom(0.6).response(sphere.to_vectors(10, 0), seconds=0.12)
    tail = scenes.extend_tail(early, 0.6, np.random.default_rng(0))[:, 3]
    assert 20 * np.log10(tail[1200:2000].std() / tail[3600:4400].std()) == pytest.approx(30, abs=1.5)


def test_scene_has_its_snr_and_turning_moves_its_talker():
    scene = room_scene(2, snr_db=15)
    np.testing.assert_allclose(20 * np.log10(scene.speech[:, 3].std() / scene.noise.std(0)), 15, atol=0.2)
    assert sphere.separation_deg(scene.directions, scene.directions)[0, 1] >= 40
    np.testing.assert_allclose(scenes.turned(np.array([[1.0, 0, 0.5, 1]]), 90), [[0, 1, 0.5, 1]], atol=1e-6)


def test_errors_are_matched_across_the_seam():
    talkers = [Talker(10, 4, 0.5), Talker(-179, 0, 0.5)]
    errors = matched_errors(talkers, sphere.to_vectors([178, 10, 90], 0))
    np.testing.assert_allclose(errors, [[3, 3, 0], [4, 0, 4], [90, 90, 0]], atol=1e-6)
    assert paper_rmse_deg(errors[:2]) == pytest.approx(0.5 * 12.5**0.5)


def test_three_part_sampling():
    mask = np.zeros((33, 33), bool)
    mask[6, 6] = True
    kept, is_remote = three_parts(mask)
    assert kept[1:12, 1:12].all()
    assert (kept.sum(), is_remote.sum()) == (121 + 8, 8)


def test_samples_centre_on_their_labels():
    features, labels, is_remote = make_samples(synthetic_corpus(), 20000, 0).take(np.arange(4000))
    centres = features.reshape(-1, 11, 11, 4)[..., 3]
    contrast = centres[labels].mean(0) - centres[~labels].mean(0)
    assert contrast.argmax() == 60
    assert not (labels & is_remote).any()


def test_an_rbm_learns_to_reconstruct():
    torch.manual_seed(0)
    basis, layer = torch.randn(3, 20) / 2, torch.nn.Linear(20, 32)

    def error():
        visible = torch.randn(500, 3) @ basis
        return ((layer(visible).relu() @ layer.weight - visible).var(0).sum() / visible.var(0).sum()).item()

    before = error()
    rbm.pretrain([layer], lambda: torch.randn(64, 3) @ basis, 200, 0.003)
    assert error() < before / 3


def test_the_locator_recipe_learns():
    class TinyData:
        seed = 0

        def corpus(self, split):
            return Corpus(synthetic_corpus().talkers, synthetic_corpus().talkers)

    torch.manual_seed(0)
    recipe = LocatorRecipe()
    network, batch = recipe.network(), recipe.batches(TinyData(), "train")(np.random.default_rng(0))
    optimiser, losses = recipe.optimiser(network), []
    for _ in range(8):
        optimiser.zero_grad()
        losses.append(recipe.loss(network, batch))
        losses[-1].backward()
        optimiser.step()
    optimiser.load_state_dict(optimiser.state_dict())
    assert losses[-1] < losses[0] - 0.2
