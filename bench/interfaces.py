"""Every feature through every interface, on short and long input: the bare core, the stream in 10 ms blocks,
the batch call and the command line from a cold start. Times are processor time on one thread."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from tabulate import tabulate

import pyhearing
from bench.data import CACHE_DIR
from pyhearing.backends import BACKENDS
from pyhearing.constants import PH_LOCATOR_RATE_HZ, PH_RATE_HZ, PH_TRACKER_HOP
from pyhearing.scenes.workshop import workshop_scene

_LONG_BLOCK_FRAMES = 1 << 20
_PEAK_MEMORY = (
    "import re; print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1], file=sys.stderr)"
)
_COMMAND = (
    f"import atexit, sys; atexit.register(exec, {_PEAK_MEMORY!r}, globals()); import pyhearing.__main__"
)


@dataclass(frozen=True)
class Feature:
    stream: Callable[..., Any]
    batch: Callable[..., Any]
    options: dict[str, str]
    command: str
    channels: int = 2
    stream_rate: int = PH_RATE_HZ


FEATURES = {
    "guided": Feature(pyhearing.Enhancer, pyhearing.enhance, {"method": "guided"}, "enhance in.wav out.wav"),
    "iva": Feature(pyhearing.Enhancer, pyhearing.enhance, {"method": "iva"}, "enhance in.wav out.wav"),
    "track": Feature(pyhearing.Tracker, pyhearing.track, {}, "track in.wav --json"),
    "locate": Feature(
        pyhearing.Locator, pyhearing.locate, {"layout": "ambix"}, "locate in.wav", 4, PH_LOCATOR_RATE_HZ
    ),
}


def recording(seconds: float, rate: int, channels: int) -> np.ndarray:
    pair = soxr.resample(workshop_scene(seconds=10)[0].mixture, PH_RATE_HZ, rate)
    sound = pair if channels == 2 else pair @ [[1, 0.5, 0.1, 0.8], [0, 0.2, 0, -0.2]]
    return np.resize(np.round(sound * 32768).astype(np.int16), (round(seconds * rate), channels))


def best_ms(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return 1000 * min(times)


def run_command(arguments: Sequence[str], folder: Path, repeats: int) -> tuple[float, float]:
    """The least processor time in ms, and the peak memory in MB."""
    runs = []
    # An installed package has its bytecode.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(CACHE_DIR / "bytecode")}
    for _ in range(repeats):
        before = os.times()
        command = [sys.executable, "-c", _COMMAND, *arguments]
        done = subprocess.run(
            command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        spent_s = sum(os.times()[2:4]) - sum(before[2:4])
        runs.append((1000 * spent_s, int(done.stderr.split()[-1]) / 1024))
    return min(runs)


def bare(stream: Any) -> Callable[[np.ndarray], object]:
    """The core's call for long int16 blocks. Only the tracker's stream adds to it, by making frames."""
    if not isinstance(stream, pyhearing.Tracker):
        return stream.process
    log = np.empty((_LONG_BLOCK_FRAMES // PH_TRACKER_HOP + 1, 3), np.int32)
    return lambda block: stream._core.process(block, log)


def feeding_ms(
    process: Callable[[np.ndarray], object], audio: np.ndarray, frames: int, repeats: int
) -> float:
    def feed() -> None:
        for start in range(0, len(audio), frames):
            process(audio[start : start + frames])

    return best_ms(feed, repeats)


def measure(
    feature: Feature, backend: str, seconds: float, rate: int, folder: Path, repeats: int, in_python: bool
) -> list[float | None]:
    options = feature.options | {"backend": backend}
    audio = recording(seconds, rate, feature.channels)
    feature.batch(audio[:1000], rate, **options)  # Loads or compiles the backend.
    core_ms = stream_ms = batch_ms = None
    if in_python:
        batch_ms = best_ms(lambda: feature.batch(audio, rate, **options), repeats)
    if in_python and rate == PH_RATE_HZ:
        native = recording(seconds, feature.stream_rate, feature.channels)
        core_ms = feeding_ms(bare(feature.stream(**options)), native, _LONG_BLOCK_FRAMES, repeats)
        stream_ms = feeding_ms(feature.stream(**options).process, native, feature.stream_rate // 100, repeats)
    soundfile.write(folder / "in.wav", audio, rate)
    arguments = feature.command.split() + [f"--{name}={value}" for name, value in options.items()]
    return [core_ms, stream_ms, batch_ms, *run_command(arguments, folder, repeats)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--backends", nargs="+", choices=BACKENDS, default=BACKENDS)
    parser.add_argument("--seconds", nargs="+", type=float, default=[0.1, 10, 3600])
    parser.add_argument("--rates", nargs="+", type=int, default=[16000, 48000])
    parser.add_argument("--command-only", action="store_true", help="a quarter of the work")
    parser.add_argument("--repeats", type=int, default=3, help="the least time is kept")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        how = Path(folder), options.repeats, not options.command_only
        print(f"pyhearing --help: {run_command(['--help'], Path(folder), 5)[0]:.0f} ms\n")
        rows = [
            [
                name,
                backend,
                f"{seconds:g}",
                rate // 1000,
                *measure(FEATURES[name], backend, seconds, rate, *how),
            ]
            for name, backend, seconds, rate in itertools.product(
                options.features, options.backends, options.seconds, options.rates
            )
        ]
    headers = [
        "Feature",
        "Backend",
        "Audio, s",
        "kHz",
        "Core, ms",
        "Stream, ms",
        "Batch, ms",
        "Command, ms",
        "Command, MB",
    ]
    print(tabulate(rows, headers, "github", floatfmt=",.1f", disable_numparse=[2]))


if __name__ == "__main__":
    main()
