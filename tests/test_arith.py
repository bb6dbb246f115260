import math
from fractions import Fraction

from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyhearing.fallback import arith

many = settings(max_examples=300)
int32s = st.integers(-(2**31), 2**31 - 1)
any_magnitude = st.integers(0, 62).flatmap(lambda bits: st.integers(0, 2**bits - 1))


@many
@given(int32s, st.integers(1, 32))
@example(2**31 - 1, 1)
def test_rounding_shift_is_to_nearest_with_ties_upward(native, x, shift):
    expected = math.floor(Fraction(x, 2**shift) + Fraction(1, 2))
    assert native.lib.ph_shr_round(x, shift) == arith.shr_round(x, shift) == expected


@many
@given(st.integers(-(2**31) + 1, 2**31 - 1), st.integers(-70, 70))
def test_scale_saturates_and_never_wraps(native, x, shift):
    expected = max(-(2**31) + 1, min(2**31 - 1, math.floor(x * Fraction(2) ** shift)))
    assert native.lib.ph_scale(x, shift) == arith.scale(x, shift) == expected


@many
@given(any_magnitude)
@example(0)
def test_log2(native, x):
    assert native.lib.ph_log2_q16(x) == arith.log2_q16(x)
    assert abs(arith.log2_q16(x) - 65536 * math.log2(max(x, 1))) <= 3


@many
@given(st.integers(-(40 << 16), (31 << 16) - 1))
@example((31 << 16) - 1)
def test_exp2(native, x):
    assert native.lib.ph_exp2(x) == arith.exp2(x)
    assert abs(arith.exp2(x) - 2 ** (x / 65536)) <= 1 + 1e-7 * 2 ** (x / 65536)


@many
@given(any_magnitude)
@example(0)
@example(2**62 - 1)
def test_sqrt(native, x):
    assert native.lib.ph_sqrt(x) == arith.sqrt(x)
    assert abs(arith.sqrt(x) - math.sqrt(x)) <= 1 + 2e-6 * math.sqrt(x)


@many
@given(st.integers(0, 2**32 - 1))
@example(2**30)
def test_sine_and_cosine(native, phase):
    assert native.lib.ph_sin_q30(phase) == arith.sin_q30(phase)
    assert native.lib.ph_cos_q30(phase) == arith.cos_q30(phase)
    assert abs(arith.sin_q30(phase) - 2**30 * math.sin(phase * math.tau / 2**32)) <= 4
    assert abs(arith.cos_q30(phase) - 2**30 * math.cos(phase * math.tau / 2**32)) <= 4
