"""`iva` on the phone scenes: its gain, fixed point against float, the talker's level and the gate."""

from collections.abc import Callable

import numpy as np
from tabulate import tabulate

from bench import separators
from bench.data import corpus_parser, enhancement_scenes, load_corpus
from pyhearing import Enhancer, enhance
from pyhearing.constants import PH_RATE_HZ
from pyhearing.demo import watch
from pyhearing.reference.iva import separate
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import KINDS, PairScene, enhancement_scene
from pyhearing.scenes.scores import SETTLING_FRAMES, gain_db


def float_reference(scene: PairScene) -> np.ndarray:
    """Adapting on the frames that the core's gate chose."""
    adapted = watch(scene, Enhancer("iva", scene.angle_deg)).adapted
    return separate(scene.mixture, scene.angle_deg, scene.spacing_m, adapted)


SYSTEMS: dict[str, Callable[[PairScene], np.ndarray]] = {
    "iva, given the angle": lambda scene: enhance(scene.mixture, PH_RATE_HZ, "iva", scene.angle_deg),
    "its float reference": float_reference,
    "iva, look auto": lambda scene: enhance(scene.mixture, PH_RATE_HZ, "iva"),
    "iva, look auto, paper tracker": lambda scene: enhance(scene.mixture, PH_RATE_HZ, "iva", tracker="paper"),
    "offline AuxIVA, Laplace": lambda scene: separators.separate(
        "AuxIVA, Laplace", scene.mixture, scene.reference
    ),
}


def talker_level_db(output: np.ndarray, scene: PairScene) -> float:
    """The part of `output` that is the reference, against the same part of the first microphone."""
    output, heard, reference = (x[SETTLING_FRAMES:] for x in (output, scene.mixture[:, 0], scene.reference))
    return float(20 * np.log10(abs(output @ reference / (heard @ reference))))


def adapted_share(corpus: Corpus, kind: str, rng: np.random.Generator) -> float:
    stream = Enhancer("iva")
    stream.process(enhancement_scene(corpus, "phone", kind, 0.4, rng, seconds=60).mixture)
    return stream.status.adapted_hops / stream.status.hops


def main() -> None:
    options = corpus_parser(__doc__).parse_args()
    corpus = load_corpus(options)
    scenes = enhancement_scenes(corpus, "phone", options.seed)
    kinds = np.array([scene.kind for scene in scenes])
    rows = []
    for name, system in SYSTEMS.items():
        outputs = [(system(scene), scene) for scene in scenes]
        gains = np.array([gain_db(output, scene.mixture, scene.reference) for output, scene in outputs])
        level = np.median([talker_level_db(*pair) for pair in outputs])
        rows.append([name, *(gains[kinds == kind].mean() for kind in KINDS), gains.mean(), level])
    print(
        tabulate(rows, ["Gain, dB", *KINDS, "Mean", "Talker's level, dB"], "github", floatfmt=".2f"),
        end="\n\n",
    )

    rng = np.random.default_rng(options.seed)
    shares = [[kind, *(adapted_share(corpus, kind, rng) for _ in range(3))] for kind in KINDS]
    print(
        tabulate(shares, ["Frames adapted in a still minute, look auto", 1, 2, 3], "github", floatfmt=".1%")
    )


if __name__ == "__main__":
    main()
