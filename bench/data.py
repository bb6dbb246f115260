"""What the benchmarks share: corpus options, a disk cache and the enhancement scenes."""

import argparse
import itertools
import os
from pathlib import Path

import joblib
import numpy as np

from pyhearing.scenes.corpus import Corpus, Split
from pyhearing.scenes.pair import KINDS, T60S_S, PairScene, enhancement_scene

CACHE_DIR = Path(os.environ.get("PYHEARING_CACHE", Path(__file__).parents[1] / ".cache"))
disk_cache = joblib.Memory(CACHE_DIR, verbose=0).cache


def corpus_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with `--speech`, `--noise` and `--seed`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--speech", type=Path, nargs="+", required=True, metavar="DIR")
    parser.add_argument("--noise", type=Path, nargs="+", required=True, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def load_corpus(options: argparse.Namespace, split: Split = "test") -> Corpus:
    """Resolved paths, so that the cache is the same from any working folder."""
    speech, noise = ([path.resolve() for path in paths] for paths in (options.speech, options.noise))
    return Corpus.load(speech, noise, split)


@disk_cache
def enhancement_scenes(corpus: Corpus, device: str, seed: int = 0, repeats: int = 3) -> list[PairScene]:
    """`repeats` scenes for each kind of interference and each T60: 27 by default."""
    cells = itertools.product(range(repeats), KINDS, T60S_S)
    return [
        enhancement_scene(corpus, device, kind, t60_s, np.random.default_rng([seed, index]))
        for index, (_, kind, t60_s) in enumerate(cells)
    ]
