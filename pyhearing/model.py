"""A quantised model, and its file: safetensors with a format version and a checksum.

Every `Model` has passed the proof that the core's arithmetic cannot overflow on it.
"""

import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pyhearing.constants import PH_TILE_INPUTS, PH_TILE_OUTPUTS
from pyhearing.errors import InputError
from pyhearing.files import replacing

MODELS_DIR = Path(__file__).parent / "models"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 64 << 20
MAX_WIDTH = 4096
MAX_WEIGHT = 127
MAX_SHIFT = 30
LARGEST_INPUT = 128

_HEADER_KEY = "pyhearing"
_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_LAYER_ARRAYS = ("weights", "multipliers", "biases", "shifts")


def _check_name(name: object, what: str) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(f"{what} {name!r:.70} is not 1 to 64 letters, digits, dots, dashes or underscores")


def _padded(count: int, multiple: int) -> int:
    return count + -count % multiple


@dataclass(frozen=True, eq=False)
class Layer:
    """output = (weights @ input * multipliers + biases) >> shifts, saturated."""

    name: str
    weights: np.ndarray  # int8 (outputs, inputs)
    multipliers: np.ndarray  # int32 (outputs,), as are the next two
    biases: np.ndarray
    shifts: np.ndarray
    relu: bool = False

    def __post_init__(self) -> None:
        _check_name(self.name, "the layer name")
        if fault := self._fault():
            raise InputError(f"layer {self.name}: {fault}")

    def _fault(self) -> str | None:
        if self.weights.dtype != np.int8 or self.weights.ndim != 2:
            return "its weights are not a matrix of int8"
        if not (0 < self.inputs <= MAX_WIDTH and 0 < self.outputs <= MAX_WIDTH):
            return f"it has {self.inputs} inputs and {self.outputs} outputs; each must be 1 to {MAX_WIDTH}"
        for name in _LAYER_ARRAYS[1:]:
            if getattr(self, name).dtype != np.int32 or getattr(self, name).shape != (self.outputs,):
                return f"its {name} are not one int32 for each output"
        if self.weights.min() < -MAX_WEIGHT:
            return f"a weight is below -{MAX_WEIGHT}"
        if self.multipliers.min() < 1 or self.shifts.min() < 0 or self.shifts.max() > MAX_SHIFT:
            return "a multiplier or shift is out of range"
        if (peaks := self.accumulator_peaks()).max() >= 2**31:
            return f"the accumulator of output {peaks.argmax()} can overflow"
        return None

    @property
    def inputs(self) -> int:
        return self.weights.shape[1]

    @property
    def outputs(self) -> int:
        return self.weights.shape[0]

    def accumulator_peaks(self) -> np.ndarray:
        """For each output, a bound on every value on the way to it, whatever the input."""
        sums = np.abs(self.weights).sum(1, dtype=np.int64) * LARGEST_INPUT
        return sums * self.multipliers + np.abs(self.biases.astype(np.int64))

    def tiles(self) -> np.ndarray:
        """The weights in the order of `ph_layer.weights`, one tile a row."""
        outputs, inputs = _padded(self.outputs, PH_TILE_OUTPUTS), _padded(self.inputs, PH_TILE_INPUTS)
        padded = np.zeros((outputs, inputs), np.int8)
        padded[: self.outputs, : self.inputs] = self.weights
        split = padded.reshape(-1, PH_TILE_OUTPUTS, inputs // PH_TILE_INPUTS, PH_TILE_INPUTS)
        return split.swapaxes(1, 2).reshape(-1, PH_TILE_OUTPUTS * PH_TILE_INPUTS)

    def scales(self) -> np.ndarray:
        """An array of `ph_scales`: (tiles, 3, outputs of a tile)."""
        padded = np.zeros((3, _padded(self.outputs, PH_TILE_OUTPUTS)), np.int32)
        padded[:, : self.outputs] = self.multipliers, self.biases, self.shifts
        return np.ascontiguousarray(padded.reshape(3, -1, PH_TILE_OUTPUTS).swapaxes(0, 1))


@dataclass(frozen=True, eq=False)
class Model:
    kind: str  # which stage can run it
    layers: tuple[Layer, ...]
    constants: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    notes: Mapping[str, str] = field(default_factory=dict)  # free text, such as the command that made it

    def __post_init__(self) -> None:
        _check_name(self.kind, "the kind")
        if not self.layers or len({layer.name for layer in self.layers}) < len(self.layers):
            raise InputError("it has no layers, or two of one name")
        if self.constants.dtype != np.int32 or self.constants.ndim != 1:
            raise InputError("its constants are not a list of int32")
        if not all(isinstance(text, str) for note in self.notes.items() for text in note):
            raise InputError("its notes are not text")

    def require(self, shapes: Sequence[tuple[int | None, int | None]], constants: int | None = None) -> None:
        """Refuse the model unless its layers have these `(inputs, outputs)`. None allows any size."""
        refusal = f"the {self.kind} model does not fit"
        if len(shapes) != len(self.layers):
            raise InputError(f"{refusal}: it has {len(self.layers)} layers, not {len(shapes)}")
        for layer, shape in zip(self.layers, shapes, strict=True):
            for side, wanted in zip(("inputs", "outputs"), shape, strict=True):
                if wanted not in (None, size := getattr(layer, side)):
                    raise InputError(f"{refusal}: layer {layer.name} has {size} {side}, not {wanted}")
        if constants not in (None, len(self.constants)):
            raise InputError(f"{refusal}: it has {len(self.constants)} constants, not {constants}")


def _checksum(header: Mapping[str, Any], tensors: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(tensors.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
    return digest.hexdigest()


def pack(header: Mapping[str, Any], tensors: Mapping[str, np.ndarray]) -> bytes:
    """The bytes of a file with a version and a checksum. The same content gives the same bytes."""
    header = {**header, "format": FORMAT_VERSION}
    text = json.dumps({**header, "sha256": _checksum(header, tensors)}, sort_keys=True)
    contiguous = {name: array.copy(order="C") for name, array in tensors.items()}
    return safetensors.numpy.save(contiguous, {_HEADER_KEY: text})


def read_tensors(path: Path) -> tuple[dict[str, Any] | None, dict[str, np.ndarray]]:
    """Any safetensors file of finite numbers, and its verified header if `pack` wrote it."""
    try:
        path.open("rb").close()
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(_HEADER_KEY)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        header = None if text is None else {**json.loads(text)}
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or "it cannot be read") from error
    except (safetensors.SafetensorError, AttributeError, RecursionError, TypeError, ValueError) as error:
        raise InputError("it is cut off, damaged or not a safetensors file") from error
    for name, array in tensors.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise InputError(f"{name!r} holds NaN or infinity")
    if header is not None:
        if header.get("format") != FORMAT_VERSION:
            raise InputError(f"its format is {header.get('format')!r}; this version reads {FORMAT_VERSION}")
        if header.pop("sha256", None) != _checksum(header, tensors):
            raise InputError("it is damaged: its checksum is wrong")
    return header, tensors


def model_bytes(model: Model) -> bytes:
    tensors = {f"{one.name}.{part}": getattr(one, part) for one in model.layers for part in _LAYER_ARRAYS}
    layers = [{"name": layer.name, "relu": layer.relu} for layer in model.layers]
    header = {"kind": model.kind, "layers": layers, "notes": dict(model.notes)}
    return pack(header, {**tensors, "constants": model.constants})


def save_model(model: Model, path: str | Path) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(model_bytes(model))


def _unpack(header: dict[str, Any] | None, tensors: dict[str, np.ndarray]) -> Model:
    if any(array.dtype.kind == "f" for array in tensors.values()):
        raise InputError("it holds float weights: give the quantised file that `python -m quantize` writes")
    if header is None:
        raise InputError("it is not a pyhearing model")
    try:
        layers = []
        for entry in header["layers"]:
            arrays = {part: tensors[f"{entry['name']}.{part}"] for part in _LAYER_ARRAYS}
            layers.append(Layer(entry["name"], relu=bool(entry["relu"]), **arrays))
        return Model(header["kind"], tuple(layers), tensors["constants"], {**header["notes"]})
    except KeyError as error:
        raise InputError(f"it lacks {error}") from error
    except TypeError as error:
        raise InputError("its header is malformed") from error


def load_model(path: str | Path, kind: str | None = None) -> Model:
    """The model in a file, which must be of `kind` if that is given."""
    try:
        model = _unpack(*read_tensors(Path(path)))
        if kind not in (None, model.kind):
            raise InputError(f"it is a {model.kind} model, and this method needs a {kind} model")
    except InputError as error:
        raise InputError(f"cannot use the model {path}: {error}") from error
    return model


@functools.cache
def shipped_model(name: str) -> Model:
    return load_model(MODELS_DIR / f"{name}.safetensors")
