"""`pyhearing track`."""

import argparse
import sys
from pathlib import Path

from pyhearing.cli.options import add_backend_option, add_json_option, add_model_option, add_pair_options
from pyhearing.tracking import DEFAULT_TRACKER, TRACKERS, Tracker
from pyhearing.tracking.report import report_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a recording from two microphones")
    parser.add_argument("--method", choices=TRACKERS, default=DEFAULT_TRACKER, help="(default: %(default)s)")
    add_pair_options(parser)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the direction: .png, .svg or .pdf")
    add_model_option(parser)
    add_backend_option(parser)
    add_json_option(parser)


def run(options: argparse.Namespace) -> None:
    tracker = Tracker(options.method, options.spacing, options.model, options.backend)
    report_file(options.input, tracker, sys.stdout, options.channels, options.json, options.plot)
