"""`python -m quantize`, on a small recipe that tells speech from noise."""

import numpy as np
import pytest
import soundfile
import torch
from safetensors.numpy import load_file
from torch import nn

from pyhearing.errors import InputError
from pyhearing.model import load_model
from quantize import recipe, training, weights
from quantize.__main__ import main
from quantize.layers import Dense, Fixed
from quantize.responses import load_responses


class Toy(recipe.Recipe):
    name = kind = summary = "toy"
    steps, tune_steps, learning_rate, evaluation_batches = 60, 6, 0.03, 2
    interrupt_after = np.inf

    def network(self):
        hidden = Dense(Fixed(9, bits=4), 8, relu=True)
        return nn.Sequential(hidden, Dense(hidden, 2, bits=8, wide=True))

    def batches(self, data, split):
        corpus = data.corpus(split)

        def draw(rng):
            sounds = [corpus.pick_talkers(1, rng)[0], corpus.pick_noise((), rng)]
            frames = np.concatenate([sound.excerpt(256, rng).reshape(-1, 16) for sound in sounds])
            return torch.tensor(np.log(np.abs(np.fft.rfft(frames)) + 0.1)).float(), torch.arange(32) // 16

        return draw

    def loss(self, network, batch):
        self.interrupt_after -= 1
        if self.interrupt_after < 0:
            raise KeyboardInterrupt
        return nn.functional.cross_entropy(network(batch[0]), batch[1])

    def score(self, network, batch):
        return {"accuracy": (network(batch[0]).argmax(1) == batch[1]).float().mean().item()}

    def constants(self, network):
        return [7, -(2**31)]

    def listen(self, model_file, data, folder):
        (folder / "kind.txt").write_text(load_model(model_file).kind)


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """The only recipe, in a working folder with ten humming talkers and four hisses."""
    toy, rng = Toy(), np.random.default_rng(0)
    for module in (recipe, weights):
        monkeypatch.setattr(module, "find_recipes", lambda: {"toy": toy})
    monkeypatch.chdir(tmp_path)
    sounds = {
        "speech": np.sin(np.arange(2000) * rng.uniform(0.1, 0.5, (10, 1))),
        "noise": rng.random((4, 2000)) - 0.5,
    }
    for folder, rows in sounds.items():
        (tmp_path / folder).mkdir()
        for index, sound in enumerate(rows):
            soundfile.write(tmp_path / folder / f"{index}.wav", sound / 2, 16000)
    return toy


def train(*options):
    return main(["train", "toy", "--speech", "speech", "--noise", "noise", "--device", "cpu", *options])


def test_from_folders_to_model_table_and_report(toy, tmp_path, capsys):
    assert train("--credit", "hums") == 0
    out, folder = capsys.readouterr().out, tmp_path / "runs" / "toy"
    model = load_model(folder / "toy.safetensors", "toy")
    assert model.constants.tolist() == [7, -(2**31)]
    assert model.notes == {
        "command": "python -m quantize train toy --speech speech --noise noise "
        "--seed 0 --steps 60 --tune-steps 6",
        "credit": "hums",
    }
    assert "ph_model_toy" in (folder / "toy.c").read_text()
    assert (folder / "listen" / "kind.txt").read_text() == "toy"
    assert "| 0 | 9 x 8 | 72 | 224 |" in out
    accuracies = next(line for line in out.splitlines() if "accuracy" in line).split("|")[2:-1]
    assert len(accuracies) >= 2 and min(map(float, accuracies)) > 0.9
    assert main(["show", str(folder / "toy.safetensors")]) == 0
    assert "credit: hums" in capsys.readouterr().out


@pytest.mark.parametrize("interrupt_after", [25, 65])
def test_a_resumed_run_gives_the_same_bytes(toy, tmp_path, monkeypatch, interrupt_after):
    assert train("--out", "whole") == train("--out", "other", "--seed", "1") == 0
    monkeypatch.setattr(training, "CHECKPOINT_EVERY_S", 0)
    toy.interrupt_after = interrupt_after
    assert train("--out", "broken") == 130
    toy.interrupt_after = 85 - interrupt_after  # Too few to start again.
    assert train("--out", "broken") == 0
    whole, broken, other = (tmp_path / name / "toy.safetensors" for name in ("whole", "broken", "other"))
    assert whole.read_bytes() == broken.read_bytes()
    assert (load_model(whole).layers[0].weights != load_model(other).layers[0].weights).any()


def test_training_goes_on_from_float_weights(toy, tmp_path):
    assert train("--out", "first", "--tune-steps", "0") == 0
    assert train("--init", "first/float.safetensors", "--steps", "0", "--tune-steps", "0") == 0
    first, second = (load_model(tmp_path / name / "toy.safetensors") for name in ("first", "runs/toy"))
    np.testing.assert_array_equal(first.layers[1].weights, second.layers[1].weights)
    assert second.notes["command"].startswith(first.notes["command"] + "; ")


@pytest.mark.parametrize("uphill", [False, True])
def test_a_gentle_step_is_compared_with_the_weights_that_it_started_from(toy, capsys, uphill):
    assert train("--out", "first", "--steps", "5", "--tune-steps", "0") == 0
    first_loss = capsys.readouterr().out.partition("| loss | ")[2].split()[0]
    toy.optimiser = lambda network: torch.optim.Adam(network.parameters(), 0.03, maximize=uphill)
    options = ["--init", "first/float.safetensors", "--rate-factor", "0.1", "--steps", "1"]
    assert train(*options, "--tune-steps", "0") == 0
    report = capsys.readouterr().out
    assert "| Start | Float |" in report and f"| loss | {first_loss} |" in report
    assert ("--init did better" in report) == uphill
    before, after = (load_file(f"{name}/float.safetensors")["0.weight"] for name in ("first", "runs/toy"))
    assert np.abs(after - before).max() == pytest.approx(0.003, rel=0.01)  # Adam's first step is its rate.


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--seed", "1"], "made with another --seed"),
        (["--rate-factor", "0.5"], "made with another --rate-factor"),
        (["--rate-factor", "0"], "--rate-factor must be"),
        (["--steps", "-1"], "negative"),
        (["--steps", "0"], "needs --init"),
        (["--spacing", "13"], "spacing must be"),
        (["--device", "abacus"], "cannot use the device"),
        (["--speech", "nowhere"], "no audio files in nowhere"),
        (["--responses", "noise"], "cannot read noise/index.csv"),
        (["--init", "runs/toy/toy.safetensors"], "a quantised model"),
        (["--init", "runs/toy/float.safetensors"], "would overwrite"),
        (["--out", "cut"], "training.checkpoint is damaged"),
    ],
)
def test_bad_options_get_one_line(toy, tmp_path, capsys, options, cause):
    assert train("--steps", "2") == 0
    weights.write(
        tmp_path / "cut/training.checkpoint", (tmp_path / "runs/toy/training.checkpoint").read_bytes()[:999]
    )
    capsys.readouterr()
    assert train("--steps", "2", *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_changed_or_stray_generated_file_is_noticed(toy, tmp_path):
    assert train("--steps", "2") == 0
    weights.ship(toy, tmp_path / "runs/toy/float.safetensors", tmp_path)
    assert weights.stale_files(tmp_path) == []
    table, model = tmp_path / "core_c/tables/toy.c", tmp_path / "pyhearing/models/toy.safetensors"
    table.write_text(table.read_text().replace("{7,", "{8,"))
    stray = model.rename(model.with_stem("stray"))
    assert weights.stale_files(tmp_path) == [table, stray, model]


def test_shipped_models_and_tables_are_what_the_float_weights_produce():
    assert weights.stale_files() == [], "run `python -m quantize tables`"


def write_responses(folder, heading, angles, rate=16000):
    taps = np.zeros((300, 2))
    taps[90, 0] = taps[120, 1] = 0.5
    for index in range(len(angles)):
        soundfile.write(folder / f"{index}.wav", taps, rate)
    rows = (f"{index}.wav,{angle},{index},0.02" for index, angle in enumerate(angles))
    (folder / "index.csv").write_text("\n".join([f"file,{heading},room,spacing_m", *rows]))


@pytest.mark.parametrize(
    ("heading", "given", "pair_angles"),
    [
        ("angle_deg", [0, 180, -30, 270], [0, 180, 30, 90]),
        ("azimuth_deg", [90, 0, -60, 135], [0, 90, 150, 45]),
    ],
)
def test_responses_get_pair_angles_and_the_core_rate(tmp_path, heading, given, pair_angles):
    write_responses(tmp_path, heading, given, rate=48000)
    responses = sorted(load_responses(tmp_path, "train"), key=lambda response: response.room)
    assert [response.angle_deg for response in responses] == pair_angles
    assert responses[0].taps.argmax(0).tolist() == [30, 40]
    assert responses[0].spacing_m == 0.02


def test_responses_for_the_test_are_not_trained_on(tmp_path):
    write_responses(tmp_path, "angle_deg", range(30))
    trained, tested = (
        [one.angle_deg for one in load_responses(tmp_path, split)] for split in ("train", "test")
    )
    assert len(tested) == 6 and sorted(trained + tested) == list(range(30))


@pytest.mark.parametrize(
    ("angle", "cause"), [("", "no angle"), ("left", "not a number"), ("nan", "not a number")]
)
def test_a_response_needs_an_angle(tmp_path, angle, cause):
    write_responses(tmp_path, "angle_deg", [angle])
    with pytest.raises(InputError, match=cause):
        load_responses(tmp_path)


def test_at_small_angles_a_real_first_channel_leads(shared_data):
    for response in load_responses(shared_data / "rir" / "surrey_binaural"):
        onsets = (np.abs(response.taps) > np.abs(response.taps).max(0) / 2).argmax(0)
        if abs(response.angle_deg - 90) >= 20:
            assert (onsets[0] < onsets[1]) == (response.angle_deg < 90)
