"""Training the guided method: its hand-written gradients, its rooms and its scenes."""

import numpy as np
import pytest
import soundfile
import torch

import pyhearing
from pyhearing.errors import InputError
from pyhearing.scenes.pair import PairRoom
from pyhearing.scenes.voices import synthetic_corpus
from quantize.recipe import Data
from quantize.recipes.guided import GuidedRecipe
from quantize.recipes.guided.loss import alarm_shortfall
from quantize.recipes.guided.post import post_filter
from quantize.recipes.guided.recurrence import gru_states
from quantize.recipes.guided.rooms import TrainingRoom
from quantize.recipes.guided.scenes import Scenes
from quantize.recipes.guided.wiener import PAST_HOPS, Wiener
from quantize.responses import Response
from tests.signals import level_db


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def assert_gradients_match_differences(function, inputs):
    inputs = [one.requires_grad_() for one in inputs]
    weights = torch.randn_like(function(*inputs))

    def measure(*arguments):
        return (function(*arguments) * weights).real.double().sum()

    for index, gradient in enumerate(torch.autograd.grad(measure(*inputs), inputs)):
        step = 0.003 * gradient / gradient.abs().max()
        above, below = (
            measure(*inputs[:index], inputs[index] + s, *inputs[index + 1 :]) for s in (step, -step)
        )
        assert (above - below).item() / 2 == pytest.approx(
            (gradient.conj() * step).real.sum().item(), rel=0.02
        )


def test_the_fast_gru_is_torchs():
    layer, x, state = (
        torch.nn.GRU(5, 8),
        torch.randn(7, 3, 5, requires_grad=True),
        torch.randn(3, 8, requires_grad=True),
    )
    weights, results = torch.randn(7, 3, 8), []
    for outputs in (layer(x, state[None])[0], gru_states(layer, x, state)[1:]):
        results.append(
            [outputs, *torch.autograd.grad((outputs * weights).sum(), [x, state, *layer.parameters()])]
        )
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)


def test_the_filters_gradients():
    pairs = torch.randn(3, 1, 2, PAST_HOPS + 80, 128, dtype=torch.cfloat)

    def third_block(targets, trust, keep):
        wiener = Wiener(1)
        for pair in pairs[:2]:
            wiener.adapt(pair, targets, trust, keep)
        return wiener.filter(pairs[2])

    inputs = torch.randn(1, 16, 128, dtype=torch.cfloat), torch.rand(1, 16, 32) + 0.2, torch.rand(1, 32)
    assert_gradients_match_differences(third_block, inputs)


def test_the_post_filters_gradients():
    y, x, b = torch.randn(3, 1, 10, 128, dtype=torch.cfloat)
    gains, logit = torch.randn(3, 1, 2, 32, dtype=torch.cfloat), torch.randn(1, 2, 32)
    # The levels that the slopes multiply are features, with no gradient; so the slopes are zero here.
    assert_gradients_match_differences(
        lambda y, logit, gains, slopes: post_filter((y, x, b), logit, gains, slopes, 0.18),
        [y.clone(), logit, gains, torch.zeros(3, 1, 2, 32)],
    )


def test_training_rooms_sound_like_pyroomacoustics():
    room = PairRoom.random(0.3, 0.13, np.random.default_rng(0))
    absorption = 0.161 / (2 * np.sum(1 / room.size_m) * room.t60_s)
    ours = TrainingRoom(room, np.full(3, np.sqrt(1 - absorption)), np.zeros((2, 2))).response(40, 1.2)
    ours, theirs = (
        np.fft.rfft(one, 8192, axis=0)[150:3000].ravel() for one in (ours, room.responses([(40, 1.2)])[0])
    )
    assert abs(np.vdot(ours, theirs)) > 0.98 * np.linalg.norm(ours) * np.linalg.norm(theirs)


def delayed_by(samples, angle_deg):
    taps = np.zeros((32, 2), np.float32)
    taps[10, 0] = taps[10 + samples, 1] = 1
    return Response(taps, angle_deg, "bench", 0.1)


def test_measured_responses_replace_the_rooms_and_training_lowers_the_loss():
    scenes = Scenes(synthetic_corpus(), 32, [delayed_by(4, 31), delayed_by(-4, 149)])
    mixture, target, alarm, looks_deg, spacing_m = scenes.of_kind("alarm", np.random.default_rng(1))
    assert spacing_m == 0.1
    lag = max((4, -4), key=lambda lag: np.roll(target, lag) @ mixture[1])
    assert np.median(looks_deg) == pytest.approx(31 if lag > 0 else 149, abs=15)
    assert level_db(target) == pytest.approx(0, abs=3)

    recipe = GuidedRecipe()
    network, losses = recipe.network(), []
    optimiser = recipe.optimiser(network)
    batch = tuple(
        torch.tensor(one).float()[None]
        for one in (mixture[:, :16000], target[:16000], alarm[:16000], looks_deg[:5], spacing_m)
    )
    for _ in range(8):
        optimiser.zero_grad()
        losses.append(recipe.loss(network, batch))
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0] - 1


def test_an_alarm_counts_as_missing_only_beyond_the_limit():
    talker, alarm = torch.randn(2, 1, 1000)
    missing = [alarm_shortfall(talker + share * alarm, talker, alarm).item() for share in (0, 0.1, 0.25)]
    assert missing == pytest.approx([1, 1 - 0.1 * 10 ** (13.5 / 20), 0], abs=1e-4)
    assert alarm_shortfall(talker / 2, talker, 0 * alarm) == 0


def test_the_scenes_to_hear_are_on_the_users_device(tmp_path, monkeypatch):
    spacings, enhance = [], pyhearing.enhance
    monkeypatch.setattr(Data, "corpus", lambda *_: synthetic_corpus())
    monkeypatch.setattr(Data, "responses", lambda *_: [delayed_by(2, 31), delayed_by(-2, 149)])
    monkeypatch.setattr(
        pyhearing, "enhance", lambda *given, **named: spacings.append(given[4]) or enhance(*given, **named)
    )
    GuidedRecipe().listen(None, Data([], [], spacing_m=0.05), tmp_path)
    assert spacings == [0.05] * 3
    before, after = (soundfile.read(tmp_path / f"talker_{when}.wav")[0] for when in ("before", "after"))
    assert -15 < level_db(after) - level_db(before) < -1


def test_measured_responses_need_a_spacing():
    with pytest.raises(InputError, match="--spacing"):
        Scenes(synthetic_corpus(), 32, [Response(np.ones((8, 2), np.float32), 90, "")])
