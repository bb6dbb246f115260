"""The stream, for every method."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhearing import Enhancer, Fitting, InputError, enhance
from pyhearing import constants as c
from pyhearing.samples import from_core, to_core
from tests.signals import hard_audio, level_db

each_method = pytest.mark.parametrize("method", ["guided", "iva"])
FITTING = Fitting({"left": {250: 30, 4000: 70}, "right": {1000: 50}})


def in_blocks(stream, pair, lengths):
    edges = np.cumsum(np.resize(lengths, len(pair)))
    return np.concatenate([stream.process_core(part) for part in np.split(pair, edges[edges < len(pair)])])


@each_method
@settings(max_examples=25)
@given(
    pair=hard_audio(2, 48000, most_bits=31),
    look=st.sampled_from([90, "auto", 0, 133.3, 180]),
    spacing=st.sampled_from([0.13, 0.008, 0.03, 0.2]),
    fitting=st.sampled_from([None, FITTING]),
    lengths=st.lists(st.integers(100, 3000), min_size=1, max_size=3),
)
def test_twins_agree_on_hard_input_and_the_ceiling_holds(
    native, method, pair, look, spacing, fitting, lengths
):
    in_c, in_numba = (
        Enhancer(method, look, spacing, backend, audiogram=fitting) for backend in ("c", "numba")
    )
    output = in_blocks(in_c, pair, lengths)
    np.testing.assert_array_equal(output, in_numba.process_core(pair))
    assert in_c.status == in_numba.status
    assert np.abs(output).max() <= 2**27 * 10 ** ((-5 if fitting else -1) / 20)


@each_method
@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_twins_agree_on_speech_through_changes_of_settings(native, still_scene, method, dtype):
    outputs = []
    for backend in ("c", "numba"):
        stream = Enhancer(method, backend=backend)
        first, second, third = np.array_split(from_core(to_core(still_scene.mixture), dtype), 3)
        outputs.append([stream.process(first)])
        stream.look, stream.max_attenuation_db = 155, 30
        outputs[-1].append(stream.process(second))
        stream.look = "auto"
        outputs[-1].append(stream.process(third))
    np.testing.assert_array_equal(*map(np.concatenate, outputs))


@each_method
@pytest.mark.parametrize("backend", [None, "numba"])
def test_any_block_length_and_a_reset_give_the_same_bits(still_scene, method, backend):
    pair, stream = to_core(still_scene.mixture[:24000]), Enhancer(method, backend=backend)
    whole = stream.process_core(pair)
    for lengths in ([1, 0, 37], [128], [800]):
        stream.reset()
        np.testing.assert_array_equal(in_blocks(stream, pair, lengths), whole)
    assert stream.process(np.zeros((0, 2), np.float32)).shape == (0,)


@each_method
def test_enhance_is_the_stream_without_its_delay(still_scene, method):
    pair, stream = still_scene.mixture[:40001], Enhancer(method, look=50)
    streamed = stream.process(np.pad(pair, ((0, stream.delay), (0, 0))))
    np.testing.assert_array_equal(enhance(pair, 16000, method, 50), streamed[stream.delay :])
    lags = np.arange(3000)
    assert lags[np.argmax([streamed[lag:][:30000] @ pair[:30000, 0] for lag in lags])] == stream.delay


@each_method
def test_whole_hops_give_the_same_samples_one_hop_sooner(native, still_scene, method):
    pair, stream = from_core(to_core(still_scene.mixture[:20480]), np.int16), Enhancer(method, backend="c")
    buffered = stream.process(pair)
    stream.reset()
    direct = np.empty_like(buffered).reshape(-1, stream.hop)
    for hop, output in zip(pair.reshape(len(direct), -1), direct, strict=True):
        native.lib.ph_enhancer_process_hop_s16(
            stream._core.handle, native.pointer(hop), native.pointer(output)
        )
    np.testing.assert_array_equal(direct[:-1].ravel(), buffered[stream.hop :])


def test_a_whole_hop_after_part_of_one_starts_afresh(native, still_scene):
    pair, outputs = to_core(still_scene.mixture[:4000]), np.zeros((2, 100, 40), np.int32)
    for waiting, output in zip((0, 39), outputs, strict=True):
        stream = Enhancer(backend="c")
        stream.process_core(pair[:waiting])
        for hop, out in zip(pair.reshape(100, -1), output, strict=True):
            native.lib.ph_enhancer_process_hop_s32(
                stream._core.handle, native.pointer(hop), native.pointer(out)
            )
    np.testing.assert_array_equal(*outputs)


def test_int16_goes_to_the_core_without_a_copy():
    block = np.zeros((64, 2), np.int16)
    assert np.shares_memory(to_core(block), block)


@each_method
@pytest.mark.parametrize("fitting", [None, FITTING])
def test_silence_stays_silent(still_scene, method, fitting):
    speech = from_core(to_core(still_scene.mixture[:16000]), np.int16)
    output = enhance(np.pad(speech, ((16000, 32000), (0, 0))), 16000, method, 50, audiogram=fitting)
    assert not output[:12000].any()
    assert not output[48000:].any()


@each_method
@pytest.mark.parametrize("dead", [0, 1])
def test_in_noise_a_microphone_that_hisses_leaves_the_talker_as_the_other_hears_it(still_scene, method, dead):
    pair = still_scene.mixture.copy()
    pair[:, dead] = np.random.default_rng(0).normal(0, 0.015, len(pair))
    live = pair[32000:, 1 - dead]
    assert level_db(enhance(pair, 16000, method)[32000:] - live) < level_db(live) - 25


def test_a_hearing_aids_pair_faces_front():
    assert Enhancer(spacing=0.01).status.angle == 0
    assert Enhancer(spacing=0.03).status.angle is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "beam"}, "unknown method"),
        ({"look": 181}, "look"),
        ({"look": float("nan")}, "look"),
        ({"look": "left"}, "look"),
        ({"spacing": 13}, "metres"),
        ({"backend": "rust"}, "backend"),
        ({"tracker": "music"}, "music"),
        ({"max_attenuation_db": -1}, "attenuation"),
        ({"audiogram": [10, 20]}, "audiogram"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        Enhancer(**options)


def test_init_answers_misuse_with_an_error_code(native):
    ffi, lib = native.ffi, native.lib
    good = {"method": ffi.new("ph_method *", lib.ph_method_iva), "spacing_um": 130000, "look_cdeg": 0}
    size = lib.ph_enhancer_size(ffi.new("ph_enhancer_config *", good))
    memory, handle = ffi.new("int64_t[]", size // 8 + 1), ffi.new("ph_enhancer **")

    def init(at=memory, room=size, out=handle, **changes):
        return lib.ph_enhancer_init(at, room, ffi.new("ph_enhancer_config *", good | changes), out)

    assert init() == lib.PH_OK
    assert init(at=ffi.NULL) == init(out=ffi.NULL) == init(method=ffi.NULL) == lib.PH_ERROR_NULL
    assert lib.ph_enhancer_init(memory, size, ffi.NULL, handle) == lib.PH_ERROR_NULL
    assert lib.ph_enhancer_size(ffi.NULL) == 0
    assert init(room=size - 1) == lib.PH_ERROR_SIZE
    assert init(at=ffi.cast("char *", memory) + 4) == lib.PH_ERROR_ALIGNMENT
    for bad in (
        {"spacing_um": 0},
        {"look_cdeg": 18001},
        {"look_cdeg": c.PH_LOOK_AUTO},
        {"attenuation_cdb": -1},
    ):
        assert init(**bad) == lib.PH_ERROR_SETTING
    assert handle[0] == ffi.NULL
