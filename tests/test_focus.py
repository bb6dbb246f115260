import numpy as np
import pytest

from pyhearing.constants import PH_NO_ANGLE
from pyhearing.fallback import focus
from pyhearing.reference import focus as reference
from pyhearing.reference.belief import ANGLES_DEG

SURE = 32767


def beliefs(angles_deg, width_deg=4.0):
    bells = np.exp(-0.5 * ((ANGLES_DEG - np.asarray(angles_deg)[:, None]) / width_deg) ** 2)
    return (bells / bells.sum(1, keepdims=True) * (2**30 - 1)).astype(np.int64)


def run_numba(chances, speech):
    state, direction, rows = focus.create(), np.array([PH_NO_ANGLE, 0, 0]), []
    for row, voiced in zip(chances, np.broadcast_to(speech, len(chances)).tolist(), strict=True):
        focus.update(state, row, voiced, direction)
        rows.append(direction[::2].copy())
    return np.array(rows)


def wandering(seed):
    rng = np.random.default_rng(seed)
    angles_deg = np.repeat(rng.uniform(0, 180, 40), rng.integers(1, 40, 40))
    widths_deg = rng.choice([1.0, 4.0, 9.0, 300.0], (len(angles_deg), 1))
    return beliefs(angles_deg, widths_deg), rng.choice([0, 5000, 20000, SURE], len(angles_deg))


@pytest.mark.parametrize("seed", range(4))
def test_c_equals_numba(native, seed):
    chances, speech = wandering(seed)
    state, direction = native.ffi.new("ph_focus *"), native.ffi.new("ph_direction *", [PH_NO_ANGLE, 0, 0])
    for row, voiced, expected in zip(
        chances.astype(np.int32), speech, run_numba(chances, speech), strict=True
    ):
        native.lib.ph_focus_update(state, native.pointer(row), voiced, direction)
        assert [direction.angle_cdeg, direction.confidence_q15] == expected.tolist()


def test_near_the_float_reference():
    chances, speech = wandering(0)
    speech[0], chances[0] = SURE, beliefs([70])
    angles_deg, confidences = reference.focus(chances / 2**30, speech / 2**15)
    fixed = run_numba(chances, speech)
    assert np.quantile(np.abs(fixed[:, 0] / 100 - angles_deg), 0.98) < 0.2
    assert np.quantile(np.abs(fixed[:, 1] / 2**15 - confidences), 0.9) < 0.01


def test_nothing_moves_without_speech():
    rows = run_numba(beliefs([40] * 60 + [140] * 500), [0] * 10 + [SURE] * 50 + [1000] * 500)
    assert (rows[:10] == [PH_NO_ANGLE, 0]).all()
    assert (rows[59:] == rows[59]).all() and abs(rows[59, 0] - 4000) < 10 and rows[59, 1] > 32000


def test_the_angle_lies_between_the_grid_points():
    assert abs(run_numba(beliefs([72.0] * 50), SURE)[-1, 0] - 7200) < 30


def test_a_jump_is_followed_at_once_and_a_stray_hop_is_not():
    angles = run_numba(beliefs([40] * 50 + [120] + [40] * 500 + [100] * 15), SURE)[:, 0]
    assert np.abs(angles[:551] - 4000).max() < 10
    assert abs(angles[-1] - 10000) < 10


def test_two_talkers_who_keep_interrupting_do_not_make_it_flip():
    angles = run_numba(beliefs(([40] * 45 + [130] * 25) * 30), SURE)[:, 0]
    assert np.abs(angles[3 * 70 :] - 4000).max() < 10


def test_talkers_who_take_turns_are_each_followed():
    angles = run_numba(beliefs(([40] * 200 + [130] * 200) * 10), SURE)[:, 0].reshape(-1, 2, 200)
    assert np.abs(angles[..., 50:] - [[4000], [13000]]).max() < 10
