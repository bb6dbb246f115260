"""`pyhearing live`."""

import argparse
import json
import shutil
import sys
from typing import Any

from pyhearing.cli.enhancer_options import add_enhancer_options, enhancer_options
from pyhearing.cli.options import add_json_option
from pyhearing.live import DEFAULT_BLOCK_MS, Live
from pyhearing.live.devices import list_devices

_DIAL_STEP_DEG = 15
_PASSED_ON = ("input_device", "output_device", "channels", "rate", "block_ms", "buffer_ms", "output_db_spl")


def _device(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=float, metavar="S", help="stop after this long (default: at Ctrl-C)"
    )
    add_json_option(parser)
    group = parser.add_argument_group("sound devices")
    group.add_argument("--list-devices", action="store_true", help="list them and stop")
    for side, what in (("input", "two microphones"), ("output", "headphones, never loudspeakers")):
        group.add_argument(
            f"--{side}-device", type=_device, metavar="NAME", help=f"{what}: a number or part of a name"
        )
    group.add_argument("--rate", type=float, metavar="HZ", help="(default: the output device's own)")
    group.add_argument(
        "--block-ms", type=float, default=DEFAULT_BLOCK_MS, metavar="MS", help="(default: %(default)g)"
    )
    group.add_argument(
        "--buffer-ms",
        type=float,
        metavar="MS",
        help="raise it against dropouts (default: the devices' lowest)",
    )
    add_enhancer_options(parser)


def _device_table(devices: list[dict[str, Any]]) -> str:
    rows = ["  #   in  out      Hz  name"]
    for device in devices:
        roles = "".join(f", default {side}" for side in ("input", "output") if device[f"default_{side}"])
        rows.append("{index:3}{inputs:5}{outputs:5}{rate:8}  {name} ({host}".format(**device) + f"{roles})")
    return "\n".join(rows)


def status_line(report: dict[str, Any]) -> str:
    dial = ["-"] * (180 // _DIAL_STEP_DEG + 1)
    if (angle := report["angle"]) is not None:
        dial[round(angle / _DIAL_STEP_DEG)] = "O" if report["speech"] else "o"
    direction = "  ?" if angle is None else f"{angle:3.0f}"
    talker = f"{'one microphone only':23}" if report["bypassed"] else f"[{''.join(dial)}] {direction} deg"
    rest = (
        "in {input_dbfs:4.0f} out {output_dbfs:4.0f} dBFS  dropouts {dropouts}  latency {latency_ms:.1f} ms"
    )
    return f"{talker}  {rest.format(**report)}"


def _show(report: dict[str, Any]) -> None:
    width = shutil.get_terminal_size().columns - 1
    print(f"\r{status_line(report):{width}.{width}}", end="", file=sys.stderr, flush=True)


def run(options: argparse.Namespace) -> None:
    if options.list_devices:
        devices = list_devices()
        print(json.dumps({"devices": devices}) if options.json else _device_table(devices))
        return
    live = Live(**{name: getattr(options, name) for name in _PASSED_ON}, **enhancer_options(options))
    is_terminal, has_started = sys.stderr.isatty(), False

    def show(report: dict[str, Any]) -> None:
        nonlocal has_started
        if not has_started:
            print(f"Playing {' to '.join(live.names)} at {live.rate} Hz. Ctrl-C stops.", file=sys.stderr)
        has_started = True
        if is_terminal:
            _show(report)

    try:
        report = live.run(options.seconds, show)
    finally:
        print(end="\n" * (is_terminal and has_started), file=sys.stderr)
    stages = ", ".join(f"{name} {length:.1f}" for name, length in report["stages"].items())
    summary = "Played {seconds:.1f} s with {dropouts} dropouts. Latency: {latency_ms:.1f} ms".format(**report)
    print(json.dumps(report) if options.json else f"{summary} ({stages}).")
