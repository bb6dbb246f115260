"""The guided method as a whole. `test_enhancer.py` has what every method must do."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhearing import Enhancer, Fitting, InputError, enhance
from pyhearing import constants as c
from pyhearing.guided import guided_model
from pyhearing.model import save_model, shipped_model
from pyhearing.scenes.alarms import ALARMS, alarm_sound, interference_loss_db
from pyhearing.scenes.pair import PairRoom, moving_scene, render
from pyhearing.scenes.scores import gain_db, si_sdr_db
from pyhearing.scenes.voices import synthetic_corpus
from pyhearing.tracking import TRACKERS
from quantize.recipes.guided.method import enhance_in_float
from tests.signals import level_db

WORDS = c.PH_GUIDED_SIZE + 2
HOPS = st.tuples(
    st.sampled_from(["noise", "corner", "steady", "twins", "one bin"]),
    st.sampled_from([8, 6, 0, -12, -22]),
    st.integers(0, c.PH_MAX_LOOK_CDEG),
    st.sampled_from([1, 7, 90, 400]),
)


def hard_spectra(kind, hops, rng):
    peak = 2**30 * 2 // 3
    noise = rng.integers(-peak, peak, (hops, 2, WORDS))
    return (
        {
            "noise": noise,
            "corner": np.sign(noise) * peak,
            "steady": np.full_like(noise, -peak),
            "twins": noise[:, [0, 0]] - np.sign(noise),
            "one bin": noise >> 28 * (np.arange(WORDS) // 2 != rng.integers(WORDS // 2)),
        }[kind]
        .reshape(hops, -1)
        .astype(np.int32)
    )


@settings(max_examples=8)
@given(st.lists(HOPS, min_size=2, max_size=4), st.sampled_from([8000, 130000, 200000]))
def test_twins_agree_on_any_spectra(native, isa, stretches, spacing_um):
    from pyhearing.backends.native_layers import NativeModel
    from pyhearing.fallback import guided, method

    ffi, model, rng = native.ffi, NativeModel(guided_model()), np.random.default_rng(spacing_um)
    state, twin = ffi.new("ph_guided *"), guided.create(spacing_um, guided_model())
    assert native.lib.ph_method_guided.init(state, spacing_um, model.pointer, isa) == 0
    outputs = np.zeros((2, WORDS), np.int32)
    for kind, exponent, look_cdeg, hops in stretches:
        steering = np.array(
            [(look_cdeg, rng.choice([0, 9000, 32767]), 1, rng.integers(32768), 0)], method.STEERING
        )
        for spectra in hard_spectra(kind, hops, rng):
            steering["recovered"] = rng.random() < 0.005
            guided.enhance(twin, spectra, exponent, steering[0], outputs[0])
            native.lib.ph_method_guided.enhance(
                state,
                native.pointer(spectra),
                exponent,
                ffi.from_buffer("ph_steering *", steering),
                native.pointer(outputs[1]),
            )
            assert np.array_equal(*outputs)


def gain_of(output, scene):
    return gain_db(output, scene.mixture[: len(output)], scene.reference[: len(output)])


def test_it_gains_as_much_as_in_float_at_any_level(still_scene):
    smooth = enhance_in_float(still_scene)
    assert gain_of(smooth, still_scene) > 6
    for scale in (0.03, 1, 3):
        output = enhance(still_scene.mixture * scale, 16000, "guided", 50)[: len(smooth)]
        assert gain_of(output, still_scene) == pytest.approx(gain_of(smooth, still_scene), abs=0.2)
        # The core solves its bins in turn and torch all at once, which shows until the filters settle.
        assert si_sdr_db(output[32000:], smooth[32000:]) > 18


@pytest.mark.parametrize("look", [50, "auto"])
def test_clean_speech_passes(still_scene, look):
    output, heard = enhance(still_scene.talker, 16000, "guided", look)[32000:], still_scene.talker[32000:, 0]
    assert si_sdr_db(output, heard) > 20
    assert level_db(output) == pytest.approx(level_db(heard), abs=1)


@pytest.fixture(scope="module")
def behind_an_aid():
    return PairRoom.random(0.2, 0.01, np.random.default_rng(0)).responses([(170, 1.5)])[0]


@pytest.mark.parametrize("limit_db", [0, 6, 15])
@pytest.mark.parametrize("sound", ["noise", "tone", "beeper", "siren"])
def test_no_sound_from_behind_loses_more_than_the_limit(behind_an_aid, sound, limit_db):
    source = alarm_sound(sound, 64000) if sound in ALARMS else np.random.default_rng(0).standard_normal(64000)
    pair = render(source / 30, behind_an_aid)
    output = enhance(pair, 16000, "guided", spacing=0.01, max_attenuation_db=limit_db)
    assert 0.6 * limit_db - 0.01 < level_db(pair[32000:, 0]) - level_db(output[32000:]) < limit_db + 0.01


@pytest.mark.parametrize("spacing_m", [0.01, 0.13])
@pytest.mark.parametrize("alarm", ALARMS)
def test_an_alarm_keeps_the_limit_while_the_talker_speaks(alarm, spacing_m):
    rng = np.random.default_rng(0)
    speech, behind = synthetic_corpus().talkers[0].excerpt(96000, rng), (alarm_sound(alarm, 96000), 170, 1.5)
    scene, _ = moving_scene(PairRoom.random(0.2, spacing_m, rng), speech, [0], [behind], -5, rng)
    assert interference_loss_db(lambda pair: enhance(pair, 16000, "guided", 0, spacing_m), scene) < 15


def test_changes_of_look_and_limit_do_not_click():
    """A click would put energy far above a low tone."""
    tone = 0.05 * np.sin(2 * np.pi * 300 * (np.arange(48000)[:, None] - [0, 3]) / 16000)
    stream, outputs = Enhancer("guided", look=60), []
    for block, look, limit_db in zip(
        np.split(tone, 6), [60, 60, 180, 0, 0, 120], [15, 15, 0, 60, 0, 15], strict=True
    ):
        stream.look, stream.max_attenuation_db = look, limit_db
        outputs.append(stream.process(block))
    assert np.abs(np.diff(np.concatenate(outputs)[8000:], 4)).max() < 0.05 / 100


@pytest.mark.parametrize("tracker", TRACKERS)
def test_delay_and_memory_keep_their_promises(native, tracker):
    stream = Enhancer("guided", tracker=tracker, backend="c", audiogram=Fitting({"left": {1000: 40}}))
    assert stream.delay == 80
    assert stream._core.state_bytes <= c.PH_ENHANCER_GUIDED_BYTES


def test_a_model_that_does_not_fit_is_refused(native, tmp_path):
    from pyhearing.backends.native_layers import NativeModel

    good = guided_model()
    falling, too_wide = good.constants.copy(), np.append(np.arange(32), 128).astype(np.int32)
    falling[5] = 0
    changes = [{"constants": falling}, {"constants": too_wide}, {"layers": good.layers[::-1]}]
    for model in [shipped_model("paper"), *(dataclasses.replace(good, **change) for change in changes)]:
        kept = NativeModel(model)
        status = native.lib.ph_method_guided.init(native.ffi.new("ph_guided *"), 10000, kept.pointer, 0)
        assert status == native.lib.PH_ERROR_MODEL
        save_model(model, tmp_path / "model.safetensors")
        with pytest.raises(InputError, match="guided model"):
            guided_model(tmp_path / "model.safetensors")
