"""`pyhearing locate`."""

import argparse
import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING

from pyhearing.cli.options import add_backend_option, add_json_option, add_model_option
from pyhearing.layouts import LAYOUT_CHOICES

if TYPE_CHECKING:
    from pyhearing.locating import Survey, Talker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="IN", help="four channels from a vector sensor or Ambisonic microphone")
    add("--layout", metavar="NAME", help=f"{LAYOUT_CHOICES}; needed unless the file is a B-format WAV")
    add("--talkers", type=int, metavar="N", help="how many to find (default: count them)")
    add("--method", default="compact", metavar="NAME", help="compact (default), isdr, lrss, dnn or dnn-svm")
    add("--every", type=float, metavar="S", help="also report the talkers of each S seconds")
    add("--plot", type=Path, metavar="FILE", help="draw the direction map: .png, .svg or .pdf")
    add_model_option(parser)
    add_backend_option(parser)
    add_json_option(parser)


def _as_objects(talkers: list["Talker"]) -> list[dict[str, float]]:
    return [talker._asdict() for talker in talkers]


def _print_json(survey: "Survey", method: str) -> None:
    result: dict[str, object] = {"method": method, "talkers": _as_objects(survey.talkers)}
    if survey.intervals:
        result["intervals"] = [
            {**one._asdict(), "talkers": _as_objects(one.talkers)} for one in survey.intervals
        ]
    print(json.dumps(result))


def _print_table(survey: "Survey") -> None:
    def rows(label: str, talkers: list["Talker"]) -> None:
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
    from pyhearing.locating import locate_file

    settings = options.layout, options.talkers, options.method, options.model, options.backend, options.every
    find = functools.partial(locate_file, options.input, *settings, progress=True)
    if options.plot:
        from pyhearing.locate_plot import SIZE_INCHES, SIZE_WITH_TIME_INCHES, draw_survey
        from pyhearing.pictures import picture

        size = SIZE_WITH_TIME_INCHES if options.every else SIZE_INCHES
        with picture(options.plot, options.input, options.model, size_inches=size) as figure:
            draw_survey(figure, survey := find())
    else:
        survey = find()
    if options.json:
        _print_json(survey, options.method)
    else:
        _print_table(survey)
