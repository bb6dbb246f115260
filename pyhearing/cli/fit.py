"""`pyhearing fit`."""

import argparse
import json
from pathlib import Path

from pyhearing.cli.fitting_options import add_fitting_options, fitting_from
from pyhearing.cli.options import add_json_option
from pyhearing.fitting.chart import gain_table, plot_gains


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_fitting_options(parser, "audiogram")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the audiogram and the gains")
    add_json_option(parser)


def run(options: argparse.Namespace) -> None:
    fitting = fitting_from(options)
    assert fitting
    if options.plot:
        plot_gains(fitting, options.plot, options.audiogram)
    print(json.dumps(fitting.report()) if options.json else gain_table(fitting))
