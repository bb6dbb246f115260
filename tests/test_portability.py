"""Compilers and options beside those that tests/test_targets.py builds with."""

import re
import shutil

import pytest

from bench.targets import ROOT, call, missing_packages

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


AT_ODD_ADDRESSES = """
#include <string.h>
#include "correlation.h"
#include "layers.h"
static int16_t x[200], gates[2][32];
static int64_t sums[2][13];
static int8_t outputs[2][5 * 8];
int main(void)
{
    for (int n = 0; n < 200; n++)
        x[n] = (int16_t)(n * n * 971);
    *(volatile uint32_t *)0xE000ED14 |= 8; /* CCR.UNALIGN_TRP */
    for (ph_isa isa = PH_ISA_PLAIN; isa <= PH_ISA_VECTOR; isa++) {
        ph_correlate(isa, x + 1, x + 50, 64, 13, sums[isa]);
        ph_dense8(isa, ph_model_paper.layers, (int8_t *)x + 1, 17, 5, outputs[isa], 8);
        for (int n = 0; n < 32; n++)
            gates[isa][n] = (int16_t)(x[n] / 4);
        ph_sigmoid(isa, gates[isa], 32);
    }
    *(volatile uint32_t *)0xE000ED14 &= ~8u;
    return !sums[0][0] || memcmp(sums[0], sums[1], sizeof *sums) || memcmp(gates[0], gates[1], sizeof *gates)
           || memcmp(outputs[0], outputs[1], sizeof *outputs);
}
"""


@pytest.mark.skipif(bool(missing_packages("cortex-m33")), reason="needs the Cortex-M compiler and QEMU")
def test_the_dsp_path_runs_in_firmware_that_traps_unaligned_access(tmp_path):
    (tmp_path / "main.c").write_text(AT_ODD_ADDRESSES)
    build = "arm-none-eabi-gcc -mcpu=cortex-m33 -Os -mno-unaligned-access -nostartfiles --specs=rdimon.specs"
    sources = [
        CORE / f"{name}.c" for name in ("src/correlation", "src/layers", "tables/paper", "targets/startup")
    ]
    paths = [f"-I{CORE}/include", f"-I{CORE}/src", f"-L{CORE}/targets", "-Tmps2-an505.ld"]
    call([*build.split(), *paths, "main.c", *sources], tmp_path)
    board = "qemu-system-arm -M mps2-an505 -display none -monitor none -serial none -nic none -semihosting"
    call([*board.split(), "-kernel", "a.out"], tmp_path)  # A fault or a difference raises.


@pytest.mark.parametrize("line", ["g++ -std=c++11", "clang-19 -std=c++20"])
def test_header_gives_c_linkage_in_cpp(tmp_path, line):
    declared = call([*compiler(line), "-E", "-x", "c++", CORE / "include" / "pyhearing.h"])
    functions = set(re.findall(r"\b(ph_\w+)\(", declared))
    assert "ph_enhancer_init" in functions
    uses = "".join(f"auto use_{name} = &{name};\n" for name in functions)
    (tmp_path / "user.cpp").write_text(f'#include "pyhearing.h"\n{uses}')
    call([*compiler(line), "-c", "user.cpp"], tmp_path)
    assert set(call(["nm", "-uj", "user.o"], tmp_path).split()) == functions
