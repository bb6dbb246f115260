"""The C processor and its Numba twin, as whole streams."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhearing import constants as c
from pyhearing.backends import backend_module
from pyhearing.samples import to_core
from pyhearing.scenes.workshop import workshop_scene
from pyhearing.tracking import TRACKERS, tracker_model
from tests.signals import hard_audio


def estimates(backend, method, audio, block_frames=None, spacing_um=130000):
    core = backend_module(backend, "tracker").Core(method, tracker_model(method), spacing_um)
    rows, step = [], block_frames or len(audio)
    for start in range(0, len(audio), step):
        log = np.zeros((step // c.PH_TRACKER_HOP + 1, 3), np.int32)
        rows += log[: core.process(audio[start : start + step], log)].tolist()
    return rows


@pytest.mark.parametrize("method", TRACKERS)
@settings(max_examples=15)
@given(hard_audio(2, 16000, most_bits=31), st.integers(c.PH_MIN_SPACING_UM, c.PH_MAX_SPACING_UM))
def test_c_equals_numba_on_hard_input(native, still_scene, method, audio, spacing_um):
    audio = np.concatenate([to_core(still_scene.mixture[:16000]), audio])
    assert estimates("c", method, audio, None, spacing_um) == estimates(
        "numba", method, audio, None, spacing_um
    )


@pytest.mark.parametrize("method", TRACKERS)
def test_any_block_length_and_either_sample_type_give_the_same_bits(native, still_scene, method):
    audio = np.rint(still_scene.mixture[:24000] * 32768).astype(np.int16)
    expected = estimates("c", method, audio.astype(np.int32) << (c.PH_SAMPLE_BITS - 15))
    assert expected[-1][0] != c.PH_NO_ANGLE
    for backend, block_frames in [("c", 1), ("c", 37), ("c", 128), ("c", 800), ("numba", 37), ("numba", 800)]:
        assert estimates(backend, method, audio, block_frames) == expected


@pytest.fixture
def start(native):
    """Calls ph_tracker_init as firmware would, with the linked-in model; gives its status and the tracker."""
    ffi, lib = native.ffi, native.lib
    memory, kept = np.zeros(c.PH_TRACKER_BYTES // 8 + 1, np.int64), []

    def start(method="steered", model="steered", spacing_um=130000, offset=0, missing_bytes=0):
        descriptor = (
            ffi.new("ph_tracker_method *", getattr(lib, f"ph_tracker_{method}")) if method else ffi.NULL
        )
        table = ffi.new("ph_model *", getattr(lib, f"ph_model_{model}")) if model else ffi.NULL
        config, out = (
            ffi.new("ph_tracker_config *", (descriptor, table, spacing_um)),
            ffi.new("ph_tracker **"),
        )
        kept.append((descriptor, table))
        address = ffi.NULL if offset is None else ffi.cast("char *", native.pointer(memory)) + offset
        return lib.ph_tracker_init(address, lib.ph_tracker_size(config) - missing_bytes, config, out), out[0]

    return start


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"offset": None}, "NULL"),
        ({"method": None}, "NULL"),
        ({"missing_bytes": 1}, "SIZE"),
        ({"offset": 4}, "ALIGNMENT"),
        ({"spacing_um": c.PH_MIN_SPACING_UM - 1}, "SETTING"),
        ({"spacing_um": c.PH_MAX_SPACING_UM + 1}, "SETTING"),
        ({"model": None}, "MODEL"),
        ({"model": "paper"}, "MODEL"),
        ({"method": "paper"}, "MODEL"),
        ({"method": "gcc"}, "MODEL"),
    ],
)
def test_init_refuses(native, start, settings, error):
    assert start(**settings) == (getattr(native.lib, f"PH_ERROR_{error}"), native.ffi.NULL)


def test_an_estimate_can_be_read_after_exactly_the_delay(native, start, still_scene):
    from pyhearing.fallback import tracker as fallback

    lib, audio = native.lib, to_core(still_scene.mixture[:16000])
    status, tracker = start()
    twin, read = fallback.create("steered", tracker_model("steered"), 130000), []
    for pair in audio:
        lib.ph_tracker_process_s32(tracker, native.pointer(pair), 1)
        direction = lib.ph_tracker_direction(tracker)
        read.append([direction.angle_cdeg, direction.speech, direction.confidence_q15])
    due = c.PH_TRACKER_HOP + lib.ph_tracker_delay(tracker) - 1
    assert status == lib.PH_OK and read[due :: c.PH_TRACKER_HOP] == estimates("c", "steered", audio)
    assert set(np.flatnonzero(np.diff(read, axis=0).any(1)) % c.PH_TRACKER_HOP) == {
        (due - 1) % c.PH_TRACKER_HOP
    }
    for start_at in range(0, len(audio), 40):
        assert list(fallback.follow(twin, audio[start_at : start_at + 40].ravel())) == read[start_at + 39]


def test_in_economy_every_other_hop_is_enough_to_follow_a_jump(native, start):
    from pyhearing.fallback import tracker as fallback

    lib, hops = native.lib, to_core(workshop_scene([50, 110], seconds=8)[0].mixture).reshape(400, -1)
    (_, tracker), twin = start(), fallback.create("steered", tracker_model("steered"), 130000)
    log, counts, angles = native.ffi.new("ph_direction[2]"), [], []
    for index, hop in enumerate(hops):
        lib.ph_tracker_set_economy(tracker, 100 <= index < 351)
        fallback.set_economy(twin, 100 <= index < 351)
        counts.append(lib.ph_tracker_log_s32(tracker, native.pointer(hop), c.PH_TRACKER_HOP, log))
        assert (
            fallback.follow(twin, hop) == (log[0].angle_cdeg, log[0].speech, log[0].confidence_q15)
            or not index
        )
        angles.append(log[0].angle_cdeg / 100)
    assert sum(counts[110:310]) == 100 and sum(counts[360:]) == 40
    assert np.abs(np.subtract(angles[50:200], 50)).max() < 10
    assert np.abs(np.subtract(angles[280:], 110)).max() < 10


@pytest.mark.parametrize("method", TRACKERS)
def test_twins_agree_on_faulty_microphones(native, still_scene, method):
    audio = still_scene.mixture * [1, -1]
    audio[32000:80000, 0] = np.random.default_rng(0).normal(0, 0.01, 48000)
    assert estimates("c", method, to_core(audio)) == estimates("numba", method, to_core(audio))
