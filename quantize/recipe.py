"""What a model must say about itself to be trained. Each module in `quantize.recipes` lists its `RECIPES`."""

import abc
import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from pyhearing.scenes.corpus import Corpus, Split
from quantize import recipes
from quantize.responses import Response, load_responses

Batch: TypeAlias = tuple[Tensor, ...]
Draw: TypeAlias = Callable[[np.random.Generator], Batch]


@dataclass(frozen=True)
class Data:
    """What the user gave to train on."""

    speech_dirs: Sequence[Path]
    noise_dirs: Sequence[Path]
    responses_dir: Path | None = None
    spacing_m: float | None = None
    seed: int = 0

    def corpus(self, split: Split) -> Corpus:
        return Corpus.load(self.speech_dirs, self.noise_dirs, split)

    def responses(self, split: Split) -> list[Response]:
        """The device's measured responses, which take the place of simulated rooms. Empty if none."""
        return load_responses(self.responses_dir, split) if self.responses_dir else []


class Recipe(abc.ABC):
    name: str  # of the files, and of the C table
    kind: str  # the stage that runs the model
    summary: str
    steps: int
    tune_steps = 0  # of quantisation-aware fine-tuning
    learning_rate = 3e-3
    max_gradient_norm = 5.0
    evaluation_batches = 8  # for calibration, and again for the scores
    takes_responses = True

    @abc.abstractmethod
    def network(self) -> Any:
        """A fresh `nn.Module` whose weights are all in `quantize.layers`."""

    @abc.abstractmethod
    def batches(self, data: Data, split: Split) -> Draw:
        """A function whose batch depends only on the generator it is given, so that training can resume."""

    @abc.abstractmethod
    def loss(self, network: Any, batch: Batch) -> Tensor: ...

    @abc.abstractmethod
    def score(self, network: Any, batch: Batch) -> dict[str, float]:
        """Figures of accuracy, by name."""

    @abc.abstractmethod
    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        """Run the product with that model on a test scene, and write what there is to hear or see."""

    def constants(self, network: Any) -> Sequence[int]:
        """The model's `constants`. They may depend only on the network's state_dict."""
        return ()

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), self.learning_rate)

    def prepare(self, network: Any, draw: Draw, rng: np.random.Generator) -> None:  # noqa: B027
        """Work on a fresh network before the first step, such as pre-training."""

    def finish(self, network: Any, draw: Draw, rng: np.random.Generator) -> None:  # noqa: B027
        """Work on validation batches between float training and calibration, such as choosing thresholds."""


def find_recipes() -> dict[str, Recipe]:
    modules = pkgutil.iter_modules(recipes.__path__, f"{recipes.__name__}.")
    found = (getattr(importlib.import_module(module.name), "RECIPES", ()) for module in modules)
    return {recipe.name: recipe for listed in found for recipe in listed}
