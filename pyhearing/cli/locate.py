"""`pyhearing locate`."""

import argparse
import json
from pathlib import Path

from pyhearing.cli.options import add_backend_option, add_json_option, add_model_option
from pyhearing.layouts import LAYOUT_CHOICES
from pyhearing.locating import DEFAULT_METHOD, METHODS, Survey, Talker, locate_file

_PASSED_ON = ("layout", "talkers", "method", "model", "backend", "every", "plot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="IN", help="four channels from a vector sensor or Ambisonic microphone")
    add("--layout", metavar="NAME", help=f"{LAYOUT_CHOICES}; needed unless the file is a B-format WAV")
    add("--talkers", type=int, metavar="N", help="how many to find (default: count them)")
    add("--method", choices=METHODS, default=DEFAULT_METHOD, help="(default: %(default)s)")
    add("--every", type=float, metavar="S", help="also report the talkers of each S seconds")
    add("--plot", type=Path, metavar="FILE", help="draw the direction map: .png, .svg or .pdf")
    add_model_option(parser)
    add_backend_option(parser)
    add_json_option(parser)


def _as_objects(talkers: list[Talker]) -> list[dict[str, float]]:
    return [talker._asdict() for talker in talkers]


def _print_json(survey: Survey, method: str) -> None:
    result: dict[str, object] = {"method": method, "talkers": _as_objects(survey.talkers)}
    if survey.intervals:
        result["intervals"] = [
            {**one._asdict(), "talkers": _as_objects(one.talkers)} for one in survey.intervals
        ]
    print(json.dumps(result))


def _print_table(survey: Survey) -> None:
    def rows(label: str, talkers: list[Talker]) -> None:
        for talker in talkers:
            print(f"{label}{talker.azimuth:12.1f} {talker.elevation:15.1f} {talker.weight:7.0%}")
        if not talkers:
            print(f"{label}  no talkers")

    heading, whole = (" from, s     to, s  ", "   whole recording  ") if survey.intervals else ("", "")
    print(f"{heading}azimuth, deg  elevation, deg  weight")
    for interval in survey.intervals:
        rows(f"{interval.start:8.2f} {interval.end:9.2f}  ", interval.talkers)
    rows(whole, survey.talkers)


def run(options: argparse.Namespace) -> None:
    settings = {name: getattr(options, name) for name in _PASSED_ON}
    survey = locate_file(options.input, progress=True, **settings)
    if options.json:
        _print_json(survey, options.method)
    else:
        _print_table(survey)
