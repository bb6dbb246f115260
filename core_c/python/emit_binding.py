"""Write the cffi glue for the core, declared from its own headers: `emit_binding.py OUT.c`.

The public header, `arith.h` and every header with a `.c` of the same name are bound, so that tests can
call each kernel.
"""

import io
import sys
from pathlib import Path

import cffi
import pcpp
from pycparser import c_ast, c_generator, c_parser

CORE = Path(__file__).resolve().parents[1]
STANDARD_TYPES = ["size_t", "ptrdiff_t", "uintptr_t"] + [
    f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)
]


class CorePreprocessor(pcpp.Preprocessor):
    def on_include_not_found(self, is_malformed: bool, is_system: bool, directory: str, path: str) -> None:
        # cffi knows the standard types by itself.
        raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)


def declarations(includes: str) -> str:
    """The types and prototypes behind `includes`, without the bodies of inline functions."""
    preprocessor = CorePreprocessor()
    preprocessor.line_directive = None
    preprocessor.add_path(str(CORE / "include"))
    preprocessor.add_path(str(CORE / "src"))
    preprocessor.add_path(str(CORE / "python"))
    preprocessor.parse(includes)
    text = io.StringIO()
    preprocessor.write(text)

    placeholders = "".join(f"typedef int {name};" for name in STANDARD_TYPES)
    nodes = c_parser.CParser().parse(placeholders + text.getvalue()).ext[len(STANDARD_TYPES) :]
    for index, node in enumerate(nodes):
        if isinstance(node, c_ast.FuncDef):
            node.decl.storage, node.decl.funcspec = [], []
            nodes[index] = node.decl
    return c_generator.CGenerator().visit(c_ast.FileAST(nodes))


def main(destination: str) -> None:
    stages = sorted(path.name for path in CORE.glob("src/*.h") if path.with_suffix(".c").exists())
    includes = "".join(
        f'#include "{name}"\n' for name in ["pyhearing.h", "arith.h", "stft_floats.h", *stages]
    )
    builder = cffi.FFI()
    builder.cdef(declarations(includes))
    builder.set_source("_pyhearing_core", includes, compiler_verbose=False)
    builder.emit_c_code(destination)


if __name__ == "__main__":
    main(sys.argv[1])
