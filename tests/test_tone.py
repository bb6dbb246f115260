import numpy as np
import pytest

from pyhearing import constants as c
from pyhearing.fallback import intensity, tone
from pyhearing.reference import tone as reference


@pytest.fixture(scope="module")
def levels():
    """Noise with a tone in band 7, which a louder one in band 30 joins for a while."""
    levels = np.random.default_rng(0).integers(3000, 5000, (200, c.PH_INTENSITY_BANDS))
    levels[40:160, 7], levels[80:120, 30] = 6000, 8000
    return levels


def test_twins_and_reference_find_the_tones_and_void_their_edges(native, levels):
    ffi, lib, count = native.ffi, native.lib, c.PH_INTENSITY_BANDS
    in_c, in_numba, bands = ffi.new("ph_tone *"), tone.create(), intensity.create()[0]
    c_bands, covered, void = ffi.from_buffer("ph_intensity_band[]", bands), [], 0
    for bands["level"] in levels:
        lib.ph_tone_listen(in_c, c_bands)
        tone.listen(in_numba, bands)
        covered.append([lib.ph_tone_covers(in_c, c_bands, index) for index in range(count)])
        assert covered[-1] == [tone.covers(in_numba, bands, index) for index in range(count)]
        void += (now := lib.ph_tone_void_evidence(in_c, 1))
        assert now == tone.void_evidence(in_numba, 1)
    is_tone, is_void = reference.find(levels / 256)
    np.testing.assert_array_equal(covered, is_tone)
    assert is_tone[52:160, 7].all() and not is_tone[:52].any() and not is_tone[160:].any()
    assert void == is_void.sum() and is_void[[40, 80, 120, 160]].all() and not is_void[:30].any()
