"""Pre-training by a stack of restricted Boltzmann machines (Hinton, 2002).

The hidden units are noisy rectifiers (Nair and Hinton, 2010), since the network's own are ReLUs.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn


def _train_machine(
    layer: nn.Linear, draw: Callable[[], Tensor], steps: int, rate: float, signed: bool
) -> None:
    """Contrastive divergence with one Gibbs step. Visible units are Gaussian if `signed`, else rectified."""
    visible_bias = nn.Parameter(draw().float().mean(0))
    optimiser = torch.optim.SGD(
        [layer.weight, layer.bias, visible_bias], rate, momentum=0.9, weight_decay=1e-4
    )
    for _ in range(steps):
        visible = draw()
        weight, bias = layer.weight.to(visible.dtype), layer.bias.to(visible.dtype)
        drive = nn.functional.linear(visible, weight, bias)
        hidden = (drive + torch.randn_like(drive) * drive.sigmoid().sqrt()).relu()
        dreamt = hidden @ weight + visible_bias.to(visible.dtype)
        dreamt = dreamt if signed else dreamt.relu()
        seen_hidden, dreamt_hidden = drive.relu(), nn.functional.linear(dreamt, weight, bias).relu()
        layer.weight.grad = (dreamt_hidden.T @ dreamt - seen_hidden.T @ visible).float() / len(visible)
        layer.bias.grad = (dreamt_hidden - seen_hidden).float().mean(0)
        visible_bias.grad = (dreamt - visible).float().mean(0)
        optimiser.step()


@torch.no_grad()
def pretrain(layers: Sequence[nn.Linear], draw: Callable[[], Tensor], steps: int, rate: float) -> None:
    """Each layer in turn learns a generative model of the outputs of those below it."""
    for depth, layer in enumerate(layers):
        below = nn.Sequential(*layers[:depth])
        _train_machine(layer, lambda below=below: below(draw()), steps, rate, depth == 0)  # type: ignore[misc]
