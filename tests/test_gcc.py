import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhearing.constants import PH_COEFFICIENT_BITS, PH_GCC_REACH, PH_TRACKER_HOP
from pyhearing.fallback import gcc as fallback
from pyhearing.reference import gcc as reference
from pyhearing.samples import to_core
from tests.pairs import core_hops, plane_wave
from tests.signals import hard_audio


def run_c(native, isa, hop, spacing_um, phat):
    ffi, lib = native.ffi, native.lib
    gcc, whitener = ffi.new("ph_gcc *"), ffi.new("ph_phat *")
    lib.ph_gcc_init(gcc, isa, spacing_um)
    lib.ph_gcc_load(gcc, native.pointer(hop))
    if phat:
        lib.ph_phat_init(whitener, isa)
        for channel in range(2):
            lib.ph_phat_spectrum(whitener, gcc, channel)
        lib.ph_phat_whiten(whitener)
        lib.ph_phat_points(whitener, gcc)
    else:
        lib.ph_gcc_plain(gcc)
    return gcc


def run_numba(hop, spacing_um, phat):
    gcc = fallback.create(spacing_um)
    fallback.load(gcc, hop)
    (fallback.phat if phat else fallback.plain)(gcc)
    return gcc


@given(hard_audio(2, 8 * PH_TRACKER_HOP), st.sampled_from([8000, 71234, 130000, 200000]), st.booleans())
def test_c_equals_numba(native, isa, audio, spacing_um, phat):
    for hop in core_hops(audio)[::2]:
        expected = run_numba(hop, spacing_um, phat).points.tolist()
        assert list(run_c(native, isa, hop, spacing_um, phat).points) == expected


def test_the_sums_are_exact():
    hop = np.random.default_rng(0).integers(-(2**30), 2**30, (2, PH_TRACKER_HOP), np.int32)
    gcc = run_numba(hop, 130000, phat=False)
    first, second = gcc.samples.astype(np.int64)
    whole_lags = slice(PH_GCC_REACH - 6, PH_GCC_REACH + 7)
    expected = np.correlate(second, first[PH_GCC_REACH:-PH_GCC_REACH])
    assert gcc.sums[whole_lags].tolist() == expected[whole_lags].tolist()
    assert gcc.points.tolist() == gcc.lags[whole_lags].tolist()


@pytest.mark.parametrize(("phat", "bound"), [(False, 2e-4), (True, 3e-3)])
@pytest.mark.parametrize("spacing_um", [30000, 130000, 200000])
@pytest.mark.parametrize(("level", "offset"), [(0.25, 0), (1e-3, 0.5)])
def test_near_the_float_reference(phat, bound, spacing_um, level, offset):
    audio = plane_wave(np.random.default_rng(0).standard_normal(1600) * level, 40, spacing_um / 1e6) + offset
    points = [run_numba(hop, spacing_um, phat).points for hop in core_hops(to_core(audio))]
    expected = reference.points(audio, spacing_um / 1e6, phat)
    assert np.abs(np.array(points) / 2**PH_COEFFICIENT_BITS - expected).max() < bound


@pytest.mark.parametrize("phat", [False, True])
@pytest.mark.parametrize("spacing_m", [0.06, 0.13, 0.2])
def test_each_point_peaks_at_its_angle(phat, spacing_m):
    noise = np.random.default_rng(0).standard_normal(3200)
    for point, angle_deg in enumerate(reference.POINT_ANGLES_DEG):
        assert (
            reference.points(plane_wave(noise, angle_deg, spacing_m), spacing_m, phat).mean(0).argmax()
            == point
        )
