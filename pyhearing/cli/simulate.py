"""`pyhearing simulate`."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyhearing.cli.enhancer_options import add_enhancer_options, enhancer_options
from pyhearing.cli.options import add_json_option
from pyhearing.link import Settings, simulate_file
from pyhearing.link.settings import LINKS, PROCESSORS_MHZ
from pyhearing.link.sweep import SWEEP_SECONDS

# Each field of Settings that is a number: its type, its name in the help, and its meaning.
_NUMBERS = {
    "loss": (float, "FRACTION", "the chance that one attempt to send a packet fails"),
    "burst_loss": (float, "FRACTION", "the share of connection intervals in which every attempt fails"),
    "burst_packets": (float, "N", "the mean length of those bursts, in intervals"),
    "jitter_ms": (float, "MS", "each block's processing starts up to this late"),
    "drift_ppm": (float, "PPM", "how much faster the aid's clock runs than the phone's"),
    "block": (int, "SAMPLES", "the capture block (default: one hop on the aid, 80 on the phone)"),
    "packet_ms": (float, "MS", "10 (default), or 20 on asha, or 7.5 on le-audio"),
    "buffer_ms": (float, "MS", "how long a packet may take (default: 6 packets on asha, 1 on le-audio)"),
    "presentation_ms": (float, "MS", "le-audio's time from the buffer to the ear (default: 20)"),
    "converter_ms": (float, "MS", "the delay of each converter on the aid"),
    "cpu_mhz": (
        float,
        "MHZ",
        "the processor's speed, at one instruction a cycle (default: a typical chip's)",
    ),
    "seed": (int, "N", "for loss and jitter"),
}
_PASSED_ON = (*_NUMBERS, "link", "processor", "channels", "seconds", "plot", "sweep")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, nargs="?", metavar="IN", help="two microphones (default: a synthetic scene)"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="write what is heard, with the delay left in"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the latency budget and a timeline")
    parser.add_argument("--sweep", action="store_true", help="find the smallest buffer that loses no packet")
    parser.add_argument("--seconds", type=float, metavar="S", help="cut or loop the input to this length")
    add_json_option(parser)
    group = parser.add_argument_group("link")
    group.add_argument("--link", choices=LINKS, default=Settings.link, help="(default: %(default)s)")
    for name, (kind, metavar, meaning) in _NUMBERS.items():
        default = getattr(Settings, name)
        meaning += "" if default is None else " (default: %(default)g)"
        group.add_argument(
            f"--{name.replace('_', '-')}", type=kind, default=default, metavar=metavar, help=meaning
        )
    group.add_argument(
        "--processor",
        choices=PROCESSORS_MHZ,
        help="what runs the enhancer (default: cortex-m33 on the aid, aarch64 on the phone)",
    )
    add_enhancer_options(parser)


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['link']} with {report['method']}: {report['seconds']:.1f} s, simulated\n"
    for name, length_ms in report["stages"].items():
        yield f"  {name:<28}{length_ms:8.2f} ms  {report['stage_sources'][name]}"
    yield f"  {'sum':<28}{sum(report['stages'].values()):8.2f} ms"
    if report["latency_ms"] is not None:
        yield f"  {'latency':<28}{report['latency_ms']:8.2f} ms  measured on the audio"
    worst_block = "{worst_block_ms:g} ms on {processor} at {cpu_mhz:g} MHz".format(**report)
    yield f"\nWorst block: {worst_block}, from emulated instruction counts"
    if report["packets"]:
        counts = (
            "{packets}; {retransmissions} retransmissions; {lost_packets} lost, {late_packets} of them late"
        )
        yield f"Packets: {counts.format(**report)}"
    yield "Missed deadlines: {missed_deadlines}. Underruns: {underruns}.".format(**report)
    if report["estoi"] is not None:
        yield f"ESTOI against a faultless link: {report['estoi']:.3f}"
    if "sweep" in report:
        yield f"\n  buffer, ms  budget, ms  packets lost in {SWEEP_SECONDS} s"
        yield from (
            "{buffer_ms:12g}{budget_ms:12g}{lost_packets:14}".format(**row) for row in report["sweep"]
        )
        smallest_ms = report["smallest_buffer_ms"]
        yield (
            f"Smallest buffer that survives: {smallest_ms:g} ms\n" if smallest_ms else "No buffer survives.\n"
        )
    yield from report["notes"]


def run(options: argparse.Namespace) -> None:
    settings = {name: getattr(options, name) for name in _PASSED_ON} | enhancer_options(options)
    report = simulate_file(options.input, options.out, progress=True, **settings)
    print(json.dumps(report) if options.json else "\n".join(_lines(report)))
