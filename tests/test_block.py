import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pyhearing.fallback import block as fallback


@given(st.integers(0, 31).flatmap(lambda b: st.lists(st.integers(-(2**b), 2**b - 1), min_size=1)), st.data())
def test_block_scaling(native, isa, values, data):
    x = np.array(values, np.int32)
    bits = min(b for b in range(32) if all(-(2**b) <= value < 2**b for value in values))
    assert native.lib.ph_block_bits(isa, native.pointer(x), len(x)) == fallback.block_bits(x) == bits

    shift = data.draw(st.integers(-31, 31 - bits))
    from_c, from_numba = np.empty((2, len(x)), np.int32)
    native.lib.ph_block_shift(isa, native.pointer(x), len(x), shift, native.pointer(from_c))
    fallback.block_shift(x, shift, from_numba)
    assert from_c.tolist() == from_numba.tolist() == np.floor(x * 2.0**shift).tolist()
