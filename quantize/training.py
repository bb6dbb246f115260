"""The training loop: seeded, and resumable to the same weights as an unbroken run."""

import math
import pickle
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from pyhearing.errors import InputError
from pyhearing.files import replacing
from quantize.recipe import Batch, Draw, Recipe

CHECKPOINT_EVERY_S = 30.0
_WARM_UP_SHARE = 0.02
_LOSS_SMOOTHING = 0.02


@dataclass(frozen=True)
class Phase:
    """One run of the loop."""

    name: str
    steps: int
    seed: tuple[int, ...]
    checkpoint: Path
    settings: dict[str, str]  # a checkpoint is resumed only if it was made with the same
    rate_factor: float = 1.0


def seeded(*seed: int) -> np.random.Generator:
    """A generator for NumPy. Also seeds torch's own."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(int(rng.integers(2**63)))
    return rng


def on_device_of(network: nn.Module, batch: Batch) -> Batch:
    device = next(network.parameters()).device
    return tuple(tensor.to(device) for tensor in batch)


def _schedule(step: int, steps: int) -> float:
    """A short warm-up, then half a cosine."""
    return min(1, (step + 1) / (_WARM_UP_SHARE * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def read_checkpoint(phase: Phase) -> dict[str, Any] | None:
    if not phase.checkpoint.exists():
        return None
    advice = "delete it, or choose another --out"
    try:
        saved = torch.load(phase.checkpoint, "cpu", weights_only=True)
        changed = [name for name, value in phase.settings.items() if saved["settings"].get(name, "") != value]
    except (EOFError, KeyError, OSError, RuntimeError, pickle.UnpicklingError) as error:
        raise InputError(f"{phase.checkpoint} is damaged: {advice}") from error
    if changed:
        raise InputError(f"{phase.checkpoint} was made with another {changed[0]}: {advice}")
    return saved


def train(network: nn.Module, recipe: Recipe, draw: Draw, phase: Phase) -> None:
    """Take the phase's steps, or those that its checkpoint has not."""
    optimiser, done = recipe.optimiser(network), 0
    full_rates = [group["lr"] * phase.rate_factor for group in optimiser.param_groups]
    if saved := read_checkpoint(phase):
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    network.train()
    saved_at, mean_loss = time.monotonic(), 0.0
    with tqdm(range(done, phase.steps), phase.name, phase.steps, initial=done, mininterval=2) as progress:
        for step in progress:
            for group, rate in zip(optimiser.param_groups, full_rates, strict=True):
                group["lr"] = rate * _schedule(step, phase.steps)
            optimiser.zero_grad()
            loss = recipe.loss(network, on_device_of(network, draw(seeded(*phase.seed, step))))
            loss.backward()
            if not nn.utils.clip_grad_norm_(network.parameters(), recipe.max_gradient_norm).isfinite():
                raise InputError(f"{phase.name} diverged at step {step + 1}: its gradient is not finite")
            optimiser.step()

            mean_loss += (loss.item() - mean_loss) * max(_LOSS_SMOOTHING, 1 / (step + 1 - done))
            progress.set_postfix(loss=f"{mean_loss:.4g}", refresh=False)
            if step + 1 == phase.steps or time.monotonic() - saved_at >= CHECKPOINT_EVERY_S:
                state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
                with replacing(phase.checkpoint) as temporary:
                    torch.save({**state, "done": step + 1, "settings": phase.settings}, temporary)
                saved_at = time.monotonic()
    network.eval()
