"""The time that one block takes, for each method, backend and block length, from Python and from C."""

import argparse
import ctypes
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from tabulate import tabulate

from bench.targets import call
from pyhearing.backends.native import ffi, lib
from pyhearing.constants import PH_RATE_HZ
from pyhearing.enhancer import METHODS, Enhancer
from pyhearing.samples import from_core, to_core
from pyhearing.scenes.workshop import workshop_scene

BLOCKS = (16, 40, 80, 160, 320)
CLOCKS = {"cpu": time.CLOCK_THREAD_CPUTIME_ID, "wall": time.CLOCK_MONOTONIC}
Timer = Callable[[Enhancer, np.ndarray, int], np.ndarray]


def from_python(stream: Enhancer, blocks: np.ndarray, clock: int) -> np.ndarray:
    """Nanoseconds for each block, as float32 through the public call: checks and conversions included."""
    times_ns = np.empty(len(blocks), np.int64)
    for index, block in enumerate(blocks):
        started = time.clock_gettime_ns(clock)
        stream.process(block)
        times_ns[index] = time.clock_gettime_ns(clock) - started
    return times_ns


def c_timer(folder: Path) -> Timer:
    """The same for `ph_enhancer_process_s16`, called from a loop in C."""
    call(["cc", "-O2", "-shared", "-fPIC", Path(__file__).with_suffix(".c"), "-o", folder / "latency.so"])
    time_blocks = ctypes.CDLL(str(folder / "latency.so")).time_blocks
    time_blocks.argtypes = [*[ctypes.c_void_p] * 4, *[ctypes.c_size_t] * 2, ctypes.c_int, ctypes.c_void_p]

    def from_c(stream: Enhancer, blocks: np.ndarray, clock: int) -> np.ndarray:
        pairs, (count, block, _) = from_core(to_core(blocks), np.int16), blocks.shape
        output, times_ns = np.empty(block, np.int16), np.empty(count, np.int64)
        core = ffi.addressof(lib, "ph_enhancer_process_s16"), stream._core.handle
        addresses = [int(ffi.cast("uintptr_t", pointer)) for pointer in core]
        time_blocks(
            *addresses, pairs.ctypes.data, output.ctypes.data, block, count, clock, times_ns.ctypes.data
        )
        return times_ns

    return from_c


def cell(timer: Timer, stream: Enhancer, audio: np.ndarray, block: int, clock: int) -> str:
    stream.process(audio[:PH_RATE_HZ])  # Warms the caches, and lets Numba compile.
    stream.reset()
    times_us = timer(stream, audio[: len(audio) // block * block].reshape(-1, block, 2), clock) / 1000
    median, p99, worst = np.percentile(times_us, [50, 99, 100])
    return f"{median:.0f} / {p99:.0f} / {worst:.0f} ({p99 * PH_RATE_HZ / block / 1e6:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seconds", type=float, default=20, help="of audio for each cell")
    parser.add_argument(
        "--clock", choices=CLOCKS, default="cpu", help="wall also counts other programs' turns"
    )
    options = parser.parse_args()
    audio, rows = workshop_scene(seconds=options.seconds)[0].mixture, []
    with tempfile.TemporaryDirectory() as folder:
        callers = [
            ("C", "c", c_timer(Path(folder))),
            ("Python", "c", from_python),
            ("Python", "numba", from_python),
        ]
        for method in options.methods:
            for caller, backend, timer in callers:
                stream = Enhancer(method, backend=backend)
                cells = [cell(timer, stream, audio, block, CLOCKS[options.clock]) for block in BLOCKS]
                rows.append([method, backend, caller, *cells])
    print(
        f"Microseconds of {options.clock} time: median / 99th percentile / worst (99th over block length)\n"
    )
    print(tabulate(rows, ["Method", "Backend", "From", *(f"{block} samples" for block in BLOCKS)], "github"))


if __name__ == "__main__":
    main()
