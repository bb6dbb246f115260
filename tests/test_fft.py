import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhearing import constants as c
from pyhearing.fallback import fft as fallback
from pyhearing.reference import fft as reference

SIZES = [2**n for n in range(4, 12)]
# Rounding down biases the first output by two units a pass.
MAX_ERROR, RMS_ERROR = 16, 2.5


def blocks(words, peak):
    """Noise, silence, and the sign patterns that pile everything into one output."""
    rng, n = np.random.default_rng(words), np.arange(words)
    waves = [np.sign(np.cos(np.pi * turns * (n // 2) + n % 2 * np.pi / 2 + 0.1)) for turns in (0.25, 0.5, 1)]
    shapes = [rng.uniform(-1, 1, words), rng.choice([-1, 1], words), 0 * n, n**0, -(n**0), (-1) ** n, *waves]
    return [(shape * peak).astype(np.int32) for shape in shapes]


def transform(native, isa, direction, block):
    size = len(block) - 2
    fft, twiddles = native.ffi.new("ph_fft *"), np.zeros(3 * size // 2, np.int32)
    native.lib.ph_fft_init(fft, native.pointer(twiddles), isa, size)
    from_c, from_numba, scratch = block.copy(), block.copy(), block.copy()
    getattr(native.lib, f"ph_fft_{direction}")(fft, native.pointer(from_c), native.pointer(scratch))
    getattr(fallback, direction)(fallback.new_twiddles(size), from_numba, scratch)
    words = size + 2 if direction == "forward" else size
    np.testing.assert_array_equal(from_c[:words], from_numba[:words])
    return from_c[:words]


def assert_close(result, expected):
    assert np.abs(result - expected).max() <= MAX_ERROR
    assert np.sqrt(np.mean((result - expected) ** 2)) <= RMS_ERROR


@pytest.mark.parametrize("size", SIZES)
def test_forward(native, isa, size):
    for block in blocks(size + 2, 0.99 * 2**c.PH_FFT_FORWARD_BITS):
        assert_close(transform(native, isa, "forward", block), reference.forward(block[:size]).view(float))


@pytest.mark.parametrize("size", SIZES)
def test_inverse(native, isa, size):
    for block in blocks(size + 2, 2**c.PH_FFT_INVERSE_BITS):
        expected = reference.inverse(block.astype(float).view(complex))
        assert_close(transform(native, isa, "inverse", block), expected)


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
