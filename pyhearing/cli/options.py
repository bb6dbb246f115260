"""Options that several commands share."""

import argparse
from pathlib import Path

from pyhearing.backends import BACKENDS
from pyhearing.options import DEFAULT_SPACING_M


def _channel_pair(text: str) -> tuple[int, int]:
    try:
        first, second = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected two channel numbers such as 0,2, not {text!r}") from None
    return first, second


def add_pair_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spacing",
        type=float,
        default=DEFAULT_SPACING_M,
        metavar="M",
        help="metres between the two microphones (default: %(default)s)",
    )
    parser.add_argument(
        "--channels", type=_channel_pair, metavar="A,B", help="the two channels to use, counting from 0"
    )


def add_backend_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, help="both give the same bits (default: c, if built)")


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="a model made by `python -m quantize`")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
