"""`pyhearing export DIR`."""

import argparse
from pathlib import Path

from pyhearing.cli.fitting_options import add_fitting_options, fitting_from
from pyhearing.export import export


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
    add_fitting_options(parser)


def run(options: argparse.Namespace) -> None:
    declarations = export(options.folder, options.model, fitting_from(options))
    print(f"Compile every .c under {options.folder / 'src'} as C99, with -I {options.folder / 'include'}")
    if declarations:
        print("Declare these, and put their addresses in the config:", *declarations, sep="\n  ")
