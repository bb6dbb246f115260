"""Write a model as C source."""

import re
from collections.abc import Iterable

from pyhearing.errors import InputError
from pyhearing.model import Layer, Model

_INCLUDE = '#include "pyhearing.h"'
# Anything else could end a comment, continue a line or form a trigraph.
_UNSAFE_IN_COMMENT = re.compile(r"[^A-Za-z0-9 _.,:;()\[\]<>=+$%&#@!'\"/~-]")


def _comment(text: str) -> str:
    return _UNSAFE_IN_COMMENT.sub("_", text)


def _numbers(values: Iterable[int]) -> str:
    return ",".join(map(str, values))


def _layer_arrays(index: int, layer: Layer) -> list[str]:
    return [
        f"/* {layer.name} */",
        f"static const int8_t weights_{index}[] PH_TILE_ALIGNED = {{",
        *(f"{_numbers(tile)}," for tile in layer.tiles().tolist()),
        "};",
        f"static const ph_scales scales_{index}[] = {{",
        *("{{" + "}, {".join(map(_numbers, tile)) + "}}," for tile in layer.scales().tolist()),
        "};",
        "",
    ]


def table_source(model: Model, name: str) -> str:
    """A C file that defines `const ph_model ph_model_<name>`."""
    if not re.fullmatch(r"[A-Za-z0-9_]+", name):
        raise InputError(f"{name!r} cannot name a C table: use only letters, digits and underscores")
    lines = [
        "/* Generated from a pyhearing model file. Do not edit.",
        *(f" * {_comment(key)}: {_comment(text)}" for key, text in sorted(model.notes.items())),
        " */",
        _INCLUDE,
        "",
    ]
    for index, layer in enumerate(model.layers):
        lines += _layer_arrays(index, layer)
    lines.append("static const ph_layer layers[] = {")
    for index, layer in enumerate(model.layers):
        lines.append(
            f"    {{{layer.inputs}, {layer.outputs}, {layer.relu:d}, weights_{index}, scales_{index}}},"
        )
    lines.append("};")
    if count := len(model.constants):
        lines.append(f"static const int32_t constants[] = {{{_numbers(model.constants.tolist())}}};")
    fields = f'"{model.kind}", {len(model.layers)}, layers, {count}, {"constants" if count else "NULL"}'
    return "\n".join([*lines, "", f"const ph_model ph_model_{name} = {{{fields}}};", ""])
