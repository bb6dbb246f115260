"""Calibrate a network's activations, and turn it into a model for the core."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pyhearing.errors import InputError
from pyhearing.model import Layer, Model
from quantize.layers import Dense, Gru, layers_of, set_quantised

# A unit that calibration barely woke may do more later: it gets at least this share of the usual range.
_LEAST_SHARE = 0.25


def _check_finite(network: nn.Module) -> None:
    for name, tensor in network.state_dict().items():
        if not tensor.isfinite().all():
            raise InputError(f"layer {name} holds NaN or infinity")


@contextlib.contextmanager
def _watching(network: nn.Module, watch: Callable[[str, Tensor], None]) -> Iterator[None]:
    """Show `watch` each layer's name and its outputs, `(rows, width)`, as the network runs."""

    def hook(name: str) -> Callable[..., None]:
        return lambda layer, _, y: watch(
            name, (y[0] if isinstance(layer, Gru) else y).reshape(-1, layer.width)
        )

    with contextlib.ExitStack() as hooks, torch.no_grad():
        for name, layer in layers_of(network).items():
            hooks.enter_context(layer.register_forward_hook(hook(name)))
        yield


def calibrate(network: nn.Module, run: Callable[[], object]) -> None:
    """Give each output without a fixed format the step that spans what it does in float during `run()`."""
    _check_finite(network)
    set_quantised(network, False)
    peaks: dict[str, Tensor] = {}

    def watch(name: str, y: Tensor) -> None:
        peak = y.abs().amax(0).float()
        peaks[name] = peak.maximum(peaks.get(name, peak))

    with _watching(network, watch):
        run()
    for name, layer in layers_of(network).items():
        if isinstance(layer, Dense) and layer.bits is None:
            if name not in peaks or not peaks[name].isfinite().all():
                raise InputError(f"layer {name} gave no finite output to calibrate on")
            peak = peaks[name]
            usual = peak[peak > 0].median() if peak.any() else peak.new_ones(())
            peak = peak.maximum(usual * _LEAST_SHARE)
            layer.step[:] = (peak.max() if layer.has_one_step else peak) / layer.highest


def layer_errors_db(network: nn.Module, run: Callable[[], object]) -> dict[str, float]:
    """Each layer's quantised error against its float output, with what it inherits. Leaves it quantised."""

    def outputs(quantised: bool) -> dict[str, Tensor]:
        seen: dict[str, list[Tensor]] = {}
        set_quantised(network, quantised)
        with _watching(network, lambda name, y: seen.setdefault(name, []).append(y.float().clone())):
            run()
        return {name: torch.cat(parts) for name, parts in seen.items()}

    smooth, exact = outputs(False), outputs(True)
    return {name: 20 * ((exact[name] - y).norm() / y.norm()).log10().item() for name, y in smooth.items()}


def to_model(
    network: nn.Module, kind: str, constants: Sequence[int] = (), notes: Mapping[str, str] | None = None
) -> Model:
    """The calibrated network as the core runs it. `Layer` proves that no accumulator can overflow."""
    _check_finite(network)
    layers = []
    for name, layer in layers_of(network).items():
        if isinstance(layer, Dense) and not (layer.step > 0).all():
            raise InputError(f"layer {name} is not calibrated")
        for suffix, integers in layer.integers().items():
            # A value beyond int32 is held at its edge, where the proof refuses it.
            weights, multipliers, biases, shifts = (
                array.clamp(-(2**31), 2**31 - 1).cpu().numpy().astype(np.int32) for array in integers
            )
            layers.append(
                Layer(name + suffix, weights.astype(np.int8), multipliers, biases, shifts, layer.relu)
            )
    return Model(kind, tuple(layers), np.array(constants, np.int32), notes or {})
