import numpy as np
import pytest

from pyhearing.constants import PH_GATE_LEARNING_FRAMES, PH_RECOVERED_POLARITY, PH_RECOVERED_SIGNAL
from pyhearing.fallback import gate, method
from pyhearing.fallback.gate import ADAPT, REST, RESTART, WAIT

MINUTE = 937


@pytest.fixture
def orders(native):
    """Both twins' orders for frames of (look in degrees or None, speech, recovered)."""

    def run(frames, confidence=32000):
        in_c, in_numba, result = native.ffi.new("ph_gate *"), gate.create(), []
        for look, speech, recovered in frames:
            fields = (
                9000 if look is None else 100 * look,
                0 if look is None else confidence,
                speech,
                0,
                recovered,
            )
            result.append(native.lib.ph_gate_update(in_c, native.ffi.new("ph_steering *", fields)))
            assert gate.update(in_numba, np.array([fields], method.STEERING)[0]) == result[-1]
        return result

    return run


def talking(look, frames):
    return [(look, 1, 0)] * frames


def test_a_still_minute_adapts_in_under_a_fifth_of_its_frames(orders):
    result = orders(talking(60, MINUTE))
    assert result[:2] == [RESTART, ADAPT]
    assert sum(order >= ADAPT for order in result) < MINUTE / 5


def test_start_up_is_counted_in_speech_frames(orders):
    result = orders([(None, 0, 0)] * 200 + [(60, 0, 0)] * 300 + talking(60, 200))
    assert set(result[:200]) == {WAIT}
    assert set(result[201:500]) == {REST}
    assert result[500:].count(ADAPT) == PH_GATE_LEARNING_FRAMES


@pytest.mark.parametrize(("new_look", "restarts"), [(90, 1), (30, 1), (180, 1), (80, 0), (40, 0)])
def test_only_a_move_of_30_degrees_restarts_it(orders, new_look, restarts):
    after = orders(talking(60, 200) + talking(new_look, 200))[200:]
    assert after[:8].count(RESTART) == after.count(RESTART) == restarts


def test_a_rival_who_holds_an_unsure_tracker_for_two_seconds_does_not_trigger_it(orders):
    assert set(orders(talking(60, 200) + (talking(150, 31) + talking(60, 31)) * 9, 16384)[200:]) == {REST}


def test_stray_frames_do_not_trigger_it(orders):
    strays = (talking(150, 3) + talking(60, 4)) * 50 + (talking(0, 1) + talking(150, 1)) * 50
    assert set(orders(talking(60, 200) + strays + [(150, 0, 0)] * 100)[200:]) == {REST}


@pytest.mark.parametrize(
    ("recovered", "expected"),
    [(PH_RECOVERED_SIGNAL, [ADAPT, ADAPT]), (PH_RECOVERED_POLARITY, [WAIT, RESTART])],
)
def test_it_adapts_after_a_microphone_fault(orders, recovered, expected):
    assert orders([*talking(60, 200), (60, 1, recovered), *talking(60, 2)])[199:] == [REST, *expected, ADAPT]


def test_twins_agree_on_random_frames(orders):
    rng = np.random.default_rng(0)
    looks = (
        rng.integers(0, 181, 300).repeat(rng.choice([1, 5, 20, 200], 300, p=[0.4, 0.3, 0.27, 0.03])).tolist()
    )
    frames = [
        (look if rng.random() < 0.9 else None, rng.random() < 0.6, rng.choice(3, p=[0.996, 0.002, 0.002]))
        for look in looks
    ]
    assert {REST, ADAPT, RESTART} <= set(orders(frames))
