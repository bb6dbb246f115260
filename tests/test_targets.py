"""The ARM builds, run under QEMU, give the host's bits."""

import functools
import re

import numpy as np
import pytest

from bench.probe_audio import probe_audio, probe_files
from bench.targets import ARM_TARGETS, PROBES, Build, call, missing_packages
from pyhearing import Enhancer
from pyhearing.constants import PH_GUIDED_HOP

SPEECH_S = 2


@functools.cache
def build(target):
    if packages := missing_packages(target):
        pytest.skip(f"{target} needs: apt-get install {packages}")
    return Build(target)


@functools.cache
def measure(target, probe):
    return build(target).measure(probe, probe_files(SPEECH_S), counting=False)


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize("target", ARM_TARGETS)
def test_stage_gives_the_hosts_bits(target, probe):
    output, expected = measure(target, probe).output, measure("host", probe).output
    assert any(expected)
    np.testing.assert_array_equal(np.frombuffer(output, np.uint8), np.frombuffer(expected, np.uint8))


@pytest.mark.parametrize("target", ["host", *ARM_TARGETS])
def test_firmware_plays_what_python_gives(native, target):
    pair = probe_audio(SPEECH_S)[2]
    played = np.frombuffer(build(target).run("firmware", {"input.raw": pair.tobytes()})[1], np.int16)
    expected = Enhancer("guided", tracker="steered").process(pair)
    # Whole hops come one hop sooner than the stream's, and the double buffer adds two.
    assert len(played) > len(pair)
    np.testing.assert_array_equal(played[PH_GUIDED_HOP : len(pair)], expected[:-PH_GUIDED_HOP])


def test_unused_stages_and_models_are_not_linked():
    m4 = build("cortex-m4")
    listing = call(["arm-none-eabi-nm", m4.link("firmware")])
    assert set(re.findall(r"ph_model_(?!is\b)\w+|ph_method_\w+", listing)) == {
        "ph_model_guided",
        "ph_model_steered",
        "ph_method_guided",
    }
    linked = {stem for _, _, stem in m4.linked_sections("firmware")}
    assert {"guided", "fft", "steered"} <= linked
    assert not {"iva", "demixing", "paper", "locator", "stft_stream"} & linked


def test_core_needs_no_heap_floats_or_mutable_globals():
    m4 = build("cortex-m4")
    m4.link("pyhearing")
    listing = call(["arm-none-eabi-nm", m4.folder / "core_c" / "libpyhearing.a"])
    symbols = re.findall(r" (\w) (\S+)$", listing, re.M)
    assert not [name for kind, name in symbols if kind in "BbCDd"]
    outside = {name for kind, name in symbols if kind == "U" and not name.startswith("ph_")}
    assert outside <= {"memcpy", "memmove", "memset", "__aeabi_ldivmod", "__aeabi_uldivmod"}


@pytest.mark.parametrize("target", ARM_TARGETS)
def test_counter_agrees_with_qemus_own_trace(target):
    files = probe_files(0.1)
    cost, profile = build(target).measure("correlation", files), build(target).profile("correlation", files)
    calls = len(files["input2.raw"]) // (4 * cost.hop)
    traced = sum(count for name, count in profile.items() if re.search("correlate|_lag|^pair|_pairs", name))
    assert cost.rows[0].mean == pytest.approx(traced / calls, abs=16)
