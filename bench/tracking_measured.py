"""Each tracker's error through measured impulse responses, in quiet and against a machine at 0 dB."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.data import corpus_parser, load_corpus
from bench.tables import show
from bench.tracking import percent_right, tracked
from pyhearing.constants import PH_MAX_SPACING_UM, PH_RATE_HZ
from pyhearing.model import load_model
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import MACHINE_NOISES, mix, render
from pyhearing.scenes.tracking import counted_frames, errors_deg
from pyhearing.tracking import TRACKERS
from quantize.responses import Response, load_responses

_SAMPLES = 6 * PH_RATE_HZ
_SNRS_DB = (40, 0)
_APART_DEG = 30
_FEWEST_SCENES = 60


def _scene(
    corpus: Corpus, response: Response, responses: Sequence[Response], snr_db: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The mixture, and which frames count. The machine plays through another response of the same set-up."""
    others = [
        other
        for other in responses
        if (other.room, other.spacing_m) == (response.room, response.spacing_m)
        and abs(other.angle_deg - response.angle_deg) >= _APART_DEG
    ] or responses
    talker = render(corpus.pick_talkers(1, rng)[0].excerpt(_SAMPLES, rng), response.taps)
    machine = corpus.pick_noise(MACHINE_NOISES, rng).excerpt(_SAMPLES, rng)
    mixture, _, _ = mix(
        talker, talker, render(machine, others[int(rng.integers(len(others)))].taps), snr_db, rng
    )
    return mixture, counted_frames(talker)


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--responses", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--model",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="trained on them: uses the test share only",
    )
    parser.add_argument(
        "--spacing",
        type=float,
        default=PH_MAX_SPACING_UM / 1e6,
        metavar="M",
        help="where the index gives none",
    )
    options = parser.parse_args()
    corpus, rng = load_corpus(options), np.random.default_rng(options.seed)
    everything = load_responses(options.responses)
    tested = load_responses(options.responses, "test") if options.model else everything
    tested = tested * -(-_FEWEST_SCENES // len(tested))
    trackers = [(method, None) for method in TRACKERS] + [
        (load_model(path).kind, path) for path in options.model
    ]

    rows: list[list[object]] = [[f"{method}, retrained" if model else method] for method, model in trackers]
    for snr_db in _SNRS_DB:
        scenes = [(one, *_scene(corpus, one, everything, snr_db, rng)) for one in tested]
        for row, (method, model) in zip(rows, trackers, strict=True):
            errors = np.concatenate(
                [
                    errors_deg(
                        tracked(audio, one.spacing_m or options.spacing, method, model)[1], one.angle_deg
                    )[counted]
                    for one, audio, counted in scenes
                ]
            )
            row += [np.median(errors), percent_right(errors)]
    headers = [
        f"{noise}: {score}" for noise in ("Quiet", "0 dB") for score in ("median error, deg", "within 15, %")
    ]
    show(f"{options.responses.name}, {len(tested)} scenes", ["Method", *headers], rows)


if __name__ == "__main__":
    main()
