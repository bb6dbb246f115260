import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyhearing.fallback import correlation as fallback
from pyhearing.reference import correlation as reference

RANGES = [(-32768, 32767), (-32768, -32768), (32767, 32767), (-3, 3), (0, 0)]


@settings(max_examples=100)
@given(st.integers(1, 400), st.integers(1, 30), st.sampled_from(RANGES), st.integers(0, 99))
@example(320, 13, RANGES[1], 0)
@example(200_000, 3, RANGES[1], 0)
def test_is_exact(native, isa, count, lags, bounds, seed):
    rng = np.random.default_rng(seed)
    x, y = (rng.integers(*bounds, n, np.int16, endpoint=True) for n in (count, count + lags - 1))
    from_c, from_numba = np.ones((2, lags), np.int64)
    native.lib.ph_correlate(isa, native.pointer(x), native.pointer(y), count, lags, native.pointer(from_c))
    fallback.correlate(x, y, from_numba)
    assert from_c.tolist() == from_numba.tolist() == reference.correlate(x, y).tolist()
