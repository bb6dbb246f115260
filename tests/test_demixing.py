import numpy as np

from pyhearing.constants import PH_DEMIXING_FILTER_BITS
from pyhearing.fallback import demixing

# The second microphone over the first.
TALKER, LOOK, RIVAL = np.exp([0.9j, 0.7j, -1.2j])


def test_twins_learn_to_pass_the_talker_and_null_a_rival(native, isa):
    """The two take turns, and each row is shown the source that it is to null."""
    rng, (in_c, in_numba) = np.random.default_rng(0), np.zeros((2, 1), demixing.DEMIXING)
    in_c["steering"] = in_numba["steering"] = np.rint(np.array([LOOK]).view(float) * 2**30)
    bins = native.ffi.from_buffer("ph_demixing[]", in_c)
    native.lib.ph_demixing_point(bins)
    demixing.point(in_numba[0])
    for turn in range(60):
        heard = np.array([1, TALKER if turn % 2 else RIVAL]) * np.exp(2j * np.pi * rng.random()) * 2**28
        x, weights = tuple(map(int, heard.view(float))), (0, 2**29) if turn % 2 else (2**29, 0)
        native.lib.ph_demixing_adapt(isa, bins, native.ffi.new("ph_observation *", (x, weights)), 1)
        demixing.adapt(in_numba[0], x, weights)
        assert in_c.tobytes() == in_numba.tobytes()
    taps = (in_c["filter"][0] / 2**PH_DEMIXING_FILTER_BITS).view(complex)
    np.testing.assert_allclose(taps @ [[1, 1], [TALKER, RIVAL]], [1, 0], atol=0.01)
