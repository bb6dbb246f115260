"""The default locator's network, and the loss that trains it through the fit that follows it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pyhearing import constants as c
from quantize.layers import Dense, Fixed, sigmoid_of

_LOBE = c.PH_MIXTURE_WIDTH_Q15 / 2**15
# Speech must earn more total weight than this, and noise less than that.
_SPEECH_EVIDENCE = 40
_NOISE_EVIDENCE = 3
_GHOST_PROBES = 16


class Votes(NamedTuple):
    directions: Tensor  # (scenes, 3, points)
    weights: Tensor  # (scenes, 1, points), which sum to the evidence
    log_gains: Tensor  # (scenes, 3)


class LocatorNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        features = Fixed(c.PH_INTENSITY_FEATURES, c.PH_INTENSITY_FEATURE_BITS)
        self.first = Dense(features, c.PH_LOCATOR_HIDDEN, relu=True)
        self.second = Dense(self.first, c.PH_LOCATOR_HIDDEN, relu=True)
        self.third = Dense(self.second, c.PH_LOCATOR_LAST_HIDDEN, relu=True)
        self.head = Dense(self.third, c.PH_LOCATOR_OUTPUTS, bits=c.PH_LOGIT_BITS, wide=True)
        with torch.no_grad():
            self.head.weight *= 0.3
            self.head.bias.zero_()
            self.head.bias[c.PH_INTENSITY_WHOLE], self.head.bias[c.PH_LOCATOR_WEIGHT] = 1, -1.5

    def forward(self, features: Tensor) -> Tensor:
        return self.head(self.third(self.second(self.first(features))))

    def vote(self, features: Tensor, vectors_q7: Tensor, loudness: Tensor) -> Votes:
        """Shapes: `(scenes, points, features)`, `(scenes, 3, vectors, points)`, `(scenes, 1, points)`."""
        with torch.autocast(features.device.type, torch.bfloat16, self.training):
            real = features.to(torch.bfloat16 if self.training else torch.float32)
            outputs = self(real.mul_(2.0**-c.PH_INTENSITY_FEATURE_BITS))
        sizes = [c.PH_INTENSITY_CANDIDATES, c.PH_INTENSITY_VECTORS - c.PH_INTENSITY_CANDIDATES]
        mix, gain_mix, lift, weight, gain_weight = outputs.mT.contiguous().float().split([*sizes, 1, 1, 1], 1)
        candidates, gain_vectors = vectors_q7.split(sizes, 2)
        x, y, z = ((mix * axis.float()).sum(1, keepdim=True) / 128 for axis in candidates.unbind(1))
        directions = torch.cat([x, y, z + lift / 4], 1)
        directions = directions * (directions.square().sum(1, keepdim=True) + 1e-6).rsqrt()
        log_gains = (gain_mix[:, None] * gain_vectors).sum((2, 3)) / 128
        log_gains = log_gains / (sigmoid_of(self.head, gain_weight).sum(2) + c.PH_MIXTURE_GAIN_PRIOR)
        evidence = sigmoid_of(self.head, weight).square() + 2.0**-16
        weights = evidence * loudness
        weights = weights * (evidence.sum(2, keepdim=True) / weights.sum(2, keepdim=True))
        return Votes(directions, weights, log_gains - log_gains.mean(1, keepdim=True))


def _closeness(centres: Tensor, votes: Votes) -> Tensor:
    """`(scenes, centres, points)`. A lobe is the cube of this."""
    return _LOBE / (1 + _LOBE - centres @ votes.directions)


def errors_deg(votes: Votes, truth: Tensor) -> Tensor:
    """How far the fit's own steps carry lobes that start at `truth`, `(scenes, talkers, 3)`."""
    centres = truth
    for step in range(5):
        with torch.set_grad_enabled(torch.is_grad_enabled() and step >= 3):
            closeness = _closeness(centres, votes)
            lobes = closeness**3
            shares = votes.weights / (lobes.sum(1, keepdim=True) + 0.004 * truth.shape[1])
            centres = nn.functional.normalize((lobes * closeness * shares) @ votes.directions.mT, dim=2)
    return ((centres - truth).square().sum(2) + 1e-4).sqrt().rad2deg()


def _strongest_ghost(votes: Votes, lobes: Tensor) -> Tensor:
    """The weight of the best lobe among the votes that no talker explains: `(scenes, 1)`."""
    strays = votes.weights * (0.02 / (lobes.sum(1, keepdim=True) + 0.02))
    with torch.no_grad():
        drawn = torch.multinomial(strays[:, 0] + 1e-12, _GHOST_PROBES, replacement=True)
        probes = votes.directions.take_along_dim(drawn[:, None], 2).mT
        best = ((_closeness(probes, votes) ** 3) @ strays.mT).argmax(1, keepdim=True)
    return (_closeness(probes.take_along_dim(best, 1), votes) ** 3 * strays).sum(2)


def speech_loss(votes: Votes, truth: Tensor) -> Tensor:
    """Lobes should settle on the talkers, each talker should stand out, and no ghost should rival one."""
    lobes = _closeness(truth, votes) ** 3
    masses = (lobes * votes.weights).sum(2) + 0.3
    contrast = -(masses * truth.shape[1] / (votes.weights.sum(2) + _SPEECH_EVIDENCE)).log().mean()
    rivalry = (3 * _strongest_ghost(votes, lobes) / masses).log1p().mean()
    return 2.5 * (errors_deg(votes, truth) / 4).log1p().mean() + 0.8 * contrast + rivalry


def noise_loss(votes: Votes, source: Tensor) -> Tensor:
    """Noise should earn no weight, yet point at its source for a user who insists on a talker."""
    astray = source.norm(dim=2) - (source @ votes.directions).mean(2)
    return 0.4 * (votes.weights.sum(2) / _NOISE_EVIDENCE).log1p().mean() + 0.3 * astray.mean()


def gain_errors(votes: Votes, log_gains: Tensor) -> Tensor:
    return ((votes.log_gains - log_gains).square().sum(1) + 1e-4).sqrt()
