"""`torch.nn.GRU` with its time loop in Numba, which trains small layers several times faster on a CPU."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn

float_kernel: Any = numba.njit(cache=True, fastmath=True, error_model="numpy")
_F = np.float32


@float_kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4. Unlike libm's, it vectorises."""
    x = min(max(x, _F(-4.97)), _F(4.97))
    s = x * x
    return (
        x
        * (_F(135135) + s * (_F(17325) + s * (_F(378) + s)))
        / (_F(135135) + s * (_F(62370) + s * (_F(3150) + s * _F(28))))
    )


@float_kernel
def _forward(
    driven: np.ndarray, weights: np.ndarray, bias: np.ndarray, states: np.ndarray, gates: np.ndarray
) -> None:
    for t in range(driven.shape[1]):
        for gate in range(3):
            np.dot(states[t], weights[gate], gates[gate, t])
        for gate in range(2):
            x, y = driven[gate, t].ravel(), gates[gate, t].ravel()
            for i in range(len(x)):
                y[i] = _F(0.5) + _F(0.5) * _tanh(_F(0.5) * (x[i] + y[i]))
        reset, keep, echo, new = (
            gates[0, t].ravel(),
            gates[1, t].ravel(),
            gates[2, t].ravel(),
            gates[3, t].ravel(),
        )
        x, before, after = driven[2, t].ravel(), states[t].ravel(), states[t + 1].ravel()
        for i in range(len(x)):
            echo[i] += bias[i]
        for i in range(len(x)):
            new[i] = _tanh(x[i] + reset[i] * echo[i])
        for i in range(len(x)):
            after[i] = new[i] + keep[i] * (before[i] - new[i])


@float_kernel
def _backward(
    d_states: np.ndarray, weights: np.ndarray, states: np.ndarray, gates: np.ndarray, d_gates: np.ndarray
) -> None:
    product = np.empty_like(states[0])
    through = product.ravel()
    for t in range(gates.shape[1] - 1, -1, -1):
        reset, keep, echo, new = (
            gates[0, t].ravel(),
            gates[1, t].ravel(),
            gates[2, t].ravel(),
            gates[3, t].ravel(),
        )
        d_reset, d_keep = d_gates[0, t].ravel(), d_gates[1, t].ravel()
        d_echo, d_new = d_gates[2, t].ravel(), d_gates[3, t].ravel()
        before, d_before, d_after = states[t].ravel(), d_states[t].ravel(), d_states[t + 1].ravel()
        for i in range(len(new)):
            d_new[i] = d_after[i] * (_F(1) - keep[i]) * (_F(1) - new[i] * new[i])
        for i in range(len(new)):
            d_keep[i] = d_after[i] * (before[i] - new[i]) * keep[i] * (_F(1) - keep[i])
        for i in range(len(new)):
            d_echo[i] = d_new[i] * reset[i]
            d_reset[i] = d_echo[i] * echo[i] * (_F(1) - reset[i])
        for i in range(len(new)):
            d_before[i] += d_after[i] * keep[i]
        for gate in range(3):
            np.dot(d_gates[gate, t], weights[gate], product)
            for i in range(len(new)):
                d_before[i] += through[i]


class _Gru(torch.autograd.Function):
    """Arrays are gate-major, `(gate, step, row, unit)`, so that each loop above runs over one flat array."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, state: Tensor, *parameters: Tensor) -> Tensor:
        steps, rows, _ = x.shape
        w_in, w_state, b_in, b_state = (one.detach().unflatten(0, (3, -1)) for one in parameters)
        bias = torch.cat([b_in[:2] + b_state[:2], b_in[2:]])
        x = x.detach().flatten(0, 1)
        driven, gates = x.new_empty(3, *x.shape[:1], state.shape[1]), x.new_empty(4, steps, *state.shape)
        for gate in range(3):
            torch.addmm(bias[gate], x, w_in[gate].T, out=driven[gate])
        states = x.new_empty(steps + 1, *state.shape)
        states[0] = state
        arrays = (
            driven.unflatten(1, (steps, rows)),
            w_state.mT.contiguous(),
            b_state[2].repeat(rows),
            states,
            gates,
        )
        _forward(*(one.numpy() for one in arrays))
        ctx.save_for_backward(x, w_in, w_state, states, gates)
        return states

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        x, w_in, w_state, states, gates = (one.detach() for one in ctx.saved_tensors)
        d_states, d_gates = gradients[0].clone(memory_format=torch.contiguous_format), torch.empty_like(gates)
        _backward(*(one.numpy() for one in (d_states, w_state, states, gates, d_gates)))
        d_reset, d_keep, d_echo, d_new = d_gates.flatten(1, 2)
        d_bias, before = d_gates.flatten(1, 2).sum(1), states[:-1].flatten(0, 1)
        return (
            (d_reset @ w_in[0]).addmm_(d_keep, w_in[1]).addmm_(d_new, w_in[2]).unflatten(0, gates.shape[1:3]),
            d_states[0],
            torch.cat([one.T @ x for one in (d_reset, d_keep, d_new)]),
            torch.cat([one.T @ before for one in (d_reset, d_keep, d_echo)]),
            d_bias[[0, 1, 3]].flatten(),
            d_bias[:3].flatten(),
        )


def gru_states(layer: nn.GRU, x: Tensor, state: Tensor) -> Tensor:
    """`state` (rows, units), then the state after each step of `x` (steps, rows, inputs)."""
    return _Gru.apply(x, state, layer.weight_ih_l0, layer.weight_hh_l0, layer.bias_ih_l0, layer.bias_hh_l0)
