"""The 13-8-7 network of Reddy et al. (2018): one of seven directions, from 20 ms of cross-correlation."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from pyhearing import constants as c
from pyhearing.options import DEFAULT_SPACING_M
from pyhearing.reference import gcc, paper
from pyhearing.scenes.corpus import Split
from pyhearing.scenes.tracking import NOISE_KINDS, TrackingRoom, counted_frames
from quantize.layers import Dense, Fixed
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.tracking.device import direct_part
from quantize.recipes.tracking.listening import draw_test_scene

_ROOMS = {"train": 20, "validation": 4, "test": 4}
_SCENES_PER_ROOM = 35
_BATCH_FRAMES = 1024


def _rooms(data: Data, split: Split, rng: np.random.Generator) -> Iterator[TrackingRoom]:
    """Like the paper's rooms, or drawn from the device's responses. One in four has no reverberation."""
    responses, spacing_m = data.responses(split), data.spacing_m or DEFAULT_SPACING_M
    for index in range(_ROOMS[split]):
        if responses:
            drawn = [responses[place] for place in rng.permutation(len(responses))]
            noises = [drawn[place].taps for place in rng.integers(len(drawn), size=4)]
            yield TrackingRoom({one.angle_deg: one.taps for one in drawn}, noises, spacing_m, np.nan)
        else:
            room = TrackingRoom.random(rng.uniform(0.17, 0.4), rng, spacing_m)
            direct = {angle: direct_part(taps) for angle, taps in room.talkers.items()}
            yield room if index % 4 else replace(room, talkers=direct)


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
        """Frames of speech in the paper's three noises, from -5 dB to nearly clean."""
        corpus, rng = data.corpus(split), np.random.default_rng([data.seed, *split.encode()])
        parts = []
        for room in _rooms(data, split, rng):
            for angle in np.resize(rng.permutation(list(room.talkers)), _SCENES_PER_ROOM):
                kind, snr_db = rng.choice(NOISE_KINDS), rng.exponential(9) - 5
                scene = room.scene(corpus, [angle], kind, snr_db, rng, seconds=2)
                found = gcc.points(scene.mixture, room.spacing_m)[counted_frames(scene.talker)]
                parts.append((found, np.full(len(found), angle)))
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
