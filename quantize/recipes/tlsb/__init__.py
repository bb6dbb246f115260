"""The vector-sensor paper's network and SVM, trained with Adam or, as in the paper, from RBMs with SGD."""

from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.svm import LinearSVC
from torch import Tensor, nn

from pyhearing import constants as c
from pyhearing.scenes.corpus import Split
from quantize.layers import Dense, Fixed, sigmoid_of
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.sensor_picture import draw_test_scene
from quantize.recipes.tlsb import rbm
from quantize.recipes.tlsb.samples import make_samples

_BATCH = 1024
_HELD_OUT_SHARE = 8
_SVM_BATCHES = 60
_THRESHOLD_BATCHES = 100
# A remote sample stands for 121 points. Counting it as that in the loss makes the gradient too noisy.
_REMOTE_LOSS_WEIGHT = 16


class TlsbNetwork(nn.Module):
    thresholds: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.first = Dense(Fixed(c.PH_TLSB_INPUTS, c.PH_TLSB_FEATURE_BITS), c.PH_TLSB_HIDDEN, relu=True)
        self.second = Dense(self.first, c.PH_TLSB_HIDDEN, relu=True)
        self.third = Dense(self.second, c.PH_TLSB_HIDDEN, relu=True)
        self.softmax = Dense(self.third, 2, bits=c.PH_LOGIT_BITS, wide=True)
        self.svm = Dense(self.third, 1, bits=c.PH_LOGIT_BITS, wide=True)
        self.register_buffer("thresholds", torch.tensor([0.9, 0.5]))

    def represent(self, blocks: Tensor) -> Tensor:
        """The last hidden layer, equation 19."""
        return self.third(self.second(self.first(blocks)))

    def forward(self, blocks: Tensor) -> Tensor:
        """The soft masks of the softmax and the SVM, `(samples, 2)`."""
        hidden = self.represent(blocks)
        margins = torch.cat([self.softmax(hidden).diff(dim=1), self.svm(hidden)], 1)
        return sigmoid_of(self.svm, margins)


def _points_each(is_remote: Tensor, remote_weight: int = c.PH_TLSB_SIDE**2) -> Tensor:
    return torch.where(is_remote, float(remote_weight), 1.0)


class TlsbRecipe(Recipe):
    name = kind = "tlsb"
    summary = "the `dnn` and `dnn-svm` methods of `locate`: the paper's 484-512-512-512-2 network and its SVM"
    steps = 8000
    learning_rate = 1e-3
    evaluation_batches = 24
    takes_responses = False
    samples = 5_000_000

    def network(self) -> TlsbNetwork:
        return TlsbNetwork()

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), self.learning_rate, fused=True)

    def batches(self, data: Data, split: Split) -> Draw:
        count = self.samples if split == "train" else self.samples // _HELD_OUT_SHARE
        samples = make_samples(data.corpus(split), count, data.seed)

        def draw(rng: np.random.Generator) -> Batch:
            features, *flags = map(torch.from_numpy, samples.take(rng.integers(count, size=_BATCH)))
            return features.float().mul_(2.0**-c.PH_TLSB_FEATURE_BITS), *flags

        return draw

    def loss(self, network: TlsbNetwork, batch: Batch) -> Tensor:
        blocks, labels, is_remote = batch
        with torch.autocast(blocks.device.type, torch.bfloat16, network.training):
            scores = network.softmax(network.represent(blocks))
        entropies = nn.functional.cross_entropy(scores.float(), labels.long(), reduction="none")
        return (entropies * _points_each(is_remote, _REMOTE_LOSS_WEIGHT)).mean()

    @torch.no_grad()
    def finish(self, network: TlsbNetwork, draw: Draw, rng: np.random.Generator) -> None:
        """Fit the SVM, whose support vectors fold into one weight vector, then choose both thresholds."""
        device = network.thresholds.device

        def through(part: nn.Module, batches: int) -> list[np.ndarray]:
            drawn = (draw(rng) for _ in range(batches))
            rows = [(part(x.to(device)).cpu(), labels, _points_each(remote)) for x, labels, remote in drawn]
            return [torch.cat(column).numpy() for column in zip(*rows, strict=True)]

        hidden, labels, points = through(
            nn.Sequential(network.first, network.second, network.third), _SVM_BATCHES
        )
        svm = LinearSVC(C=0.01, dual=False, tol=1e-3).fit(hidden, labels, points * np.where(labels, 3, 1))
        network.svm.weight.copy_(torch.from_numpy(svm.coef_))
        network.svm.bias.copy_(torch.from_numpy(svm.intercept_))

        masks, labels, points = through(network, _THRESHOLD_BATCHES)
        for head, mask in enumerate(masks.T):
            precision, recall, thresholds = precision_recall_curve(labels, mask, sample_weight=points)
            f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
            network.thresholds[head] = float(thresholds[f1[:-1].argmax()])

    def constants(self, network: TlsbNetwork) -> list[int]:
        return (network.thresholds * 2**c.PH_SIGMOID_BITS).round().int().tolist()

    def score(self, network: TlsbNetwork, batch: Batch) -> dict[str, float]:
        blocks, labels, is_remote = batch
        chosen, points = (network(blocks) > network.thresholds).cpu().T, _points_each(is_remote).cpu()
        return {
            f"F1, {name}": f1_score(labels.cpu(), one, sample_weight=points, zero_division=0)
            for name, one in zip(("dnn", "dnn-svm"), chosen, strict=True)
        }

    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        draw_test_scene("dnn-svm", model_file, data, folder)


class PretrainedTlsbRecipe(TlsbRecipe):
    """Its steps and pre-training together take as many multiplications as 1,000 steps of `tlsb`."""

    name = "tlsb_rbm"
    summary = "`tlsb` as its paper trains it, from RBMs with SGD; not shipped, since Adam does better"
    steps = 660
    pretraining_steps = 150
    pretraining_rate = 1e-3
    learning_rate = 0.05

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.SGD(network.parameters(), self.learning_rate, momentum=0.9)

    def prepare(self, network: TlsbNetwork, draw: Draw, rng: np.random.Generator) -> None:
        device, layers = network.thresholds.device, [network.first, network.second, network.third]
        # The cache would keep the first step's copy of the weights.
        with torch.autocast(device.type, torch.bfloat16, cache_enabled=False):
            rbm.pretrain(
                layers, lambda: draw(rng)[0].to(device), self.pretraining_steps, self.pretraining_rate
            )


RECIPES = [TlsbRecipe(), PretrainedTlsbRecipe()]
