"""The simulated links: latency, speed, speech under bursts of loss, and an hour of clock drift."""

import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from pystoi import stoi
from scipy.ndimage import maximum_filter1d
from scipy.signal import correlate
from tabulate import tabulate

from bench.data import corpus_parser, enhancement_scenes, load_corpus
from pyhearing.constants import PH_RATE_HZ
from pyhearing.link import simulate, simulate_file
from pyhearing.link.plan import SAMPLES_PER_MS
from pyhearing.scenes.pair import PairScene

SET_UPS: dict[str, dict[str, Any]] = {
    "on-aid": {"link": "on-aid"},
    "le-audio": {"link": "le-audio"},
    "le-audio, 7.5 ms": {"link": "le-audio", "packet_ms": 7.5},
    "asha": {"link": "asha"},
    "asha, 20 ms": {"link": "asha", "packet_ms": 20},
}
# Each loses about 5% of its packets for good, in bursts averaging three. ASHA sends its stale packets
# first, so with a buffer of one packet an outage of n intervals costs 2n - 1.
BURSTS: dict[str, tuple[float, dict[str, Any]]] = {
    "le-audio": (0.05, {}),
    "le-audio, 7.5 ms": (0.05, {}),
    "asha": (0.04, {"burst_packets": 2, "buffer_ms": 10}),
    "asha, 20 ms": (0.035, {"burst_packets": 2, "buffer_ms": 20}),
}
_NEARBY = PH_RATE_HZ // 5 + 1  # 100 ms to each side.


def latency_table(path: Path) -> str:
    """The lag is that of the written file, by plain correlation. The speed includes reading and writing."""
    microphone, rows = soundfile.read(path)[0][:, 0], []
    out = path.with_name("heard.wav")
    for name, settings in SET_UPS.items():
        started = time.process_time()
        report = simulate_file(path, out, **settings)
        speed = report["seconds"] / (time.process_time() - started)
        lag = np.argmax(correlate(soundfile.read(out)[0], microphone)) - len(microphone) + 1
        budget_ms = sum(report["stages"].values())
        rows.append(
            [name, budget_ms, report["latency_ms"], lag / SAMPLES_PER_MS, report["estoi"], round(speed)]
        )
    headings = ["Set-up", "Stages, ms", "Reported, ms", "Lag of the file, ms", "ESTOI", "x real time"]
    return tabulate(rows, headings, "github")


def _loss_row(scenes: list[PairScene], part: str, name: str, seed: int) -> list[Any]:
    burst_loss, changes = BURSTS[name]
    counts, scores, peaks_db = np.zeros(3), [], []
    for index, scene in enumerate(scenes):
        pair, settings = getattr(scene, part), SET_UPS[name] | changes
        clean = simulate(pair, PH_RATE_HZ, **settings, burst_loss=0)
        lossy = simulate(pair, PH_RATE_HZ, **settings, burst_loss=burst_loss, seed=seed + index)
        counts += [lossy.report[key] for key in ("packets", "lost_packets", "underruns")]
        lag = len(clean.heard) - len(scene.reference)
        against_talker = [stoi(scene.reference, run.heard[lag:], PH_RATE_HZ, True) for run in (clean, lossy)]
        scores.append([*against_talker, clean.report["estoi"], lossy.report["estoi"]])
        nearby = maximum_filter1d(np.abs(clean.heard), _NEARBY) + 2**-15
        ratios = [np.abs(lossy.heard).max() / np.abs(clean.heard).max(), (np.abs(lossy.heard) / nearby).max()]
        peaks_db.append(20 * np.log10(ratios))
    means = np.mean(np.array(scores, float), axis=0)
    drops = means[0] - means[1], means[2] - means[3]
    return [name, part, 100 * counts[1] / counts[0], counts[1] / counts[2], *drops, *np.max(peaks_db, axis=0)]


def loss_table(scenes: list[PairScene], seed: int) -> str:
    rows = [_loss_row(scenes, part, name, seed) for name in BURSTS for part in ("talker", "mixture")]
    headings = ["Set-up", "Input", "Lost, %", "Mean burst", "ESTOI drop, against the talker"]
    headings += ["against the sound sent", "Highest peak, dB", "Within 100 ms, dB"]
    return tabulate(rows, headings, "github", floatfmt=("", "", ".1f", ".1f", ".3f", ".3f", "+.1f", "+.1f"))


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def drift_table(path: Path, minutes: float) -> str:
    rows = []
    for link, drift_ppm in (("le-audio", 100), ("asha", -100)):
        simulate_file(path, link=link, drift_ppm=drift_ppm, seconds=120)
        before, started = _peak_megabytes(), time.process_time()
        report = simulate_file(path, link=link, drift_ppm=drift_ppm, seconds=60 * minutes)
        speed, growth = report["seconds"] / (time.process_time() - started), _peak_megabytes() - before
        span = "{:g} to {:g}".format(*report["latency_range_ms"])
        rows.append([link, drift_ppm, minutes, report["underruns"], span, round(growth, 1), round(speed)])
    headings = ["Set-up", "Drift, ppm", "Minutes", "Underruns", "Latency, ms", "Memory growth, MB"]
    return tabulate(rows, [*headings, "x real time"], "github")


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--scenes", type=int, default=9, help="of 10 s each, 27 at most")
    parser.add_argument("--drift-minutes", type=float, default=60)
    options = parser.parse_args()
    scenes = enhancement_scenes(load_corpus(options), "phone", options.seed)[: options.scenes]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenes.wav")
        soundfile.write(path, np.concatenate([scene.mixture for scene in scenes]), PH_RATE_HZ)
        # First, while the peak memory is still its own.
        print(drift_table(path, options.drift_minutes), end="\n\n", flush=True)
        print(latency_table(path), end="\n\n", flush=True)
    print(loss_table(scenes, options.seed))


if __name__ == "__main__":
    main()
