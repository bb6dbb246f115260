"""The ARM builds, run under QEMU, give the host's bits."""

import functools

import pytest

from bench.probe_audio import probe_files
from bench.targets import ARM_TARGETS, PROBES, Build, missing_packages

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
    assert len(output) == len(expected)
    assert next((n for n, (a, b) in enumerate(zip(output, expected, strict=True)) if a != b), None) is None
