"""Torch layers that train in float and, once quantised, give the core's results bit for bit.

Tensors always hold real values. Quantised, each is a whole number of steps, and gradients pass straight
through the rounding.

>>> embed = Dense(Fixed(18, bits=4), 16, relu=True)
>>> gru = Gru([embed, Fixed(2, bits=4)], 24)
>>> head = Dense(gru, 5, bits=10, wide=True)
"""

from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from pyhearing import constants as c
from pyhearing.model import LARGEST_INPUT, MAX_SHIFT, MAX_WEIGHT
from pyhearing.reference.layers import SIGMOID_TABLE

_LOGIT_STEP = 2.0**-c.PH_LOGIT_BITS
_STATE_STEP = 2.0**-c.PH_TANH_BITS
_HIDDEN_STEP = 2.0**-c.PH_HIDDEN_BITS
_SIGMOID_STEP = 2.0**-c.PH_SIGMOID_BITS
_INT16_MAX = 2**15 - 1
_FLOAT32_EXACT = 2**24


class Fixed(NamedTuple):
    """`width` int8 features with `bits` fractional bits."""

    width: int
    bits: int


Source: TypeAlias = "Fixed | Dense | Gru | tuple[Dense | Gru, int]"


class Integers(NamedTuple):
    """The arrays of a `pyhearing.model.Layer`, held in float64."""

    weights: Tensor
    multipliers: Tensor
    biases: Tensor
    shifts: Tensor

    @classmethod
    def nearest(cls, weight: Tensor, bias: Tensor, input_step: Tensor, output_step: Tensor) -> "Integers":
        """The quantiser. It uses only correctly rounded operations, so every machine gets the same result.

        Each output takes the largest shift that cannot overflow. Its weights' step is then exactly
        multiplier / 2^shift, so the multiplier adds no error of its own.
        """
        gain = weight.detach().double() * input_step.double() / output_step.double()[:, None]
        offset = bias.detach().double() / output_step.double()
        finest = (gain.abs().amax(1) / MAX_WEIGHT).clamp(min=2.0**-MAX_SHIFT)
        reach = (gain.abs() / finest[:, None]).ceil().sum(1) * finest * LARGEST_INPUT + offset.abs() + 1
        # Rounding at most doubles a weight: one bit is kept for that.
        shifts = (MAX_SHIFT - torch.frexp(reach).exponent).clamp(0, MAX_SHIFT).long()
        unit = (torch.ones_like(shifts) << shifts).double()
        multipliers = (finest * unit).ceil()
        weights = (gain * (unit / multipliers)[:, None]).round()
        return cls(weights, multipliers, (offset * unit).round() + (unit / 2).floor(), shifts.double())

    @property
    def unit(self) -> Tensor:
        return (1 << self.shifts.long()).double()

    def apply(self, x: Tensor, lowest: int, highest: int) -> Tensor:
        """Twin of `ph_dense8` and `ph_dense16`, on whole numbers."""
        fits = x.is_cpu and x.shape[-1] * LARGEST_INPUT * MAX_WEIGHT < _FLOAT32_EXACT
        dtype = torch.float32 if fits else torch.float64
        sums = (x.to(dtype) @ self.weights.to(dtype).T).double()
        unit = self.unit
        return sums.mul_(self.multipliers / unit).add_(self.biases / unit).floor_().clamp_(lowest, highest)

    def real_weight(self, input_step: Tensor, output_step: Tensor) -> Tensor:
        return self.weights * (self.multipliers / self.unit * output_step)[:, None] / input_step


def _straight_through(value: Tensor, surrogate: Tensor) -> Tensor:
    """Exactly `value`, with the gradient of `surrogate`."""
    return value.to(surrogate.dtype) + (surrogate - surrogate.detach())


def _shr_round(x: Tensor, shift: int) -> Tensor:
    return (x + (1 << (shift - 1))) >> shift


def _sigmoid(x: Tensor) -> Tensor:
    table = torch.as_tensor(SIGMOID_TABLE, dtype=torch.int32, device=x.device)
    offset = (x + c.PH_SIGMOID_REACH).clamp(0, 2 * c.PH_SIGMOID_REACH - 1)
    segment, within = offset >> c.PH_SIGMOID_STEP_BITS, offset & ((1 << c.PH_SIGMOID_STEP_BITS) - 1)
    return table[segment] + _shr_round(table.diff()[segment] * within, c.PH_SIGMOID_STEP_BITS)


def _tanh(x: Tensor) -> Tensor:
    return _sigmoid(2 * x) - (1 << c.PH_TANH_BITS)


class _Inputs:
    """Where a layer's input columns come from. Not a module, so that each source is registered once."""

    def __init__(self, sources: "Source | list[Source]") -> None:
        self.parts: list[tuple[Fixed | Dense | Gru, int]] = []
        for source in sources if isinstance(sources, list) else [sources]:
            origin, width = (source, source.width) if isinstance(source, Fixed | Dense | Gru) else source
            if isinstance(origin, Dense):
                if origin.wide:
                    raise ValueError("a layer cannot read int16 outputs")
                origin.has_one_step |= width != origin.width
            self.parts.append((origin, width))
        self.width = sum(width for _, width in self.parts)

    def step(self, device: torch.device) -> Tensor:
        def of(origin: Fixed | Dense | Gru, width: int) -> Tensor:
            if isinstance(origin, Dense):
                return origin.step if width == origin.width else origin.step[:1].expand(width)
            step = 2.0**-origin.bits if isinstance(origin, Fixed) else _HIDDEN_STEP
            return torch.full((width,), step, device=device)

        return torch.cat([of(*part) for part in self.parts])

    def clip(self, x: Tensor) -> Tensor:
        """Fixed features saturate in float too, so that training does not come to rely on more range."""
        if not any(isinstance(origin, Fixed) for origin, _ in self.parts):
            return x
        is_fixed = [isinstance(origin, Fixed) for origin, width in self.parts for _ in range(width)]
        step = self.step(x.device).where(torch.tensor(is_fixed, device=x.device), torch.inf).to(x.dtype)
        return x.clamp(-128 * step, 127 * step)

    def round(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """`x` as int8 counts of steps, and as the real values that they stand for."""
        step = self.step(x.device)
        counts = (x.detach() / step).round().clamp(-128, 127)
        return counts, _straight_through(counts * step, self.clip(x))

    def quantise(self, weight: Tensor, bias: Tensor, output_step: Tensor) -> tuple[Integers, Tensor]:
        """The integers for a matrix, and the real weights that they stand for."""
        step = self.step(weight.device)
        integers = Integers.nearest(weight, bias, step, output_step)
        return integers, _straight_through(integers.real_weight(step, output_step), weight)


class Dense(nn.Linear):
    """Outputs are int8, or int16 if `wide`. They have `bits` fractional bits, or a calibrated step each."""

    step: Tensor
    width: int
    wide: bool
    has_one_step: bool  # for all outputs, because a later layer reads them in pieces

    def __init__(
        self,
        sources: "Source | list[Source]",
        width: int,
        relu: bool = False,
        bits: int | None = None,
        wide: bool = False,
    ) -> None:
        if wide and bits is None:
            raise ValueError("int16 outputs need a fixed number of fractional bits")
        inputs = _Inputs(sources)
        super().__init__(inputs.width, width)
        self.inputs, self.width, self.relu, self.bits, self.wide = inputs, width, relu, bits, wide
        self.highest = _INT16_MAX if wide else 127
        self.lowest = 0 if relu else -self.highest - 1
        self.has_one_step = False
        self.quantised = False
        # Zero until it is calibrated.
        self.register_buffer("step", torch.full((width,), 0.0 if bits is None else 2.0**-bits))

    def integers(self) -> dict[str, Integers]:
        return {"": self.inputs.quantise(self.weight, self.bias, self.step)[0]}

    def _saturate(self, y: Tensor) -> Tensor:
        return y.clamp(self.lowest * self.step, self.highest * self.step)

    def forward(self, x: Tensor) -> Tensor:
        if not self.quantised:
            y = super().forward(self.inputs.clip(x))
            if self.bits is None:
                return y.relu() if self.relu else y
            return y.clamp(self.lowest / 2**self.bits, self.highest / 2**self.bits)
        with torch.autocast(x.device.type, enabled=False):
            counts, x = self.inputs.round(x.to(self.weight.dtype))
            integers, weight = self.inputs.quantise(self.weight, self.bias, self.step)
            exact = integers.apply(counts, self.lowest, self.highest).to(x.dtype) * self.step
            if not torch.is_grad_enabled():
                return exact
            return _straight_through(exact, self._saturate(nn.functional.linear(x, weight, self.bias)))


class Gru(nn.GRU):
    """One batch-first layer. Quantised, its outputs are the int8 copy, and its state has all 16 bits."""

    width: int

    def __init__(self, sources: "Source | list[Source]", width: int) -> None:
        if width % c.PH_GRU_GROUP:
            raise ValueError(f"a GRU's units must be a multiple of {c.PH_GRU_GROUP}")
        inputs = _Inputs(sources)
        super().__init__(inputs.width, width, batch_first=True)
        self.inputs, self.width = inputs, width
        self.feedback = _Inputs(Fixed(width, c.PH_HIDDEN_BITS))
        self.relu = self.quantised = False

    def _matrices(self) -> list[tuple[Integers, Tensor]]:
        w_input, w_hidden, b_input, b_hidden = self.parameters()
        step = torch.full_like(b_input, _LOGIT_STEP)
        return [
            self.inputs.quantise(w_input, b_input, step),
            self.feedback.quantise(w_hidden, b_hidden, step),
        ]

    def integers(self) -> dict[str, Integers]:
        (from_input, _), (from_hidden, _) = self._matrices()
        return {".input": from_input, ".recurrent": from_hidden}

    def _run(self, from_input: Tensor, recurrent: Integers, state: Tensor) -> tuple[Tensor, Tensor]:
        """Twin of `ph_gru` over time, on int32."""

        def narrow(state: Tensor) -> Tensor:
            return _shr_round(state, c.PH_TANH_BITS - c.PH_HIDDEN_BITS).clamp(max=127)

        hidden, gates = [narrow(state)], 2 * self.width
        for a in from_input.unbind(1):
            b = recurrent.apply(hidden[-1], -_INT16_MAX - 1, _INT16_MAX).int()
            reset, update = _sigmoid(a[:, :gates] + b[:, :gates]).chunk(2, 1)
            candidate = _tanh(a[:, gates:] + _shr_round(b[:, gates:] * reset, c.PH_SIGMOID_BITS))
            state = candidate + _shr_round((state - candidate) * update, c.PH_SIGMOID_BITS)
            hidden.append(narrow(state))
        return torch.stack(hidden[1:], 1), state

    def forward(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """`(batch, time, inputs)` to `(batch, time, units)`, and the last state `(1, batch, units)`."""
        if not self.quantised:
            return super().forward(self.inputs.clip(x), state)
        with torch.autocast(x.device.type, enabled=False):
            (from_input, w_input), (recurrent, w_hidden) = self._matrices()
            counts, x = self.inputs.round(x.to(w_input.dtype))
            state = x.new_zeros(1, len(x), self.width) if state is None else state
            gates = from_input.apply(counts, -_INT16_MAX - 1, _INT16_MAX).int()
            hidden, last = self._run(gates, recurrent, (state[0] / _STATE_STEP).round().int())
            exact = hidden.to(x.dtype) * _HIDDEN_STEP, last[None].to(x.dtype) * _STATE_STEP
            if not torch.is_grad_enabled():
                return exact
            _, _, *biases = self.parameters()
            smooth = torch.gru(x, state, [w_input, w_hidden, *biases], True, 1, 0.0, True, False, True)
            return _straight_through(exact[0], smooth[0]), _straight_through(exact[1], smooth[1])


def sigmoid_of(layer: Dense, y: Tensor) -> Tensor:
    """The sigmoid of outputs of `layer`: `ph_sigmoid`'s, while that layer is quantised."""
    if not layer.quantised:
        return y.sigmoid()
    return _straight_through(_sigmoid((y.detach() / _LOGIT_STEP).round().int()) * _SIGMOID_STEP, y.sigmoid())


def layers_of(network: nn.Module) -> dict[str, Dense | Gru]:
    """By name, in the order in which they were defined, which is their order in the model."""
    return {name: module for name, module in network.named_modules() if isinstance(module, Dense | Gru)}


def set_quantised(network: nn.Module, quantised: bool) -> None:
    for name, layer in layers_of(network).items():
        if quantised and isinstance(layer, Dense) and not layer.step.all():
            raise ValueError(f"layer {name} is not calibrated")
        layer.quantised = quantised
