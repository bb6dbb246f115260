"""Train a model on your own audio, quantise it and write its C table."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pyhearing.cli import Parser, run_guarded
from pyhearing.errors import InputError
from pyhearing.model import load_model
from pyhearing.options import one_of

PROGRAM = "python -m quantize"


def _train(options: argparse.Namespace) -> None:
    import torch

    from quantize import pipeline, weights
    from quantize.recipe import Data, find_recipes

    recipes = find_recipes()
    recipe = recipes[one_of("model", options.model, recipes)]
    run = pipeline.Run(
        recipe,
        Data(options.speech, options.noise, options.responses, options.spacing, options.seed),
        folder=options.out or Path("runs", recipe.name),
        steps=recipe.steps if options.steps is None else options.steps,
        tune_steps=recipe.tune_steps if options.tune_steps is None else options.tune_steps,
        init=options.init,
        rate_factor=options.rate_factor,
        device=options.device or ("cuda" if torch.cuda.is_available() else "cpu"),
        credit=options.credit,
        note=options.note,
    )
    print(pipeline.build(run))
    print(f"Model, for --model: {run.model_file}\nC table: {run.table_file}")
    if options.ship:
        weights.ship(recipe, run.float_file)
        print("Installed in this checkout.")
    examples = run.folder / "listen"
    examples.mkdir(exist_ok=True)
    recipe.listen(run.model_file, run.data, examples)
    print(f"A test scene through this model: {examples}")


def _list(_: argparse.Namespace) -> None:
    from quantize.recipe import find_recipes

    for name, recipe in find_recipes().items():
        print(f"{name:14}{recipe.summary}")


def _show(options: argparse.Namespace) -> None:
    from quantize.report import layer_table

    model = load_model(options.file)
    for key, text in {"kind": model.kind, **model.notes}.items():
        print("".join(letter if letter.isprintable() else "?" for letter in f"{key}: {text}"))
    print(f"\n{layer_table(model, {})}", end="")


def _tables(options: argparse.Namespace) -> None:
    from quantize import weights

    if not options.check:
        for path, content in weights.shipped_files():
            weights.write(path, content)
            print(path.relative_to(weights.CHECKOUT))
    elif stale := weights.stale_files():
        names = ", ".join(str(path.relative_to(weights.CHECKOUT)) for path in stale)
        raise InputError(f"the shipped float weights do not produce {names}: run `{PROGRAM} tables`")


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help=f"one of those that `{PROGRAM} list` shows")
    add("--speech", type=Path, nargs="+", required=True, metavar="DIR", help="folders of clean speech")
    add("--noise", type=Path, nargs="+", required=True, metavar="DIR", help="folders of noise")
    add("--responses", type=Path, metavar="DIR", help="a device's impulse responses, with an index.csv")
    add("--spacing", type=float, metavar="M", help="metres between its microphones")
    add("--steps", type=int, metavar="N", help="steps in float (default: the model's own)")
    add("--tune-steps", type=int, metavar="N", help="steps of quantisation-aware fine-tuning")
    add("--seed", type=int, default=0, metavar="N")
    add("--init", type=Path, metavar="FILE", help="float weights to start from, as in quantize/trained")
    add("--rate-factor", type=float, default=1, metavar="X", help="on the learning rate; try 0.1 with --init")
    add("--device", help="a torch device (default: cuda if there is one, else cpu)")
    add("--out", type=Path, metavar="DIR", help="where to write, and resume from (default: runs/MODEL)")
    add("--credit", default="", metavar="TEXT", help="whose data this is; kept in the model")
    add("--note", default="", metavar="TEXT", help="anything else to keep in the model")
    add("--ship", action="store_true", help="also replace this checkout's model and table")


def _dispatch(arguments: Sequence[str]) -> None:
    parser = Parser(prog=PROGRAM, description=__doc__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: object, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        return added

    command("list", _list, "name the models that can be trained")
    _add_training_options(command("train", _train, "go from folders of audio to a model file and a C table"))
    command("show", _show, "check a model file and describe it").add_argument("file", type=Path)
    tables = command("tables", _tables, "make the shipped models and tables again from quantize/trained")
    tables.add_argument("--check", action="store_true", help="write nothing; fail if any would change")
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is not installed: run `pip install '.[train]'`") from error


def main(arguments: Sequence[str] | None = None) -> int:
    return run_guarded(PROGRAM, lambda: _dispatch(sys.argv[1:] if arguments is None else arguments))


if __name__ == "__main__":
    sys.exit(main())
