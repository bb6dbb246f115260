"""The enhancers on what was measured: talkers played through real microphone pairs, and real recordings."""

import argparse
import csv
import itertools
from collections import defaultdict
from pathlib import Path

import fast_bss_eval
import numpy as np
import soundfile
from scipy.signal import correlate
from tabulate import tabulate

from bench.data import disk_cache
from bench.systems import estoi, systems
from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import PairScene, early_part, mix, render
from pyhearing.scenes.scores import SETTLING_FRAMES, gain_db

_APART_DEG, _SCENES_PER_PAIR = 45, 2
# Channels 2 and 4 of the line, and its wanted talker.
_CHANNELS, _SPACING_M, _ANGLE_DEG = [1, 3], 0.16, 90.0


def pair_scenes(folder: Path, corpus: Corpus, rng: np.random.Generator) -> list[PairScene]:
    """Two equally loud talkers at each pair of the Polimi office."""
    pairs = defaultdict(list)
    for row in csv.DictReader((folder / "index.csv").read_text().splitlines()):
        response = soundfile.read(folder / row["file"], dtype="float32")[0]
        pairs[row["array_mics"], float(row["spacing_m"])].append(
            (90 - float(row["array_fit_azimuth_deg"]), response)
        )
    scenes = []
    for (_, spacing_m), sources in pairs.items():
        choices = [
            two for two in itertools.permutations(sources, 2) if abs(two[0][0] - two[1][0]) >= _APART_DEG
        ]
        for index in rng.permutation(len(choices))[:_SCENES_PER_PAIR]:
            (angle_deg, response), (_, other_response) = choices[index]
            speech, other = (talker.excerpt(10 * PH_RATE_HZ, rng) for talker in corpus.pick_talkers(2, rng))
            images = (
                render(speech, response),
                render(speech, early_part(response)),
                render(other, other_response),
            )
            scenes.append(PairScene(*mix(*images, 0, rng), angle_deg, spacing_m, "talker", np.nan))
    return scenes


def _in_step(mixture: np.ndarray, talker: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The talker alone is another take, a few samples off: move it to the lag of best agreement."""
    lag = np.argmax(correlate(mixture[:, 0], talker[:, 0])) - (len(talker) - 1)
    return mixture, np.roll(talker, lag, 0)


def recorded_scenes(folder: Path) -> dict[str, PairScene]:
    """The ISCLP recordings. With no response to cut short, the reference is the talker's whole image."""

    def read(name: str) -> np.ndarray:
        return soundfile.read(folder / f"{name}.flac", dtype="float32")[0][:, _CHANNELS]

    def scene(mixture: np.ndarray, talker: np.ndarray) -> PairScene:
        return PairScene(mixture, talker[:, 0], talker, _ANGLE_DEG, _SPACING_M, "recording", np.nan)

    talker, other, babble = (read(f"mird_{name}") for name in ("talker1", "talker2", "babble"))
    return {
        "mird, two talkers": scene(talker + other, talker),
        "mird, with babble": scene(talker + other + babble, talker),
        **{
            f"room_mix_snr{snr}": scene(*_in_step(read(f"room_mix_snr{snr}"), read("room_target_only")))
            for snr in ("00", "10", "25")
        },
    }


@disk_cache
def fall_db(output: np.ndarray, scene: PairScene) -> float:
    """How far the other talker falls against the wanted one: the gain in BSS Eval's SIR."""
    sources = np.stack([scene.talker[:, 0], scene.mixture[:, 0] - scene.talker[:, 0]])[
        :, SETTLING_FRAMES:
    ].astype(float)
    signals = np.stack([output, scene.mixture[:, 0]])[:, SETTLING_FRAMES:].astype(float)
    wanted, both = fast_bss_eval.numpy.square_cosine_metrics(sources, signals, use_cg_iter=10, pairwise=True)
    after, before = 10 * np.log10(wanted[0] / (both[0] - wanted[0]))
    return after - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, nargs="+", required=True, metavar="DIR")
    parser.add_argument("--pairs", type=Path, required=True, metavar="DIR", help="the Polimi responses")
    parser.add_argument("--recordings", type=Path, required=True, metavar="DIR", help="the ISCLP recordings")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scenes = pair_scenes(
        options.pairs, Corpus.load(options.speech, [], "test"), np.random.default_rng(options.seed)
    )
    recordings, pair_rows, recording_rows = recorded_scenes(options.recordings), [], []
    for name, system in systems().items():
        outputs = [(system.run(scene), scene) for scene in scenes]
        scores = [
            (fall_db(y, one), gain_db(y, one.mixture, one.reference), estoi(y, one.reference))
            for y, one in outputs
        ]
        pair_rows.append([name, *np.mean(scores, 0)])
        outputs = [(system.run(scene), scene) for scene in recordings.values()]
        cells = (
            f"{gain_db(y, one.mixture, one.reference):.1f} / {estoi(y, one.reference):.2f}"
            for y, one in outputs
        )
        recording_rows.append([name, *cells])
    heading = [f"{len(scenes)} two-talker mixtures", "Other talker falls, dB", "Gain, dB", "ESTOI"]
    print(tabulate(pair_rows, heading, "github", floatfmt=("", ".1f", ".1f", ".2f")), end="\n\n")
    print(tabulate(recording_rows, ["Gain, dB / ESTOI", *recordings], "github"))


if __name__ == "__main__":
    main()
