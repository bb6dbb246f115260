"""Build the core for a target, and run programs on it under QEMU."""

import fcntl
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PROBES = sorted(path.stem for path in (ROOT / "bench" / "probes").glob("*.c"))

_HOST = {"cmake": "cmake", "make": "make", "cc": "gcc"}
_CORTEX_M = _HOST | {
    "arm-none-eabi-gcc": "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    "qemu-system-arm": "qemu-system-arm",
}
# For each target, the programs that it needs and their Debian packages.
_TOOLS = {
    "host": _HOST,
    "cortex-m4": _CORTEX_M,
    "cortex-m33": _CORTEX_M,
    "cortex-m55": _CORTEX_M | {"clang-19": "clang-19"},
    "aarch64": _HOST
    | {"aarch64-linux-gnu-gcc": "gcc-aarch64-linux-gnu libc6-dev-arm64-cross", "qemu-aarch64": "qemu-user"},
}
ARM_TARGETS = [target for target in _TOOLS if target != "host"]

# A kept section of a library of ours, in a linker map: its name, size and object file.
_MAP_ENTRY = re.compile(
    r"^ \.(text|rodata|data)\S*\s+0x\w+\s+(0x\w+) \S*lib(?:pyhearing|cmsis)\.a\((\w+)", re.M
)


class Row(NamedTuple):
    """Instructions a block."""

    name: str
    mean: int
    worst: int


@dataclass(frozen=True)
class Measurement:
    output: bytes
    hop: int
    rows: list[Row]
    ram_bytes: int
    stack_bytes: int
    code_bytes: int
    table_bytes: int


def missing_packages(target: str) -> str:
    """The Debian packages that `target` still needs, or an empty string."""
    return " ".join(package for tool, package in _TOOLS[target].items() if not shutil.which(tool))


def call(command: list[str | Path], folder: Path | None = None) -> str:
    """Run `command` and return what it prints. A failure raises, with its messages."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


class Build:
    """The core, the example and the probes for one target, kept under build/ and rebuilt as needed."""

    def __init__(self, target: str, options: tuple[str, ...] = ()) -> None:
        self.target = target
        self.folder = ROOT / "build" / "targets" / target
        toolchain = [] if target == "host" else ["--toolchain", f"{ROOT}/core_c/targets/{target}.cmake"]
        settings = ["-DCMAKE_BUILD_TYPE=Release", "-DPH_WERROR=ON", *toolchain, *options]
        if shutil.which("ninja") and not (self.folder / "CMakeCache.txt").exists():
            settings.append("-GNinja")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._cmake("-S", ROOT / "bench" / "harness", "-B", self.folder, *settings)

    def _cmake(self, *arguments: str | Path) -> None:
        with (self.folder / "lock").open("w") as lock:  # Parallel test workers share the folder.
            fcntl.flock(lock, fcntl.LOCK_EX)
            call(["cmake", *arguments])

    def link(self, program: str) -> Path:
        self._cmake("--build", self.folder, "--parallel", "1", "--target", program)
        return self.folder / program

    def run(self, program: str, files: dict[str, bytes], plugin: str = "") -> tuple[str, bytes]:
        """Run `program` beside `files`. Returns what it prints and its output.raw."""
        emulator = list(filter(None, (self.folder / "emulator.txt").read_text().split(";")))
        if plugin:
            emulator[1:1] = ["-plugin", f"{self.folder}/{plugin}_plugin.so"]
        with tempfile.TemporaryDirectory() as name:
            for file_name, content in files.items():
                Path(name, file_name).write_bytes(content)
            return call([*emulator, self.link(program)], Path(name)), Path(name, "output.raw").read_bytes()

    def linked_sections(self, program: str) -> list[tuple[str, int, str]]:
        """(kind, bytes, source file's stem) of each section of the library that the link kept."""
        kept = (self.folder / f"{program}.map").read_text().partition("Linker script and memory map")[2]
        return [(kind, int(size, 16), stem) for kind, size, stem in _MAP_ENTRY.findall(kept)]

    def measure(self, probe: str, files: dict[str, bytes], counting: bool = True) -> Measurement:
        printed, output = self.run(probe, files, "counter" if counting and self.target == "aarch64" else "")
        costs = json.loads(printed)
        costs["rows"] = [Row(*row) for row in costs["rows"]]
        sections = self.linked_sections(probe)
        code_bytes = sum(size for kind, size, _ in sections if kind == "text")
        table_bytes = sum(size for _, size, _ in sections) - code_bytes
        return Measurement(output, **costs, code_bytes=code_bytes, table_bytes=table_bytes)

    def profile(self, probe: str, files: dict[str, bytes]) -> Counter[str]:
        """Instructions in each function over a whole run, start-up and the runner included."""
        totals: Counter[str] = Counter()
        for function, count in re.findall(r"^(\S+) (\d+)$", self.run(probe, files, "profile")[0], re.M):
            totals[function] += int(count)
        return totals
