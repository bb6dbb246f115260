"""`pyhearing enhance`."""

import argparse
import json
import sys
from pathlib import Path

from pyhearing.cli.enhancer_options import add_enhancer_options, enhancer_options
from pyhearing.cli.options import add_json_option
from pyhearing.enhancing import enhance_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a recording with two or more channels")
    parser.add_argument(
        "output", type=Path, metavar="OUT", help="its name picks the format: .wav, .flac, ..."
    )
    add_enhancer_options(parser)
    add_json_option(parser)


def run(options: argparse.Namespace) -> None:
    settings = enhancer_options(options)
    report = enhance_file(options.input, options.output, options.channels, progress=True, **settings)
    if options.json:
        print(json.dumps(report))
    else:
        how = f"{report['method']} on the {report['backend']} backend, {report['delay_ms']:g} ms of delay"
        print(
            f"Wrote {options.output} ({how}, {1 / report['real_time_factor']:.0f}x real time)",
            file=sys.stderr,
        )
