import numpy as np
import pytest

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
