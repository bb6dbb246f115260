"""A model as the C core reads it, built at run time."""

import weakref
from typing import Any

import numpy as np

from pyhearing.backends.native import ffi, pointer
from pyhearing.model import Model

_CACHE_LINE_BYTES = 64


def _on_a_cache_line(tiles: np.ndarray) -> np.ndarray:
    room = np.empty(tiles.size + _CACHE_LINE_BYTES, np.int8)
    aligned = room[-room.ctypes.data % _CACHE_LINE_BYTES :][: tiles.size]
    aligned[:] = tiles.ravel()
    return aligned


class NativeModel:
    """`pointer` is a `const ph_model *`, valid for as long as this object lives."""

    def __init__(self, model: Model) -> None:
        fields = [
            (
                layer.inputs,
                layer.outputs,
                layer.relu,
                pointer(_on_a_cache_line(layer.tiles())),
                ffi.from_buffer("ph_scales[]", layer.scales()),
            )
            for layer in model.layers
        ]
        kind, layers = ffi.new("char[]", model.kind.encode()), ffi.new("ph_layer[]", fields)
        constants = pointer(model.constants.copy())
        self.pointer = ffi.new("ph_model *", (kind, len(layers), layers, len(constants), constants))
        self._memory = fields, kind, layers, constants


_built: weakref.WeakKeyDictionary[Model, NativeModel] = weakref.WeakKeyDictionary()


def model_pointer(model: Model | None) -> Any:
    """A `const ph_model *` that is built once, and is valid for as long as `model` lives. Null for None."""
    if model is None:
        return ffi.NULL
    return (_built.get(model) or _built.setdefault(model, NativeModel(model))).pointer
