import hashlib
import os
from importlib.util import find_spec
from pathlib import Path

import pytest
import soundfile
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

# Numba's cache notices a change only in a kernel's own file, not in its constants or the kernels it calls.
_sources = sorted([*ROOT.glob("pyhearing/fallback/*.py"), *ROOT.glob("core_c/*/*.h")])
_digest = hashlib.sha256(b"".join(path.read_bytes() for path in _sources)).hexdigest()[:16]
os.environ["NUMBA_CACHE_DIR"] = str(ROOT / ".cache" / "numba" / _digest)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_LC3_CASES = ("le-audio", "LC3")


def _needs_lc3(item):
    cases = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return item.get_closest_marker("lc3") or any(
        isinstance(case, str) and case in _LC3_CASES for case in cases
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "native" in item.fixturenames:
            item.add_marker("core")
        if find_spec("lc3") is None and _needs_lc3(item):
            item.add_marker(pytest.mark.skip("lc3py has no wheel for this machine"))


@pytest.fixture(scope="session")
def native():
    """The C core, as `native.lib`, `native.ffi` and `native.pointer`."""
    if find_spec("_pyhearing_core") is None:
        pytest.skip("the C core is not built")
    from pyhearing.backends import native

    return native


@pytest.fixture(scope="session", params=["plain", "vector", "vnni", "avx512"])
def isa(request, native):
    """Each instruction set that this machine has."""
    level = ["plain", "vector", "vnni", "avx512"].index(request.param)
    if level > native.BEST_ISA or (level == 2 and "avx_vnni" not in Path("/proc/cpuinfo").read_text()):
        pytest.skip(f"this machine has no {request.param} path")
    return level


@pytest.fixture(scope="session")
def shared_data():
    """Real audio kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real audio beside the checkout")
    return folder


@pytest.fixture(scope="session")
def still_scene():
    """Eight seconds of a talker at 50 degrees and a machine at 155, equally loud, at a pair 13 cm apart."""
    from pyhearing.scenes.workshop import workshop_scene

    return workshop_scene(angles_deg=[50], seconds=8)[0]


@pytest.fixture
def folder(tmp_path, monkeypatch, pair):
    """A new working folder, with the test module's own `pair` as in.wav."""
    monkeypatch.chdir(tmp_path)
    soundfile.write("in.wav", pair, 16000)
    return tmp_path
