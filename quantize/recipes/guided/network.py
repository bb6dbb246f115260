"""The guided method's network. `guided_network.c` runs it one group of bands at a time."""

import torch
from torch import Tensor, nn

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BANDS, PH_GUIDED_GROUP_BANDS, PH_GUIDED_GROUPS
from quantize.layers import Dense, Fixed, Gru
from quantize.recipes.guided.recurrence import gru_states
from quantize.weights import CHECKOUT, TRAINED_DIR, load_float

# Untrained, it averages the filter's output with the first microphone, and the filter forgets slowly.
_FIRST_DECISIONS = {
    c.PH_GUIDED_MASK: 1.0,
    c.PH_GUIDED_TRUST: -1.0,
    c.PH_GUIDED_FROM_FIRST: -1.0,
    c.PH_GUIDED_FROM_FILTERED: -1.0,
    c.PH_GUIDED_KEEP: 3.0,
    c.PH_GUIDED_GAINS_RE: 0.5,
    c.PH_GUIDED_GAINS_RE + 1: 0.5,
}


def _states(gru: Gru, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """`state` and the outputs for `x` (steps, rows, inputs); and the next state."""
    if torch.is_grad_enabled() and not gru.quantised:
        states = gru_states(gru, x, state)
        return states, states[-1]
    outputs, last = gru(x.transpose(0, 1), state[None])
    return torch.cat([state[None], outputs.transpose(0, 1)]), last[0]


class GuidedNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        bits = c.PH_GUIDED_FEATURE_BITS  # of every activation, so nothing needs calibration
        group = Fixed(PH_GUIDED_GROUP_BANDS * c.PH_GUIDED_FEATURES, bits)
        summaries = [Dense(group, c.PH_GUIDED_SUMMARY, bits=bits) for _ in range(PH_GUIDED_GROUPS)]
        self.summary = nn.ModuleList(summaries)
        self.whole = Gru([*summaries], c.PH_GUIDED_WHOLE_UNITS)
        context = PH_GUIDED_GROUP_BANDS * c.PH_GUIDED_CONTEXT
        self.context = nn.ModuleList(Dense([self.whole, own], context, bits=bits) for own in summaries)
        self.band = Gru(Fixed(c.PH_GUIDED_BAND_INPUTS, bits), c.PH_GUIDED_BAND_UNITS)
        self.head = Dense(self.band, c.PH_GUIDED_DECISIONS, bits=c.PH_LOGIT_BITS, wide=True)
        with torch.no_grad():
            self.head.weight *= 0.2
            self.head.bias[:] = torch.tensor([_FIRST_DECISIONS.get(i, 0.0) for i in range(self.head.width)])
            for gru in (self.whole, self.band):  # memories from one frame to twenty
                *_, recurrent_bias = gru.parameters()
                recurrent_bias[gru.width : 2 * gru.width] += torch.linspace(-2, 3, gru.width)

    def first_state(self, streams: int) -> tuple[Tensor, Tensor]:
        return torch.zeros(streams, self.whole.width), torch.zeros(streams * PH_GUIDED_BANDS, self.band.width)

    def forward(self, features: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """`(frames, streams, bands, features)` to the same with decisions last, and the next state."""
        frames, streams = features.shape[:2]
        groups = features.view(frames, streams, PH_GUIDED_GROUPS, -1).unbind(2)
        summaries = [layer(group) for layer, group in zip(self.summary, groups, strict=True)]
        whole, whole_state = _states(self.whole, torch.cat(summaries, -1), state[0])
        before = whole[:-1]
        contexts = [
            layer(torch.cat([before, own], -1)) for layer, own in zip(self.context, summaries, strict=True)
        ]
        context = torch.cat(contexts, -1).view(frames, streams, PH_GUIDED_BANDS, -1)
        shared = nn.functional.pad(features[..., 1 : 1 + c.PH_GUIDED_SHARED], (0, 0, 1, 1))
        inputs = torch.cat([features, shared[:, :, :-2], shared[:, :, 2:], context], -1)
        bands, band_state = _states(self.band, inputs.flatten(1, 2), state[1])
        return self.head(bands[1:]).unflatten(1, (streams, -1)), (whole_state, band_state)


def trained_network() -> GuidedNetwork:
    """With the float weights behind the shipped model."""
    network = GuidedNetwork()
    load_float(network, CHECKOUT / TRAINED_DIR / "guided.safetensors")
    return network
