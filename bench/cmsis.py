"""The primitives beside CMSIS-DSP's, built by the same compiler and counted the same way."""

import shutil
import sys
from pathlib import Path

import numpy as np

from bench.data import CACHE_DIR
from bench.targets import Build, Measurement, call

TARGETS = ("cortex-m4", "cortex-m55")
VERSION = "1.10.3"
FFT_SIZE = 512
LEVELS_DB = (0, -20, -40, -60)


def fetch_source() -> Path:
    """The C sources, from the `cmsisdsp` source package on PyPI."""
    folder = CACHE_DIR / f"cmsisdsp-{VERSION}"
    if not folder.is_dir():
        options = ["--no-deps", "--no-binary", "cmsisdsp", "--dest", str(CACHE_DIR)]
        call([sys.executable, "-m", "pip", "download", *options, f"cmsisdsp=={VERSION}"])
        shutil.unpack_archive(f"{folder}.tar.gz", CACHE_DIR, filter="data")
    return folder


def _test_frames() -> np.ndarray:
    """int16 (frames, FFT_SIZE): noise, then a tone, at each level."""
    waves = [np.random.default_rng(0).uniform(-1, 1, FFT_SIZE), np.sin(0.3 * np.arange(FFT_SIZE))]
    return np.array([32767 * 10 ** (level / 20) * wave for level in LEVELS_DB for wave in waves], np.int16)


def _lowest_snr_db(fft: Measurement, frames: np.ndarray) -> float:
    """Each frame's output is its bins, then their exponent."""
    words = np.frombuffer(fft.output, np.int32).reshape(len(frames), -1)
    expected = np.fft.rfft(frames)
    error = np.ldexp(words[:, :-1], words[:, -1:]).view(complex) - expected
    return float(20 * np.log10(np.linalg.norm(expected, axis=1) / np.linalg.norm(error, axis=1)).min())


def comparison(target: str) -> list[tuple[str, float, float]]:
    """(what, the core's figure, the peer's)."""
    build, frames = Build(target, (f"-DCMSIS_DSP={fetch_source()}",)), _test_frames()
    files = {"input1.raw": frames.tobytes(), "input2.raw": frames.tobytes()}
    names = ("fft", "cmsis_fft", "correlation", "cmsis_correlation", "cmsis_dense")
    costs = [build.measure(name, files) for name in names]
    worst = {row.name: row.worst for cost in costs for row in cost.rows}
    ours, peer = costs[:2]
    return [
        *((name, count, worst[f"CMSIS {name}"]) for name, count in worst.items() if "CMSIS" not in name),
        ("the FFT's tables, bytes", ours.table_bytes + ours.ram_bytes, peer.table_bytes + peer.ram_bytes),
        (
            "the FFT's lowest SNR, 0 to -60 dBFS, dB",
            _lowest_snr_db(ours, frames),
            _lowest_snr_db(peer, frames),
        ),
    ]
