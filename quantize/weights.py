"""Float weights on disk, and the shipped files that are made from them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from torch import nn

from pyhearing.errors import InputError
from pyhearing.files import replacing
from pyhearing.model import model_bytes, pack, read_tensors
from pyhearing.tables import table_source
from quantize.quantiser import to_model
from quantize.recipe import Recipe, find_recipes

CHECKOUT = Path(__file__).parents[1]
TRAINED_DIR = Path("quantize/trained")
_CALIBRATION = "step"


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def float_bytes(network: nn.Module, notes: Mapping[str, str]) -> bytes:
    """The weights with their calibration, which is all that the quantised model depends on."""
    return pack(
        {"notes": dict(notes)}, {name: one.cpu().numpy() for name, one in network.state_dict().items()}
    )


def load_float(network: nn.Module, path: Path) -> dict[str, str]:
    """Fill `network` from a safetensors file of its state_dict, calibrated or not. Returns its notes."""
    wanted = network.state_dict()
    try:
        header, tensors = read_tensors(path)
        for name, tensor in wanted.items():
            if name not in tensors and name.rpartition(".")[2] != _CALIBRATION:
                raise InputError(f"it lacks {name}: it holds another network, or a quantised model")
            if name in tensors and tensors[name].shape != tensor.shape:
                raise InputError(f"{name} has the shape {tensors[name].shape}, not {tuple(tensor.shape)}")
        if extra := sorted(tensors.keys() - wanted.keys()):
            raise InputError(f"it holds {extra[0]!r}, which this network lacks")
    except InputError as error:
        raise InputError(f"cannot use the float weights {path}: {error}") from error
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()}, strict=False)
    return (header or {}).get("notes", {})


def derived_bytes(recipe: Recipe, float_file: Path) -> tuple[bytes, bytes]:
    """The model file and the C table that calibrated float weights produce."""
    network = recipe.network()
    notes = load_float(network, float_file)
    model = to_model(network, recipe.kind, recipe.constants(network), notes)
    return model_bytes(model), table_source(model, recipe.name).encode()


def shipped_files(checkout: Path = CHECKOUT) -> Iterator[tuple[Path, bytes]]:
    """Each generated file of the checkout, with the content that it should have."""
    recipes = find_recipes()
    for float_file in sorted((checkout / TRAINED_DIR).glob("*.safetensors")):
        if float_file.stem not in recipes:
            raise InputError(f"no recipe is named {float_file.stem}, so {float_file} cannot be quantised")
        yield from files_to_ship(recipes[float_file.stem], checkout)


def files_to_ship(recipe: Recipe, checkout: Path = CHECKOUT) -> list[tuple[Path, bytes]]:
    model, table = derived_bytes(recipe, checkout / TRAINED_DIR / f"{recipe.name}.safetensors")
    return [
        (checkout / "pyhearing" / "models" / f"{recipe.name}.safetensors", model),
        (checkout / "core_c" / "tables" / f"{recipe.name}.c", table),
    ]


def stale_files(checkout: Path = CHECKOUT) -> list[Path]:
    """Generated files that are missing or differ, and shipped models that no float weights produce."""
    wanted = dict(shipped_files(checkout))
    present = {*checkout.glob("pyhearing/models/*.safetensors"), *checkout.glob("core_c/tables/*.c")}
    return sorted(
        path
        for path in present | wanted.keys()
        if path not in present or path.read_bytes() != wanted.get(path)
    )


def ship(recipe: Recipe, float_file: Path, checkout: Path = CHECKOUT) -> None:
    """Make these weights the checkout's own."""
    write(checkout / TRAINED_DIR / f"{recipe.name}.safetensors", float_file.read_bytes())
    for path, content in files_to_ship(recipe, checkout):
        write(path, content)
