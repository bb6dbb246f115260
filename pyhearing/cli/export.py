"""`pyhearing export DIR`."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="files of your own in it are left alone")
    parser.add_argument(
        "--model",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also write this model, made by `python -m quantize`, as a C table; may be repeated",
    )


def run(options: argparse.Namespace) -> None:
    from pyhearing.export import export

    names = export(options.folder, options.model)
    print(f"Compile every .c under {options.folder / 'src'} as C99, with -I {options.folder / 'include'}")
    for name in names:
        print(f"Declare `extern const ph_model {name};` and put &{name} in the config")
