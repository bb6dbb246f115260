"""What each stage costs on each ARM target, in emulated instructions (not cycles) and bytes.

On the Cortex-M4 and M55 the `fft` probe brings the comparison with CMSIS-DSP, which pip fetches once.
"""

import argparse

from tabulate import tabulate

from bench import cmsis
from bench.probe_audio import probe_files
from bench.targets import ARM_TARGETS, PROBES, Build, missing_packages
from pyhearing.constants import PH_RATE_HZ

HEADINGS = ["Stage", "Hop", "M instr/s", "Worst block", "At worst, M/s", "RAM, KB", "Stack, B", "Flash, KB"]


def cost_table(target: str, probes: list[str], files: dict[str, bytes]) -> str:
    build, lines = Build(target), []
    for probe in probes:
        cost = build.measure(probe, files)
        millions = PH_RATE_HZ / cost.hop / 1e6
        memory = [cost.ram_bytes / 1024, cost.stack_bytes, (cost.code_bytes + cost.table_bytes) / 1024]
        for row in cost.rows:
            lines.append([row.name, cost.hop, row.mean * millions, row.worst, row.worst * millions, *memory])
    return tabulate(lines, HEADINGS, "github", floatfmt=",.1f", intfmt=",")


def peer_table(target: str) -> str:
    lines = [
        [name, round(ours), round(peer), None if name.endswith("dB") else ours / peer]
        for name, ours, peer in cmsis.comparison(target)
    ]
    headings = ["Instructions, unless stated", "pyhearing", f"CMSIS-DSP {cmsis.VERSION}", "Ratio"]
    return tabulate(lines, headings, "github", floatfmt=".2f", intfmt=",")


def profile_table(target: str, probe: str, files: dict[str, bytes]) -> str:
    totals = Build(target).profile(probe, files)
    lines = [[name, count, 100 * count / totals.total()] for name, count in totals.most_common(25)]
    return tabulate(
        lines, [f"Function of {probe}", "Instructions", "%"], "github", floatfmt=".1f", intfmt=","
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=ARM_TARGETS, default=ARM_TARGETS)
    parser.add_argument("--probes", nargs="+", choices=PROBES, default=PROBES)
    parser.add_argument("--seconds", type=float, default=20, help="length of the speech")
    parser.add_argument("--profile", action="store_true", help="list the costliest functions instead")
    options = parser.parse_args()
    for target in options.targets:
        if packages := missing_packages(target):
            parser.error(f"{target} needs: apt-get install {packages}")

    files = probe_files(options.seconds)
    for target in options.targets:
        if options.profile:
            tables = [profile_table(target, probe, files) for probe in options.probes]
        else:
            tables = [cost_table(target, options.probes, files)]
            if target in cmsis.TARGETS and "fft" in options.probes:
                tables.append(peer_table(target))
        print(f"### {target}", *tables, sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
