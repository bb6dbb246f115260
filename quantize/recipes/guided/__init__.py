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
from pyhearing.scenes.pair import SPACING_M, enhancement_scene
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.guided.bands import EDGES
from quantize.recipes.guided.loss import envelope_correlation, envelopes, error_db, excess_attenuation_db
from quantize.recipes.guided.method import BLOCK_SAMPLES, enhance
from quantize.recipes.guided.network import GuidedNetwork
from quantize.recipes.guided.scenes import Scenes
from quantize.recipes.guided.soap import Soap
from quantize.recipes.guided.sounds import FRAMES


def _measures(network: GuidedNetwork, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    mixture, target, looks_deg, spacing_m = batch
    if not mixture.is_cpu:
        raise InputError("the guided model trains on the CPU only: leave out --device")
    output = enhance(network, mixture, looks_deg, spacing_m)
    target, heard = target[:, : output.shape[1]], mixture[:, 0, : output.shape[1]]
    shape = envelopes(output)
    correlation = envelope_correlation(shape, envelopes(target))
    return error_db(output, target), correlation, excess_attenuation_db(shape, envelopes(heard))


class GuidedRecipe(Recipe):
    name = kind = "guided"
    summary = "the default enhancer's network, for every spacing"
    steps = 12000
    learning_rate = 4e-3
    max_gradient_norm = 3.0
    evaluation_batches = 4
    scenes_per_batch = 8
    db_per_correlation = 30.0
    db_per_excess_db = 1.5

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
        error, correlation, excess = _measures(network, batch)
        return error - self.db_per_correlation * correlation + self.db_per_excess_db * excess

    def score(self, network: GuidedNetwork, batch: Batch) -> dict[str, float]:
        error, correlation, excess = _measures(network, batch)
        return {
            "error, dB": error.item(),
            "envelope correlation": correlation.item(),
            "beyond the limit, dB": excess.item(),
        }

    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        for device, spacing in SPACING_M.items():
            rng = np.random.default_rng(data.seed)
            scene = enhancement_scene(data.corpus("test"), device, "machine", 0.4, rng)
            output = pyhearing.enhance(
                scene.mixture,
                PH_RATE_HZ,
                method="guided",
                look=scene.angle_deg,
                spacing=spacing,
                model=model_file,
            )
            soundfile.write(folder / f"{device}_before.wav", scene.mixture[:, 0], PH_RATE_HZ)
            soundfile.write(folder / f"{device}_after.wav", output, PH_RATE_HZ)


RECIPES = [GuidedRecipe()]
