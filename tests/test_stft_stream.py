import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from pyhearing import constants as c
from pyhearing.errors import InputError
from pyhearing.stft import WINDOWS, Istft, Stft

AUDIO = np.random.default_rng(0).integers(-32768, 32768, (3000, 4), np.int16)
AUDIO[1000:1600] = 0

settings = st.tuples(
    st.sampled_from([(16, 8), (64, 7), (256, 40), (512, 256)]),
    st.sampled_from(list(WINDOWS)),
    st.integers(1, 4),
).map(lambda drawn: (*drawn[0], *drawn[1:]))


@pytest.fixture(params=["c", "numba"])
def backend(request):
    if request.param == "c":
        request.getfixturevalue("native")
    return request.param


def test_matches_scipy(backend):
    spectra = Stft(512, 256, "hann", backend=backend).process(AUDIO[:, 0])
    peer = scipy.signal.ShortTimeFFT.from_window("hann", 1, 512, 256, phase_shift=None)
    np.testing.assert_allclose(spectra, peer.stft(AUDIO[:, 0] / 32768).T[: len(spectra)], atol=1e-5)


@given(settings, st.sampled_from([1, 37, 128, 800]), st.sampled_from([1, 1e-3, 8]))
def test_any_block_length_and_either_backend_give_the_same_bits(native, setting, length, gain):
    x = np.random.default_rng(length).normal(0, 0.5, (1000, setting[-1])).clip(-1, 1) * gain
    whole = Stft(*setting, "numba").process(x)
    forward, inverse = Stft(*setting, "c"), Istft(*setting, "c")
    parts = [forward.process(block) for block in np.split(x, range(0, len(x), length))]
    np.testing.assert_array_equal(np.concatenate(parts), whole)
    audio = np.concatenate([inverse.process(part) for part in parts])
    np.testing.assert_array_equal(audio, Istft(*setting, "numba").process(whole))


@given(setting=settings)
def test_int16_comes_back_exactly(backend, setting):
    x, inverse = AUDIO[:, : setting[-1]], Istft(*setting, backend, np.int16)
    y = inverse.process(Stft(*setting, backend).process(x))[inverse.delay :]
    np.testing.assert_array_equal(y, x[: len(y)])


def test_sample_types_agree(backend):
    x = AUDIO[:, :2].copy()
    x.flags.writeable = False
    expected = Stft(channels=2, backend=backend).process(x)
    for same in (x / 32768, np.float32(x / 32768), np.int32(x) << 16, np.asfortranarray(x), x.astype(">i2")):
        np.testing.assert_array_equal(Stft(channels=2, backend=backend).process(same), expected)


def test_reset_forgets_and_a_refused_block_changes_nothing(backend):
    forward = Stft(backend=backend)
    expected = forward.process(AUDIO[:, 0])
    forward.reset()
    for bad, cause in [(np.nan, "NaN"), (np.float32(np.inf), "infinity"), (32767.0, "32768")]:
        with pytest.raises(InputError, match=cause):
            forward.process(np.append(np.zeros(700, type(bad)), bad))
    np.testing.assert_array_equal(forward.process(AUDIO[:, 0]), expected)


def test_inverse_takes_any_finite_spectrum(backend):
    inverse = Istft(16, 8, backend=backend, dtype=np.int16)
    assert (inverse.process(np.eye(9)[[0, 0]] * 3e38)[8:] == 32767).all()
    assert not inverse.process(np.full((3, 9), 1e-44))[8:].any()
    with pytest.raises(InputError, match="NaN"):
        inverse.process(np.full((1, 9), np.nan))
    with pytest.raises(InputError, match="shape"):
        inverse.process(np.zeros(9))


@pytest.mark.parametrize(
    "setting",
    [{"size": 500}, {"size": 4096}, {"hop": 257}, {"hop": 1.5}, {"window": "flat"}, {"channels": 0}],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Stft(**setting)


def start(native, name, setting, spare_words=1):
    config, handle = native.ffi.new("ph_stft_config *", setting), native.ffi.new(f"{name} **")
    size = getattr(native.lib, f"{name}_size")(config)
    memory = np.full(size // 4 + spare_words, 77, np.int32)
    return getattr(native.lib, f"{name}_init"), memory, size, config, handle


@pytest.mark.parametrize("name", ["ph_stft", "ph_istft"])
def test_c_init_refuses_bad_arguments(native, name):
    lib, null = native.lib, native.ffi.NULL
    init, array, size, config, handle = start(native, name, (512, 256, 0, 2))
    memory = native.pointer(array)
    assert init(memory, size, config, handle) == lib.PH_OK
    assert init(null, size, config, handle) == init(memory, size, null, handle) == lib.PH_ERROR_NULL
    assert init(memory, size, config, null) == lib.PH_ERROR_NULL
    assert init(memory, size - 1, config, handle) == lib.PH_ERROR_SIZE
    assert init(memory + 1, size, config, handle) == lib.PH_ERROR_ALIGNMENT
    for bad in [(8, 4, 0, 1), (48, 4, 0, 1), (16, 0, 0, 1), (16, 9, 0, 1), (16, 8, 4, 1), (16, 8, 0, 5)]:
        assert init(memory, size, native.ffi.new("ph_stft_config *", bad), handle) == lib.PH_ERROR_SETTING
    assert handle[0] == null


@pytest.mark.parametrize("setting", [(16, 1, c.PH_WINDOW_LOW_DELAY, 1), (2048, 1024, c.PH_WINDOW_SINE, 4)])
def test_c_round_trip_stays_inside_its_memory(native, setting):
    (size, hop, _, channels), lib, pointer = setting, native.lib, native.pointer
    memories, handles = [], []
    for name in ("ph_stft", "ph_istft"):
        init, memory, size_bytes, config, handle = start(native, name, setting, spare_words=4096)
        assert init(pointer(memory), size_bytes, config, handle) == lib.PH_OK
        memories.append(memory)
        handles.append(handle[0])
    x, hops = AUDIO[:2048, :channels].copy(), 2048 // hop
    spectra, exponents, y = np.zeros(hops * channels * (size + 2), np.int32), np.zeros(hops, np.int32), 0 * x
    assert (
        lib.ph_stft_process_s16(handles[0], pointer(x), len(x), pointer(spectra), pointer(exponents)) == hops
    )
    lib.ph_istft_process_s16(handles[1], pointer(spectra), pointer(exponents), hops, pointer(y))
    assert lib.ph_stft_delay(handles[0]) == lib.ph_istft_delay(handles[1]) == hop
    np.testing.assert_array_equal(y[hop:], x[:-hop])
    assert all((memory[-4096:] == 77).all() for memory in memories)
