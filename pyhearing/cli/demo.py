"""`pyhearing demo`."""

import argparse
import json
from pathlib import Path

from pyhearing.cli.options import add_backend_option, add_json_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("demo"), metavar="DIR", help="(default: %(default)s)"
    )
    add_backend_option(parser)
    add_json_option(parser)


def run(options: argparse.Namespace) -> None:
    from pyhearing.demo import run_demo  # Imports SciPy, which --help should not wait for.

    result = run_demo(options.out, options.backend)
    if options.json:
        print(json.dumps(result))
        return
    print(f"{result['method']}: gain {result['gain_db']:+.1f} dB SI-SDR, delay {result['delay_ms']:g} ms")
    print(
        f"iva: gain {result['iva_gain_db']:+.1f} dB, {result['iva_updated_fraction']:.0%} of frames adapted"
    )
    print(
        f"Listen to before.wav and after.wav in {options.out}, and look at demo.png. The room is simulated."
    )
