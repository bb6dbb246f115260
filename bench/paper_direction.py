"""The direction experiments of Reddy et al. (2018): their 13-8-7 network against the peak of the correlation.

As in the paper, a float network is trained for each noise, and each 20 ms frame of speech is classed alone.
"""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn import model_selection
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import confusion_matrix
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.data import corpus_parser, load_corpus
from bench.tables import show
from bench.tracking import tracking_rooms
from pyhearing.constants import PH_PAPER_HIDDEN
from pyhearing.files.pictures import picture
from pyhearing.reference import gcc, paper
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.tracking import ANGLES_DEG, NOISE_KINDS, SNRS_DB, counted_frames

_FOLDS = 10
_SECONDS = 3
_ONE_ROOM_SECONDS = 10
# The diagonals of the paper's figure 2, in machinery.
_PUBLISHED = {
    "Network": (85.9, 80.6, 97.7, 92.2, 89.1, 86.1, 81.6),
    "GCC": (0.0, 50.5, 47.6, 100.0, 64.5, 11.2, 53.0),
}


class Database(NamedTuple):
    """One row for each frame of speech."""

    points: np.ndarray
    truth: np.ndarray
    snr_db: np.ndarray
    room: np.ndarray


def _record(corpus: Corpus, kind: str, rooms: int, seconds: float, seed: int) -> Database:
    """Every angle at every SNR. Each room has talkers of its own."""
    rng, parts = np.random.default_rng([seed, NOISE_KINDS.index(kind)]), []
    for index, room in enumerate(tracking_rooms(seed, _FOLDS)[:rooms]):
        own = Corpus(corpus.talkers[index::_FOLDS], corpus.noises)
        for snr_db in SNRS_DB:
            for angle in ANGLES_DEG:
                scene = room.scene(own, [angle], kind, snr_db, rng, seconds)
                points = gcc.points(scene.mixture, scene.spacing_m)[counted_frames(scene.talker)]
                labels = paper.nearest_class(np.array(angle)), snr_db, index
                parts.append((points, *(np.full(len(points), label) for label in labels)))
    return Database(*map(np.concatenate, zip(*parts, strict=True)))


def _classify(
    base: Database, splitter: model_selection.BaseCrossValidator, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The class given to each frame while it was held out (-1: never), and each split's percent right."""
    features, given, scores = paper.features(base.points), np.full(len(base.truth), -1), []
    groups = base.room if "Group" in type(splitter).__name__ else None
    for train, test in splitter.split(features, groups=groups):
        network = MLPClassifier(
            PH_PAPER_HIDDEN, batch_size=512, learning_rate_init=0.02, max_iter=60, random_state=seed
        )
        # Scaling is linear, so it could be folded into the first layer. It only speeds training.
        fitted = make_pipeline(StandardScaler(), network).fit(features[train], base.truth[train])
        given[test] = fitted.predict(features[test])
        scores.append(100 * np.mean(given[test] == base.truth[test]))
    return given, np.array(scores)


def _confusion(truth: np.ndarray, given: np.ndarray) -> np.ndarray:
    return 100 * confusion_matrix(truth, given, labels=range(len(ANGLES_DEG)), normalize="true")


def _draw(matrices: dict[str, np.ndarray], path: Path) -> None:
    with picture(path, size_inches=(13, 7)) as figure:
        grid = figure.subplots(len(NOISE_KINDS), len(matrices) // len(NOISE_KINDS), sharex=True, sharey=True)
        for axes, (title, matrix) in zip(grid.flat, matrices.items(), strict=True):
            axes.imshow(matrix, cmap="Blues", vmin=0, vmax=100)
            axes.set_title(title, size=9)
            axes.set_xticks(range(len(ANGLES_DEG)), map(str, ANGLES_DEG), size=7)
            axes.set_yticks(range(len(ANGLES_DEG)), map(str, ANGLES_DEG), size=7)
            for (row, column), share in np.ndenumerate(matrix):
                axes.text(
                    column, row, f"{share:.0f}", ha="center", va="center", size=7, color="kw"[int(share > 55)]
                )
        figure.supxlabel("Estimated angle, degrees")
        figure.supylabel("True angle, degrees")


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the confusion matrices")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    corpus, seed = load_corpus(options, "all"), options.seed
    random_fifth = model_selection.ShuffleSplit(1, test_size=0.2, random_state=seed)
    random_folds = model_selection.KFold(_FOLDS, shuffle=True, random_state=seed)
    splits = {
        "random": (random_fifth, random_folds),
        "by room and talker": (
            model_selection.GroupShuffleSplit(1, test_size=0.2, random_state=seed),
            model_selection.GroupKFold(_FOLDS),
        ),
    }

    rows, diagonals, matrices = [], [], {}
    for kind in NOISE_KINDS:
        ten_rooms = _record(corpus, kind, _FOLDS, _SECONDS, seed)
        cases = [(f"Ten rooms, {name}", ten_rooms, *splitters) for name, splitters in splits.items()]
        cases.insert(
            0, ("One room, random", _record(corpus, kind, 1, _ONE_ROOM_SECONDS, seed), *splits["random"])
        )
        for name, base, fifth, folds in cases:
            network, scores = _classify(base, folds, seed)
            methods = {"Network": network, "GCC": paper.nearest_class(paper.peak_deg(base.points))}
            by_snr = [
                " / ".join(
                    f"{100 * np.mean((given == base.truth)[base.snr_db == snr]):.0f}" for snr in SNRS_DB
                )
                for given in methods.values()
            ]
            folded, peak = (
                f"{scores.mean():.1f} ± {scores.std():.1f}",
                100 * np.mean(methods["GCC"] == base.truth),
            )
            rows.append([kind, name, _classify(base, fifth, seed)[1][0], folded, by_snr[0], peak, by_snr[1]])
            for method, given in methods.items():
                if kind == "machinery":
                    diagonals.append([method, name, *_confusion(base.truth, given).diagonal()])
                if folds is splits["by room and talker"][1]:
                    for snr in SNRS_DB:
                        at = base.snr_db == snr
                        matrices[f"{method}, {kind}, {snr} dB"] = _confusion(base.truth[at], given[at])

    snrs = " / ".join(map(str, SNRS_DB))
    headers = [
        "Noise",
        "Rooms and split",
        "Network, 80/20",
        "10-fold",
        f"at {snrs} dB",
        "GCC",
        f"at {snrs} dB",
    ]
    published = ["machinery", "Published", None, "86.2 ± 0.9", None, 44.1, None]
    show("Frames classed right, %", headers, [published, *rows])
    diagonals += [[method, "Published", *shares] for method, shares in _PUBLISHED.items()]
    headers = ["Method", "Rooms and split", *map(str, ANGLES_DEG)]
    diagonals.sort(key=lambda row: row[0] == "GCC")
    show("Each angle classed right in machinery, %", headers, diagonals)
    if options.plot:
        _draw(matrices, options.plot)


if __name__ == "__main__":
    main()
