"""The default locator."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pyhearing import constants as c
from pyhearing import samples
from pyhearing.fallback import intensity, stft
from pyhearing.scenes.corpus import Split
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.locator import network as losses
from quantize.recipes.locator import scenes
from quantize.recipes.locator.network import LocatorNetwork
from quantize.recipes.sensor_picture import draw_test_scene

# Scenes for each number of talkers. All those drawn stay in memory, at 0.9 MB each.
_SCENES = {0: 500, 1: 450, 2: 2100, 3: 600, 4: 300, 5: 300, 7: 250}
_ROOMS = 900
_BATCH = 4


def _cues(audio: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The core's own features, vectors and loudness, shaped for `LocatorNetwork.vote`."""
    hops = samples.to_core(audio / np.abs(audio).max()).reshape(-1, c.PH_LOCATOR_HOP * c.PH_LOCATOR_CHANNELS)
    size, channels = c.PH_SENSOR_FFT_SIZE, c.PH_LOCATOR_CHANNELS
    analysis = stft.new_analysis(size, c.PH_LOCATOR_HOP, c.PH_WINDOW_HANN, channels)
    state, spectra = intensity.create(), np.empty(channels * (size + 2), np.int32)
    features = np.zeros((len(hops), c.PH_INTENSITY_BANDS * c.PH_INTENSITY_FEATURES), np.int8)
    bands = np.empty((len(hops), state[0].nbytes), np.uint8)
    for frame, hop in enumerate(hops):
        intensity.analyse(state, spectra, stft.analyse(analysis, hop, spectra), features[frame])
        bands[frame] = state[0].view(np.uint8)
    points = bands.view(state[0].dtype).ravel()
    vectors_q7 = np.minimum((points["vectors"] + 64) >> 7, 127).astype(np.int8).T.copy()
    # The fourth root of the energy. The core's steeper power was chosen afterwards, on validation babble.
    loudness = np.exp2((points["level"] - points["level"].max()) / 1024, dtype=np.float32)
    return features.reshape(len(points), -1), vectors_q7, loudness[None]


class _MuonAndAdam:
    """Muon for the hidden layers' matrices, which is all that it takes, and Adam for the rest."""

    def __init__(self, network: LocatorNetwork, learning_rate: float) -> None:
        matrices = [network.first.weight, network.second.weight, network.third.weight]
        others = [one for one in network.parameters() if all(one is not matrix for matrix in matrices)]
        self.parts = (
            torch.optim.Muon(matrices, 4 * learning_rate, weight_decay=0.02, momentum=0.9),
            torch.optim.Adam(others, learning_rate, betas=(0.9, 0.98)),
        )
        self.zero_grad = network.zero_grad

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        return [group for part in self.parts for group in part.param_groups]

    def step(self) -> None:
        for part in self.parts:
            part.step()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self.parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)


class LocatorRecipe(Recipe):
    name = kind = "locator"
    summary = "the default method of `locate`: a direction and a weight for each band of a vector sensor"
    steps = 22000
    learning_rate = 2e-3
    max_gradient_norm = 1.0
    evaluation_batches = 40
    takes_responses = False

    def network(self) -> LocatorNetwork:
        return LocatorNetwork()

    def optimiser(self, network: Any) -> Any:
        return _MuonAndAdam(network, self.learning_rate)

    def batches(self, data: Data, split: Split) -> Draw:
        corpus, seed = data.corpus(split), [data.seed, int(split == "train")]

        @functools.cache
        def room(index: int) -> scenes.Room:
            return scenes.random_room(np.random.default_rng([*seed, index]))

        @functools.cache
        def example(talkers: int, index: int) -> tuple[np.ndarray, ...]:
            rng = np.random.default_rng([*seed, talkers, index, 1])
            audio, *truth = scenes.training_scene(corpus, room(int(rng.integers(_ROOMS))), talkers, rng)
            return *_cues(audio), *(part.astype(np.float32) for part in truth)

        def draw(rng: np.random.Generator) -> Batch:
            talkers = int(rng.choice(list(_SCENES), p=np.divide([*_SCENES.values()], sum(_SCENES.values()))))
            examples = [example(talkers, int(index)) for index in rng.integers(_SCENES[talkers], size=_BATCH)]
            parts = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
            return *parts, torch.tensor(talkers)

        return draw

    def loss(self, network: LocatorNetwork, batch: Batch) -> Tensor:
        *cues, directions, log_gains, talkers = batch
        votes = network.vote(*cues)
        placing = losses.speech_loss if talkers else losses.noise_loss
        return placing(votes, directions) + 3 * losses.gain_errors(votes, log_gains).mean()

    def score(self, network: LocatorNetwork, batch: Batch) -> dict[str, float]:
        *cues, directions, log_gains, talkers = batch
        votes = network.vote(*cues)
        return {
            "drift from the talkers, degrees": float(
                losses.errors_deg(votes, directions).mean() * (talkers > 0)
            ),
            "gain error, dB": float(losses.gain_errors(votes, log_gains).mean() * 20 / np.log(10)),
        }

    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        draw_test_scene("compact", model_file, data, folder)


RECIPES = [LocatorRecipe()]
