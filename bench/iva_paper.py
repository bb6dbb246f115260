"""The separation experiment of Reddy et al.: noisy input, IVA on every frame, and gated IVA.

Thirty seconds of a still talker, or one who moves every ten, in babble, machinery and traffic at 0 dB.
PESQ is shown if the optional `pesq` package is installed.
"""

import time
from importlib.util import find_spec

import fast_bss_eval
import numpy as np
from pystoi import stoi
from tabulate import tabulate

from bench.data import corpus_parser, disk_cache, load_corpus
from pyhearing import Enhancer
from pyhearing.constants import PH_MAX_ATTENUATION_CDB, PH_RATE_HZ
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import SPACING_M, PairRoom, PairScene, moving_scene

FRAMES = 30 * PH_RATE_HZ
NOISES = ("babble", "machinery", "traffic")
SYSTEMS = {
    "IVA on every frame": ("iva-ungated", "paper"),
    "Gated IVA": ("iva", "paper"),
    "Gated IVA, default tracker": ("iva", "steered"),
}


@disk_cache
def paper_scene(corpus: Corpus, noise: str, stops: int, seed: tuple[int, ...]) -> PairScene:
    """The talker stands at the paper's seven angles, and the noise at none that the talker visits."""
    rng = np.random.default_rng(seed)
    room = PairRoom.random(rng.choice([0.2, 0.4]), SPACING_M["phone"], rng)
    noise_deg, *angles_deg = 30.0 * rng.permutation(7)
    talker, *crowd = corpus.pick_talkers(9, rng)
    if noise == "babble":
        noises = [(one.excerpt(FRAMES, rng), 45.0 * index + 10, 2.0) for index, one in enumerate(crowd)]
    else:
        noises = [(corpus.pick_noise([noise], rng).excerpt(FRAMES, rng), noise_deg, 1.5)]
    return moving_scene(room, talker.excerpt(FRAMES, rng), angles_deg[:stops], noises, 0, rng)[0]


def quality(output: np.ndarray, scene: PairScene) -> list[float]:
    """PESQ, STOI, SDR, SIR and SAR."""
    sources = np.stack([scene.reference, (scene.mixture - scene.talker)[:, 0]]).astype(float)
    twice = np.stack([output, output]).astype(float)  # The library wants an estimate for each source.
    ratios = fast_bss_eval.bss_eval_sources(sources, twice)
    opinion = np.nan
    if find_spec("pesq"):
        from pesq import pesq

        opinion = pesq(PH_RATE_HZ, scene.reference, output, "wb")
    return [opinion, stoi(scene.reference, output, PH_RATE_HZ), *(ratio[0] for ratio in ratios[:3])]


def measure(method: str, tracker: str, scene: PairScene) -> list[float]:
    """`quality`, the percentage of frames adapted, and processor milliseconds for each second of audio."""
    stream = Enhancer(method, tracker=tracker, max_attenuation_db=PH_MAX_ATTENUATION_CDB / 100)
    padded, started = np.pad(scene.mixture, ((0, stream.delay), (0, 0))), time.process_time()
    output = stream.process(padded)[stream.delay :]
    cost_ms = 1000 * (time.process_time() - started) * PH_RATE_HZ / FRAMES
    return [*quality(output, scene), 100 * stream.status.adapted_hops / stream.status.hops, cost_ms]


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="scenes for each kind of noise")
    options = parser.parse_args()
    corpus, rows = load_corpus(options), []
    for talker, stops in (("still", 1), ("moving", 3)):
        for noise in NOISES:
            seeds = [(options.seed, NOISES.index(noise), repeat) for repeat in range(options.repeats)]
            scenes = [paper_scene(corpus, noise, stops, seed) for seed in seeds]
            results = {"Noisy": [quality(scene.mixture[:, 0], scene) for scene in scenes]}
            results |= {
                name: [measure(*system, scene) for scene in scenes] for name, system in SYSTEMS.items()
            }
            rows += [[talker, noise, name, *np.mean(scores, axis=0)] for name, scores in results.items()]
    headers = ["Talker", "Noise", "System", "PESQ", "STOI", "SDR", "SIR", "SAR", "Adapted, %", "CPU, ms/s"]
    print(
        tabulate(
            rows, headers, "github", floatfmt=["", "", "", ".2f", ".2f", ".1f", ".1f", ".1f", ".0f", ".1f"]
        )
    )


if __name__ == "__main__":
    main()
