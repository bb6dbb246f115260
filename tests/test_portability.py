"""Compilers and options beside those that tests/test_targets.py builds with."""

import re
import shutil

import pytest

from bench.targets import ROOT, call

CORE = ROOT / "core_c"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror", f"-I{CORE}/include"]
PACKAGES = {"clang-19": "clang-19", "arm-none-eabi-gcc": "gcc-arm-none-eabi", "g++": "g++"}
CLANG_M = "clang-19 --target=arm-none-eabi -ffreestanding"


def compiler(line):
    words = line.split()
    if not shutil.which(words[0]):
        pytest.skip(f"needs: apt-get install {PACKAGES[words[0]]}")
    return [*words, *WARNINGS]


# Debug builds leave the assembly the fewest registers.
@pytest.mark.parametrize(
    "line",
    [
        "clang-19",
        "clang-19 -DPH_PLAIN_C",
        "clang-19 --target=aarch64-linux-gnu -ffreestanding",
        f"{CLANG_M} -mcpu=cortex-m4 -O1",
        f"{CLANG_M} -mcpu=cortex-m55 -mfloat-abi=hard",
        "arm-none-eabi-gcc -mcpu=cortex-m0",
        "arm-none-eabi-gcc -mcpu=cortex-m7 -mfloat-abi=hard",
        "arm-none-eabi-gcc -mcpu=cortex-m33 -Og -fno-omit-frame-pointer",
        "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard",
    ],
)
def test_debug_build_has_no_warnings(tmp_path, line):
    sources = list(CORE.glob("src/*.c"))
    call([*compiler(line), "-std=c99", "-c", *sources], tmp_path)
    assert len(list(tmp_path.glob("*.o"))) == len(sources)


@pytest.mark.parametrize("line", ["g++ -std=c++11", "clang-19 -std=c++20"])
def test_header_gives_c_linkage_in_cpp(tmp_path, line):
    declared = call([*compiler(line), "-E", "-x", "c++", CORE / "include" / "pyhearing.h"])
    functions = set(re.findall(r"\b(ph_\w+)\(", declared))
    assert "ph_enhancer_init" in functions
    uses = "".join(f"auto use_{name} = &{name};\n" for name in functions)
    (tmp_path / "user.cpp").write_text(f'#include "pyhearing.h"\n{uses}')
    call([*compiler(line), "-c", "user.cpp"], tmp_path)
    assert set(call(["nm", "-uj", "user.o"], tmp_path).split()) == functions
