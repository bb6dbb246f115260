"""From folders of audio to a model file and its C table: train, calibrate, fine-tune, report."""

import copy
import hashlib
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from pyhearing.errors import InputError
from pyhearing.model import load_model
from pyhearing.options import number_in, spacing_um
from quantize import report, weights
from quantize.layers import set_quantised
from quantize.quantiser import calibrate, layer_errors_db
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.training import Phase, on_device_of, read_checkpoint, seeded, train

_TUNE_RATE_FACTOR = 0.05
# Each use of random numbers has a stream of its own.
_START, _TRAIN, _FINISH, _CALIBRATE, _TUNE, _TEST = range(6)


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    data: Data
    folder: Path
    steps: int
    tune_steps: int
    init: Path | None = None  # float weights to start from
    rate_factor: float = 1.0  # on the recipe's learning rate, in float
    device: str = "cpu"
    credit: str = ""
    note: str = ""

    @property
    def float_file(self) -> Path:
        return self.folder / "float.safetensors"

    @property
    def model_file(self) -> Path:
        return self.folder / f"{self.recipe.name}.safetensors"

    @property
    def table_file(self) -> Path:
        return self.folder / f"{self.recipe.name}.c"

    def options(self) -> dict[str, str]:
        """What decides the weights, as shell words."""
        data = self.data
        options = {
            "--speech": " ".join(map(_portable, data.speech_dirs)),
            "--noise": " ".join(map(_portable, data.noise_dirs)),
            "--responses": _portable(data.responses_dir) if data.responses_dir else "",
            "--spacing": str(data.spacing_m or ""),
            "--init": _portable(self.init) if self.init else "",
            "--rate-factor": "" if self.rate_factor == 1 else f"{self.rate_factor:g}",
        }
        return {**options, "--seed": str(data.seed), "--steps": str(self.steps)}


def _portable(path: Path) -> str:
    """A model travels, so it records a path below $DATA as such, and of any other only the last name."""
    root, path = os.environ.get("DATA"), path.resolve()
    if root and path.is_relative_to(root := str(Path(root).resolve())):
        return f"$DATA/{shlex.quote(path.relative_to(root).as_posix())}"
    return shlex.quote(path.name)


def _notes(run: Run, inherited: dict[str, str]) -> dict[str, str]:
    options = {**run.options(), "--tune-steps": str(run.tune_steps)}
    words = [f"python -m quantize train {run.recipe.name}", *(f"{k} {v}" for k, v in options.items() if v)]
    added = {"command": " ".join(words), "credit": run.credit, "note": run.note}
    joined = {
        key: "; ".join(dict.fromkeys(filter(None, (inherited.get(key), text)))) for key, text in added.items()
    }
    return {key: text for key, text in joined.items() if text}


def _check(run: Run) -> None:
    """Find bad input before hours are spent."""
    if min(run.steps, run.tune_steps, run.data.seed) < 0:
        raise InputError("--steps, --tune-steps and --seed cannot be negative")
    if not run.steps and not run.init:
        raise InputError("--steps 0 needs --init: there are no weights to quantise")
    number_in("--rate-factor", run.rate_factor, 1e-4, 10)
    if run.data.spacing_m is not None:
        spacing_um(run.data.spacing_m)
    if (run.data.responses_dir or run.data.spacing_m) and not run.recipe.takes_responses:
        raise InputError(
            f"{run.recipe.name} is not a two-microphone model: leave out --responses and --spacing"
        )
    if run.init and run.init.resolve() == run.float_file.resolve():
        raise InputError(f"the run would overwrite {run.init}: choose another --out")
    try:
        torch.ones(1, dtype=torch.float64, device=run.device).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        raise InputError(f"torch cannot use the device {run.device!r} here: try --device cpu") from error
    for split in ("train", "validation", "test"):
        run.data.corpus(split)
    run.data.responses("all")


def _evaluation_batches(run: Run, network: nn.Module, draw: Draw, stream: int) -> list[Batch]:
    rng = seeded(run.data.seed, stream)
    return [on_device_of(network, draw(rng)) for _ in range(run.recipe.evaluation_batches)]


@torch.no_grad()
def _mean_loss(recipe: Recipe, network: nn.Module, batches: Sequence[Batch]) -> float:
    return float(np.mean([recipe.loss(network, batch).item() for batch in batches]))


@torch.no_grad()
def _mean_scores(recipe: Recipe, network: nn.Module, batches: Sequence[Batch]) -> dict[str, float]:
    scores = [recipe.score(network, batch) for batch in batches]
    means = {name: float(np.nanmean([one[name] for one in scores])) for name in scores[0]}
    return {**means, "loss": _mean_loss(recipe, network, batches)}


def _versions(run: Run, network: nn.Module) -> dict[str, nn.Module]:
    """As it came, in float, rounded, and fine-tuned if that is better on validation. The last one ships."""
    recipe, seed = run.recipe, run.data.seed
    start = hashlib.sha256(run.init.read_bytes()).hexdigest() if run.init else ""
    settings = {"model": recipe.name, **run.options(), "--init": start}
    phase = Phase("training", run.steps, (seed, _TRAIN), run.folder / "training.checkpoint", settings)
    versions = {"Start": copy.deepcopy(network).eval()} if run.init and run.steps else {}
    resumed = read_checkpoint(phase) is not None
    if run.steps or run.tune_steps:
        draw = recipe.batches(run.data, "train")
    if run.steps:
        if not (run.init or resumed):
            recipe.prepare(network, draw, seeded(seed, _START))
        train(network, recipe, draw, replace(phase, rate_factor=run.rate_factor))

    draw_validation = recipe.batches(run.data, "validation")
    recipe.finish(network.eval(), draw_validation, seeded(seed, _FINISH))
    validation = _evaluation_batches(run, network, draw_validation, _CALIBRATE)
    calibrate(network, lambda: _mean_loss(recipe, network, validation))
    rounded = copy.deepcopy(network)
    set_quantised(rounded, True)
    versions |= {"Float": network, "Rounded": rounded}
    if run.tune_steps:
        tuned, checkpoint = copy.deepcopy(rounded), run.folder / f"tuning-{run.tune_steps}.checkpoint"
        phase = replace(phase, name="fine-tuning", steps=run.tune_steps, seed=(seed, _TUNE))
        train(tuned, recipe, draw, replace(phase, checkpoint=checkpoint, rate_factor=_TUNE_RATE_FACTOR))
        if _mean_loss(recipe, tuned, validation) < _mean_loss(recipe, rounded, validation):
            versions["Fine-tuned"] = tuned
    return versions


def build(run: Run) -> str:
    """Write the float weights, the model file, the C table and a report into the run's folder."""
    _check(run)
    recipe = run.recipe
    seeded(run.data.seed, _START)
    network = recipe.network()
    notes = _notes(run, weights.load_float(network, run.init) if run.init else {})
    run.folder.mkdir(parents=True, exist_ok=True)

    versions = _versions(run, network.to(run.device))
    *_, best = versions.values()
    weights.write(run.float_file, weights.float_bytes(best, notes))
    model, table = weights.derived_bytes(recipe, run.float_file)
    weights.write(run.model_file, model)
    weights.write(run.table_file, table)

    test = _evaluation_batches(run, network, recipe.batches(run.data, "test"), _TEST)
    scores = {name: _mean_scores(recipe, version, test) for name, version in versions.items()}
    errors_db = layer_errors_db(best, lambda: _mean_loss(recipe, best, test[:1]))
    text = f"{report.layer_table(load_model(run.model_file), errors_db)}\n{report.score_table(scores)}"
    if "Start" in scores and scores["Float"]["loss"] > scores["Start"]["loss"]:
        text += "\nThe weights of --init did better. Lower --rate-factor, or take more --steps.\n"
    if run.tune_steps and "Fine-tuned" not in versions:
        text += "\nFine-tuning did not lower the validation loss, so the rounded weights are kept.\n"
    weights.write(run.folder / "report.md", text.encode())
    return text
