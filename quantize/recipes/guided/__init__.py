"""The guided enhancer's network, trained from samples to samples through the whole method."""

from pathlib import Path

import numpy as np
import soundfile
import torch
from torch import Tensor, nn

import pyhearing
from pyhearing.constants import PH_RATE_HZ
from pyhearing.errors import InputError
from pyhearing.scenes.corpus import Split
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.guided.bands import EDGES
from quantize.recipes.guided.loss import (
    alarm_shortfall,
    envelope_correlation,
    envelopes,
    error_db,
    excess_attenuation_db,
)
from quantize.recipes.guided.method import BLOCK_SAMPLES, enhance
from quantize.recipes.guided.network import GuidedNetwork
from quantize.recipes.guided.scenes import Scenes
from quantize.recipes.guided.soap import Soap
from quantize.recipes.guided.sounds import FRAMES


def _measures(network: GuidedNetwork, batch: Batch) -> tuple[Tensor, ...]:
    mixture, target, alarm, looks_deg, spacing_m = batch
    if not mixture.is_cpu:
        raise InputError("the guided model trains on the CPU only: leave out --device")
    output = enhance(network, mixture, looks_deg, spacing_m)
    target, alarm, heard = (one[:, : output.shape[1]] for one in (target, alarm, mixture[:, 0]))
    shape = envelopes(output)
    correlation = envelope_correlation(shape, envelopes(target))
    excess = excess_attenuation_db(shape, envelopes(heard))
    return error_db(output, target), correlation, excess, alarm_shortfall(output, target, alarm)


class GuidedRecipe(Recipe):
    name = kind = "guided"
    summary = "the default enhancer's network, for every spacing"
    steps = 24000
    learning_rate = 4e-3
    max_gradient_norm = 3.0
    evaluation_batches = 4
    scenes_per_batch = 8
    db_per_correlation = 30.0
    db_per_excess_db = 1.5
    db_per_shortfall = 15.0

    def network(self) -> GuidedNetwork:
        return GuidedNetwork()

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        return Soap(network.parameters(), self.learning_rate)

    def constants(self, network: GuidedNetwork) -> list[int]:
        return EDGES

    def batches(self, data: Data, split: Split) -> Draw:
        """The pool of rooms is too large to save, so a resumed run goes on with other rooms."""
        scenes = Scenes(data.corpus(split), FRAMES // BLOCK_SAMPLES, data.responses(split), data.spacing_m)

        def draw(rng: np.random.Generator) -> Batch:
            columns = zip(*(scenes(rng) for _ in range(self.scenes_per_batch)), strict=True)
            return tuple(torch.from_numpy(np.array(column, np.float32)) for column in columns)

        return draw

    def loss(self, network: GuidedNetwork, batch: Batch) -> Tensor:
        error, correlation, excess, shortfall = _measures(network, batch)
        limit = self.db_per_excess_db * excess + self.db_per_shortfall * shortfall
        return error - self.db_per_correlation * correlation + limit

    def score(self, network: GuidedNetwork, batch: Batch) -> dict[str, float]:
        error, correlation, excess, shortfall = _measures(network, batch)
        return {
            "error, dB": error.item(),
            "envelope correlation": correlation.item(),
            "beyond the limit, dB": excess.item(),
            "share of alarms missing": shortfall.item(),
        }

    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        """Noisy test scenes on the device that was trained for."""
        scenes = Scenes(data.corpus("test"), 1, data.responses("test"), data.spacing_m)
        for index, kind in enumerate(("talker", "noise", "crowd")):
            scene = scenes.of_kind(kind, np.random.default_rng([data.seed, index]))
            pair = scene.mixture.T / np.abs(scene.mixture).max() / 2
            look_deg = float(scene.looks_deg[0].clip(0, 180))
            output = pyhearing.enhance(
                pair, PH_RATE_HZ, "guided", look_deg, scene.spacing_m, model=model_file
            )
            soundfile.write(folder / f"{kind}_before.wav", pair[:, 0], PH_RATE_HZ)
            soundfile.write(folder / f"{kind}_after.wav", output, PH_RATE_HZ)


RECIPES = [GuidedRecipe()]
