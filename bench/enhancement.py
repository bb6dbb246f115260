"""Both methods and their peers on the phone and aid scenes, and how `guided` stands up to real use."""

import numpy as np
from tabulate import tabulate

from bench import robustness
from bench.data import corpus_parser, enhancement_scenes, load_corpus
from bench.systems import System, estoi, systems
from pyhearing.scenes.pair import KINDS, SPACING_M, PairScene
from pyhearing.scenes.scores import gain_db
from quantize.recipes.guided.method import enhance_in_float


def score_table(device: str, scenes: list[PairScene]) -> str:
    kinds, rows = np.array([scene.kind for scene in scenes]), []
    for name, system in {**systems(), "guided, in float": System("", enhance_in_float)}.items():
        outputs = [(system.run(scene), scene) for scene in scenes]
        gains = np.array(
            [gain_db(y, scene.mixture[: len(y)], scene.reference[: len(y)]) for y, scene in outputs]
        )
        clarity = np.mean([estoi(y, scene.reference) for y, scene in outputs])
        rows.append(
            [name, system.delay, *(gains[kinds == kind].mean() for kind in KINDS), gains.mean(), clarity]
        )
    heading = [device.capitalize(), "Delay", *KINDS, "Mean gain, dB", "ESTOI"]
    return tabulate(rows, heading, "github", floatfmt=("", "", *[".1f"] * len(KINDS), ".2f", ".3f"))


def main() -> None:
    options = corpus_parser(__doc__).parse_args()
    corpus = load_corpus(options)
    scenes = {device: enhancement_scenes(corpus, device, options.seed) for device in SPACING_M}
    for device in scenes:
        print(score_table(device, scenes[device]), end="\n\n", flush=True)
    columns = [robustness.measure(corpus, device, scenes[device], options.seed) for device in scenes]
    rows = [[name, *(column.get(name) for column in columns)] for name in columns[0]]
    print(tabulate(rows, ["guided, dB", *map(str.capitalize, scenes)], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
