import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhearing import constants as c
from pyhearing.fallback import stft as fallback
from pyhearing.reference import stft as reference

WINDOWS = [c.PH_WINDOW_SINE, c.PH_WINDOW_HANN, c.PH_WINDOW_HAMMING, c.PH_WINDOW_LOW_DELAY]
SHAPES = [(16, 8), (256, 40), (512, 256), (1024, 300), (2048, 512), (2048, 1024)]
FULL_SCALE = 2**c.PH_SAMPLE_BITS
INT16_SHIFT = c.PH_SAMPLE_BITS - 15

settings = st.tuples(
    st.integers(4, 11).flatmap(lambda n: st.tuples(st.just(2**n), st.integers(1, 2 ** (n - 1)))),
    st.sampled_from(WINDOWS),
).map(lambda drawn: (*drawn[0], drawn[1]))


class Stage:
    """The C stage, one hop a call."""

    def __init__(self, native, isa, size, hop, window, channels=1):
        self.lib, self.pointer, self.size, self.hop = native.lib, native.pointer, size, hop
        self.analysis = native.ffi.new("ph_stft_analysis *")
        self.synthesis = native.ffi.new("ph_stft_synthesis *")
        self.words = [native.ffi.new("int32_t[]", 10 * size) for _ in range(2)]
        self.lib.ph_stft_analysis_init(self.analysis, self.words[0], isa, size, hop, window, channels)
        self.lib.ph_stft_synthesis_init(self.synthesis, self.words[1], self.analysis)

    def analyse(self, x):
        hops = x[: len(x) // self.hop * self.hop].reshape(-1, self.hop, x.shape[1])
        spectra = np.empty((len(hops), x.shape[1], self.size + 2), np.int32)
        exponents = [
            self.lib.ph_stft_analyse(self.analysis, self.pointer(samples), self.pointer(out))
            for samples, out in zip(hops, spectra, strict=True)
        ]
        return spectra, np.array(exponents)

    def synthesise(self, spectra, exponents):
        hops = np.empty((len(spectra), self.hop), np.int32)
        for spectrum, exponent, out in zip(spectra, exponents, hops, strict=True):
            self.lib.ph_stft_synthesise(self.synthesis, self.pointer(spectrum), exponent, self.pointer(out))
        return hops.ravel()


def snr_db(result, expected):
    return 20 * np.log10(np.linalg.norm(expected) / np.linalg.norm(result - expected))


@given(settings, st.integers(1, 4), st.integers(0, 99))
def test_c_equals_numba_as_the_level_jumps(native, isa, setting, channels, seed):
    size, hop, _ = setting
    rng = np.random.default_rng(seed)
    peaks = rng.choice([0, 1, 2**10, FULL_SCALE, c.PH_SAMPLE_LIMIT], 12).repeat(hop)[:, None]
    x = (np.clip(rng.normal(0, 2, (12 * hop, channels)), -1, 1) * peaks).astype(np.int32)
    stage = Stage(native, isa, *setting, channels)
    spectra, exponents = stage.analyse(x)
    assert np.abs(spectra.astype(float).view(complex)).max() < 0.67 * 2**c.PH_STFT_SPECTRUM_BITS

    analysis = fallback.new_analysis(*setting, channels)
    twin = np.empty(channels * (size + 2), np.int32)
    for samples, expected, exponent in zip(x.reshape(12, -1), spectra, exponents, strict=True):
        assert fallback.analyse(analysis, samples, twin) == exponent
        np.testing.assert_array_equal(twin, expected.ravel())


@given(settings, st.integers(0, 99))
def test_c_equals_numba_on_any_spectrum(native, isa, setting, seed):
    size, hop, _ = setting
    rng = np.random.default_rng(seed)
    spectra = rng.integers(-(2**31), 2**31, (12, size + 2), np.int32)
    spectra >>= rng.choice([0, 0, 3, 20, 31], (12, 1))
    spectra[5], spectra[6], spectra[7] = -(2**31), 2**31 - 1, 0
    exponents = rng.choice([-(2**31), -40, -29, -10, -3, 0, 4, 30, 2**31 - 1], 12)
    from_c = Stage(native, isa, *setting).synthesise(spectra, exponents)

    synthesis = fallback.new_synthesis(fallback.new_analysis(*setting, 1))
    twin = np.empty((12, hop), np.int32)
    for spectrum, exponent, out in zip(spectra, exponents, twin, strict=True):
        fallback.synthesise(synthesis, spectrum, exponent, out)
    np.testing.assert_array_equal(from_c, twin.ravel())


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize(("size", "hop"), SHAPES)
def test_analysis_is_110_db_from_float_at_every_level(native, size, hop, window):
    n = np.arange(8 * size)
    for wave in (np.random.default_rng(0).normal(size=len(n)), np.sin(0.3 * n), np.sin(1e-4 * n**2)):
        for level_db in (0, -20, -40, -60):
            x = (wave / np.abs(wave).max() * FULL_SCALE * 10 ** (level_db / 20)).astype(np.int32)[:, None]
            spectra, exponents = Stage(native, native.BEST_ISA, size, hop, window).analyse(x)
            result = np.ldexp(spectra, exponents[:, None, None]).view(complex)
            assert snr_db(result, reference.analyse(x, size, hop, window)) > 110


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize(("size", "hop"), SHAPES)
def test_synthesis_follows_float(native, size, hop, window):
    spectra = np.random.default_rng(0).integers(-(2**30), 2**30, (20, size + 2), np.int32)
    result = Stage(native, native.BEST_ISA, size, hop, window).synthesise(spectra, [-3] * 20)
    assert snr_db(result, reference.synthesise((spectra / 8).view(complex), size, hop, window)) > 120


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize(("size", "hop"), SHAPES)
def test_int16_comes_back_exactly(native, size, hop, window):
    rng, n = np.random.default_rng(0), np.arange(20 * size)
    # Offsets and tones are the hard cases: one bin sets the scale for the whole inverse.
    waves = [rng.uniform(-1, 1, len(n)), np.sin(0.3 * n), (-1) ** n, -(n**0), n % 999 == 0, 0 * n]
    waves += [sign * 0.99 + rng.uniform(-0.01, 0.01, len(n)) for sign in (-1, 1, (-1) ** n)]
    x = np.clip(np.concatenate(waves) * 32768, -32768, 32767).astype(np.int32)
    stage = Stage(native, native.BEST_ISA, size, hop, window)
    y = stage.synthesise(*stage.analyse(x[:, None] << INT16_SHIFT))[stage.synthesis.span - hop :]
    np.testing.assert_array_equal((y + (1 << INT16_SHIFT - 1)) >> INT16_SHIFT, x[: len(y)])


@pytest.mark.parametrize("window", WINDOWS)
def test_overload_clips_and_never_wraps_at_any_hop(native, window):
    spectra = np.zeros((70, 66), np.int32)
    spectra[:, 0] = 2**31 - 1
    for hop in range(1, 33):
        y = Stage(native, native.BEST_ISA, 64, hop, window).synthesise(spectra, [40] * 70)[64:]
        assert 0.99 * c.PH_SAMPLE_LIMIT < y.min() <= y.max() <= c.PH_SAMPLE_LIMIT
