"""A short, seeded fuzzing run. For a long one, set PYHEARING_FUZZ_RUNS."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from pyhearing.constants import CORE_DIR

RUNS = os.environ.get("PYHEARING_FUZZ_RUNS", "6000")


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
    options = ["-seed=1", f"-runs={RUNS}", "-max_len=256", "-len_control=0"]
    result = subprocess.run([tmp_path / "fuzz", *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-4000:]
    assert f"Done {RUNS} runs" in result.stderr
