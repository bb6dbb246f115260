"""The fitted chain on the core's output: gain, timing and distortion, and HASPI if pyclarity is installed."""

import functools
from importlib.util import find_spec
from typing import Any

import numpy as np
from tabulate import tabulate

from bench.data import corpus_parser, enhancement_scenes, load_corpus
from pyhearing import Fitting, enhance
from pyhearing.amplifier import Amplifier
from pyhearing.constants import PH_RATE_HZ
from pyhearing.fitting import SPEECH_DB_SPL, measures
from pyhearing.scenes.pair import KINDS, TALKER_DBFS, PairScene

AUDIOGRAM_HZ = (250, 500, 1000, 2000, 4000, 8000)
LOSSES_DB_HL = {
    "mild": (20, 25, 30, 35, 40, 45),
    "sloping": (15, 20, 35, 55, 70, 80),
    "severe": (65, 70, 75, 80, 90, 95),
}
OUT_OF_THE_WAY = {"output_db_spl": 140, "ceiling_db_spl": 139}
SETTINGS: dict[str, dict[str, Any]] = {
    "mild": {},
    "sloping": {},
    "severe": {"max_gain_db": 70, **OUT_OF_THE_WAY},
}


def fitting_for(loss: str, **changes: Any) -> Fitting:
    thresholds = dict(zip(map(float, AUDIOGRAM_HZ), map(float, LOSSES_DB_HL[loss]), strict=True))
    return Fitting({"left": thresholds}, "fig6", **{**SETTINGS[loss], **changes})


def whole_chain(fitting: Fitting, sound: np.ndarray) -> np.ndarray:
    """The same sound at both microphones, which the enhancer passes as it is."""
    return enhance(np.stack([sound, sound], axis=1), PH_RATE_HZ, look=90, audiogram=fitting)[:, 0]


def electroacoustics(loss: str) -> list[float]:
    fitting, unlimited = fitting_for(loss), fitting_for(loss, **OUT_OF_THE_WAY)
    chain = functools.partial(whole_chain, fitting)
    errors_db = [
        measures.third_octave_gains_db(chain, fitting, level)
        - fitting.gain_db("left", measures.THIRD_OCTAVES_HZ, level)
        for level in (50, 65, 80)
    ]
    times_ms = measures.attack_and_release_ms(functools.partial(whole_chain, unlimited), unlimited)
    distortion = max(
        measures.distortion_percent(chain, fitting, hz) for hz in (250, 500, 800, 1600, 3150, 5000)
    )
    return [*np.abs(errors_db).max(axis=1), *times_ms, distortion]


def haspi(loss: str, scene: PairScene) -> list[float]:
    """Unaided, amplified, and enhanced then amplified, for a talker at 65 dB SPL."""
    from clarity.evaluator.haspi import haspi_v2
    from clarity.utils.audiogram import Audiogram

    fitting, scored = fitting_for(loss), slice(2 * PH_RATE_HZ, 6 * PH_RATE_HZ)
    scale = 10 ** ((SPEECH_DB_SPL - fitting.input_db_spl - TALKER_DBFS) / 20)
    pair, reference = scale * scene.mixture, scale * scene.reference[scored]
    enhanced = enhance(pair, PH_RATE_HZ, spacing=scene.spacing_m, audiogram=fitting)
    haspi_hz = np.array([250, 500, 1000, 2000, 4000, 6000])
    audiogram = Audiogram(np.array(LOSSES_DB_HL[loss]), np.array(AUDIOGRAM_HZ)).resample(haspi_hz)
    scores = []
    for output in (pair, Amplifier(fitting).process(pair[:, 0]), enhanced):
        np.random.seed(0)  # noqa: NPY002 (HASPI draws its noise from NumPy's global generator.)
        scores.append(
            haspi_v2(reference, PH_RATE_HZ, output[scored, 0], PH_RATE_HZ, audiogram, fitting.input_db_spl)[0]
        )
    return scores


def main() -> None:
    options = corpus_parser(__doc__).parse_args()
    headers = ["Loss", *(f"Worst error at {level} dB SPL, dB" for level in (50, 65, 80))]
    headers += [
        f"Attack (set to {Fitting.attack_ms:g} ms)",
        f"Release ({Fitting.release_ms:g} ms)",
        "THD+N, %",
    ]
    rows = [[loss, *electroacoustics(loss)] for loss in LOSSES_DB_HL]
    print(tabulate(rows, headers, "github", floatfmt=[".1f"] * 6 + [".2f"]), end="\n\n")
    if not find_spec("clarity"):
        print("For HASPI: pip install pyclarity")
        return
    scenes = enhancement_scenes(load_corpus(options), "aid", options.seed)[: 3 * len(KINDS)]
    rows = [
        [loss, *np.mean([haspi(loss, scene) for scene in scenes], axis=0)] for loss in ("mild", "sloping")
    ]
    print(
        tabulate(rows, ["HASPI", "Unaided", "Amplified", "Enhanced and amplified"], "github", floatfmt=".2f")
    )


if __name__ == "__main__":
    main()
