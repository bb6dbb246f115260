"""Count the worst hop of each enhancer on each ARM target, which `pyhearing simulate` turns into time."""

import argparse
import json

from bench.probe_audio import probe_files
from bench.targets import Build, missing_packages
from pyhearing.link.plan import COUNTS_PATH
from pyhearing.link.settings import PROCESSORS_MHZ

PROBES = ("guided_aid", "guided_phone", "iva", "amplifier")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=6, help="length of the speech")
    files, counts = probe_files(parser.parse_args().seconds), {}
    for target in PROCESSORS_MHZ:
        if packages := missing_packages(target):
            parser.error(f"{target} needs: apt-get install {packages}")
        build = Build(target)
        counts[target] = {
            probe: max(row.worst for row in build.measure(probe, files).rows) for probe in PROBES
        }
    COUNTS_PATH.write_text(json.dumps(counts, indent=2) + "\n")
    print(f"Wrote {COUNTS_PATH}")


if __name__ == "__main__":
    main()
