"""The 13-8-7 network of Reddy et al. (2018): one of seven directions, from 20 ms of cross-correlation."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from pyhearing import constants as c
from pyhearing.options import DEFAULT_SPACING_M
from pyhearing.reference import gcc, paper
from pyhearing.scenes.corpus import Split
from quantize.layers import Dense, Fixed
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.tracking.listening import draw_test_scene
from quantize.recipes.tracking.scenes import scene_maker

_SCENES_PER_ROOM = 12
_BATCH_FRAMES = 1024


class PaperNetwork(nn.Module):
    """Equation 9, and the scores that equation 10 turns into probabilities. Both layers also have biases."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = Dense(Fixed(c.PH_GCC_POINTS, c.PH_PAPER_INPUT_BITS), c.PH_PAPER_HIDDEN, relu=True)
        self.scores = Dense(self.hidden, c.PH_PAPER_CLASSES, bits=c.PH_PAPER_SCORE_BITS, wide=True)
        # Features are all positive, so a unit that starts switched off would stay so.
        with torch.no_grad():
            self.hidden.weight -= self.hidden.weight.mean(1, keepdim=True)
            self.hidden.bias.fill_(1.0)

    def forward(self, features: Tensor) -> Tensor:
        return self.scores(self.hidden(features))


class PaperRecipe(Recipe):
    name = kind = "paper"
    summary = "the paper's 13-8-7 direction network"
    steps = 6000
    tune_steps = 300
    learning_rate = 2e-2

    def network(self) -> PaperNetwork:
        return PaperNetwork()

    def batches(self, data: Data, split: Split) -> Draw:
        rooms, spacing_m = 32 if split == "train" else 6, data.spacing_m or DEFAULT_SPACING_M
        scenes = map(scene_maker(data, split, rooms, spacing_m), range(rooms * _SCENES_PER_ROOM))
        parts = [
            (gcc.points(one.mixture, spacing_m)[one.speech == 1], one.angle_deg[one.speech == 1])
            for one in scenes
        ]
        points, angles_deg = map(np.concatenate, zip(*parts, strict=True))
        features = torch.from_numpy(paper.features(points)).float()
        classes = torch.from_numpy(paper.nearest_class(angles_deg))

        def draw(rng: np.random.Generator) -> Batch:
            rows = rng.integers(len(classes), size=_BATCH_FRAMES)
            return features[rows], classes[rows]

        return draw

    def loss(self, network: PaperNetwork, batch: Batch) -> Tensor:
        return nn.functional.cross_entropy(network(batch[0]), batch[1])

    def score(self, network: PaperNetwork, batch: Batch) -> dict[str, float]:
        return {"frames right, %": 100 * (network(batch[0]).argmax(1) == batch[1]).float().mean().item()}

    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        draw_test_scene(self.kind, model_file, data, folder)
