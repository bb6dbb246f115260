"""`python -m bench.locating`."""

from pathlib import Path

from bench import locating
from bench.data import CACHE_DIR, corpus_parser, load_corpus
from bench.locating import accuracy, experiments, masks
from bench.locating.trials import Setup, measured_rooms
from pyhearing.locating import METHODS

PARTS = {
    "accuracy": accuracy.by_scene,
    "counting": accuracy.counting,
    "faults": accuracy.faults,
    "table4": masks.table_4,
    "table5": experiments.table_5,
    "figure5": masks.figure_5,
    "figure6": experiments.figure_6,
    "figure7": experiments.figure_7,
    "figure8": experiments.figure_8,
}


def main() -> None:
    parser = corpus_parser(locating.__doc__)
    add = parser.add_argument
    add("--rooms", type=Path, nargs="+", default=[], metavar="DIR", help="AmbiX responses with an index.csv")
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    add("--methods", nargs="+", choices=METHODS, default=METHODS)
    add("--trials", type=int, default=100, help="for each cell of accuracy, counting, faults and Table 4")
    add("--figure-trials", type=int, default=8, help="for each cell of Table 5 and Figures 6 to 8")
    add("--split", choices=("test", "validation"), default="test")
    add("--pictures", type=Path, default=CACHE_DIR / "pictures", metavar="DIR")
    options = parser.parse_args()
    options.pictures.mkdir(parents=True, exist_ok=True)
    corpora = load_corpus(options, options.split), load_corpus(options, "validation")
    settings = options.methods, options.seed, options.trials, options.figure_trials, options.pictures
    setup = Setup(*corpora, measured_rooms(options.rooms), *settings)
    for part in options.parts:
        PARTS[part](setup)


if __name__ == "__main__":
    main()
