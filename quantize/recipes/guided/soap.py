"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each matrix's gradients.

It costs little on so small a network, and needs far fewer of the expensive steps.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY, _WEIGHT_DECAY = 0.92, 0.98, 0.01
_STEPS_PER_BASIS, _EARLY_STEPS = 20, 10


def _renew_bases(state: dict[str, Any]) -> None:
    """Also carries the second moments over to the new bases."""
    left, right = (
        torch.linalg.eigh(state[side].double() + 1e-12 * torch.eye(len(state[side])))[1].float()
        for side in ("rows", "columns")
    )
    if "left" in state:
        state["squares"] = (
            (left.T @ state["left"]).square() @ state["squares"] @ (state["right"].T @ right).square()
        )
    state.update(left=left, right=right)


def _direction(state: dict[str, Any], gradient: Tensor) -> Tensor:
    rows, columns = gradient @ gradient.T, gradient.T @ gradient
    if not state:
        state.update(step=0, mean=0 * gradient, squares=0 * gradient, rows=rows, columns=columns)
    state["rows"].lerp_(rows, 1 - _MEMORY)
    state["columns"].lerp_(columns, 1 - _MEMORY)
    if state["step"] < _EARLY_STEPS or state["step"] % _STEPS_PER_BASIS == 0:
        _renew_bases(state)
    state["step"] += 1
    left, right, step = state["left"], state["right"], state["step"]
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM) / (1 - _MOMENTUM**step)
    squares = state["squares"].lerp_((left.T @ gradient @ right).square(), 1 - _MEMORY) / (1 - _MEMORY**step)
    return left @ ((left.T @ mean @ right) / (squares.sqrt() + 1e-8)) @ right.T


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], learning_rate: float) -> None:
        super().__init__(parameters, {"lr": learning_rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                direction = _direction(self.state[parameter], torch.atleast_2d(parameter.grad))
                parameter -= group["lr"] * (direction.view_as(parameter) + _WEIGHT_DECAY * parameter)
