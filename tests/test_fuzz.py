"""A short, seeded fuzzing run. For a long one, set PYHEARING_FUZZ_RUNS."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from pyhearing.constants import CORE_DIR

RUNS = os.environ.get("PYHEARING_FUZZ_RUNS", "6000")
# The first bytes pick a processor, its method and its models. These match, so that every one gets past init.
OPENINGS = {
    "guided": [0, 2, 3, 1, 1],
    "iva": [0, 0, 0, 1, 1],
    "amplifier": [2, 1],
    "steered": [3, 1, 1],
    "paper": [3, 2, 2],
    "gcc": [3, 3, 0],
    "phat": [3, 4, 0],
    "locator": [4, *[0] * 9, 1, 4],
    "stft": [5],
}


@pytest.mark.skipif(not shutil.which("clang-19"), reason="needs the packages clang-19 and libclang-rt-19-dev")
def test_no_public_call_overflows_overruns_or_passes_the_ceiling(tmp_path):
    sources = [
        Path(__file__).parent / "fuzz" / "fuzz_core.c",
        *CORE_DIR.glob("src/*.c"),
        *CORE_DIR.glob("tables/*.c"),
    ]
    flags = ["-O1", "-g", "-DPH_CHECKED", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    flags += ["-fno-sanitize-coverage=trace-cmp", f"-I{CORE_DIR / 'include'}"]
    subprocess.run(["clang-19", *flags, *sources, "-o", tmp_path / "fuzz"], check=True)
    (tmp_path / "corpus").mkdir()
    for name, opening in OPENINGS.items():
        for seed in range(4):
            script = bytes(opening) + random.Random(seed).randbytes(200)
            (tmp_path / "corpus" / f"{name}-{seed}").write_bytes(script)
    options = ["corpus", "-reload=0", "-seed=1", f"-runs={RUNS}", "-max_len=256", "-len_control=0"]
    result = subprocess.run([tmp_path / "fuzz", *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-4000:]
    assert f"Done {RUNS} runs" in result.stderr
