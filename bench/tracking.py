"""How well each tracker finds, holds and follows a talker in simulated rooms."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.data import corpus_parser, disk_cache, enhancement_scenes, load_corpus
from bench.srp_phat import WINDOWS, srp_phat_deg
from bench.tables import show
from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes import tracking as scenes
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import KINDS, TALKER_DBFS, PairScene, rms
from pyhearing.scenes.tracking import ANGLES_DEG, SNRS_DB, TOLERANCE_DEG, counted_frames, errors_deg
from pyhearing.tracking import DEFAULT_TRACKER, HOPS_PER_S, TRACKERS, track
from pyhearing.tracking.plot import plotted

_ROOMS = 8
_SPACINGS_M = (0.03, 0.07, 0.2)
_FLIP_DEG = 20


@disk_cache
def tracking_rooms(seed: int, count: int, spacing_m: float = 0.13) -> list[scenes.TrackingRoom]:
    t60s_s = itertools.islice(itertools.cycle(scenes.T60S_S), count)
    return [
        scenes.TrackingRoom.random(t60_s, np.random.default_rng([seed, index]), spacing_m)
        for index, t60_s in enumerate(t60s_s)
    ]


def still_scenes(
    corpus: Corpus, rooms: Sequence[scenes.TrackingRoom], snr_db: float, seed: int
) -> list[PairScene]:
    """A talker at each of the seven angles in each room, against four machines."""
    rng = np.random.default_rng([seed, round(snr_db) + 100])
    return [room.scene(corpus, [angle], "machinery", snr_db, rng) for room in rooms for angle in ANGLES_DEG]


def tracked(audio: np.ndarray, spacing_m: float, method: str, model: Path | None = None) -> np.ndarray:
    """Rows of time, angle, speech and confidence. No angle is NaN."""
    return np.array(track(audio, PH_RATE_HZ, method, spacing_m, model), float).T


def scene_errors(scene: PairScene, method: str) -> np.ndarray:
    """Each frame's error in degrees; NaN where the frame does not count."""
    if method in WINDOWS:
        angles_deg = srp_phat_deg(scene.mixture, scene.spacing_m, WINDOWS[method])
    elif method == "float":
        from quantize.recipes.tracking.float_tracker import float_track

        angles_deg = float_track(scene.mixture, scene.spacing_m)[0]
    else:
        angles_deg = tracked(scene.mixture, scene.spacing_m, method)[1]
    return np.where(counted_frames(scene.talker), errors_deg(angles_deg, scene.angle_deg), np.nan)


def percent_right(errors: np.ndarray) -> float:
    return 100 * float(np.mean(errors[np.isfinite(errors)] <= TOLERANCE_DEG))


def _accuracy(corpus: Corpus, seed: int, with_peer: bool) -> None:
    methods = [*TRACKERS, "float", *(WINDOWS if with_peer else ())]
    by_method: dict[str, list[np.ndarray]] = {method: [] for method in methods}
    for snr_db in SNRS_DB:
        still = still_scenes(corpus, tracking_rooms(seed, _ROOMS), snr_db, seed)
        for method in methods:
            chosen = still[:: 2 * _ROOMS] if method in WINDOWS else still
            by_method[method].append(np.array([scene_errors(scene, method) for scene in chosen]))
    rows = []
    for method, by_snr in by_method.items():
        errors = np.concatenate(by_snr)
        name = f"{DEFAULT_TRACKER}, in float" if method == "float" else method
        overall = percent_right(errors), percent_right(errors[:, HOPS_PER_S:])
        rows.append([name, len(errors), *map(percent_right, by_snr), *overall, np.nanmedian(errors)])
    headers = ["Method", "Scenes", *(f"{snr} dB" for snr in SNRS_DB), "All", "After 1 s", "Median error, deg"]
    show("Frames within 15 degrees on the tracking scenes, %", headers, rows)


def _spacings(corpus: Corpus, seed: int) -> None:
    rows = []
    for spacing_m in _SPACINGS_M:
        still = still_scenes(corpus, tracking_rooms(seed, 4, spacing_m), 0, seed)
        errors = np.array([scene_errors(scene, DEFAULT_TRACKER) for scene in still])
        rows.append([round(100 * spacing_m), percent_right(errors), np.nanmedian(errors)])
    show("Other spacings, at 0 dB", ["Spacing, cm", "Within 15 degrees, %", "Median error, deg"], rows)


def _following_s(scene: PairScene) -> float:
    """From the talker's first counted frame after the jump until the estimate is right."""
    errors = errors_deg(tracked(scene.mixture, scene.spacing_m, DEFAULT_TRACKER)[1], scene.angle_deg)
    jump = len(errors) // 2
    heard = jump + np.argmax(counted_frames(scene.talker)[jump:])
    return float(np.argmax(np.append(errors[heard:] <= TOLERANCE_DEG, True)) + 1) / HOPS_PER_S


def _jumps(corpus: Corpus, seed: int) -> None:
    rng, rows = np.random.default_rng([seed, 1]), []
    paths = [(start, end) for start in ANGLES_DEG for end in ANGLES_DEG if abs(end - start) == 60]
    for snr_db in SNRS_DB:
        cases = zip(itertools.cycle(tracking_rooms(seed, _ROOMS)), paths * 4)
        times_s = np.array(
            [_following_s(room.scene(corpus, path, "machinery", snr_db, rng)) for room, path in cases]
        )
        rows.append([snr_db, len(times_s), round(1000 * np.median(times_s)), 100 * np.mean(times_s <= 1)])
    show("Following a jump of 60 degrees", ["SNR, dB", "Jumps", "Median, ms", "Within 1 s, %"], rows)


def _speech_flags(corpus: Corpus, seed: int) -> None:
    rng, rooms = np.random.default_rng([seed, 2]), tracking_rooms(seed, _ROOMS)
    noises = [
        [room.noise(corpus, kind, 20 * PH_RATE_HZ, rng) for room in rooms] for kind in scenes.NOISE_KINDS
    ]
    still, level, rows = still_scenes(corpus, rooms[:4], 0, seed), 10 ** (TALKER_DBFS / 20), []
    for method in (DEFAULT_TRACKER, "paper"):
        alone = [
            [tracked(noise * level / rms(noise), rooms[0].spacing_m, method)[2] for noise in kind]
            for kind in noises
        ]
        talking = [
            tracked(one.mixture, one.spacing_m, method)[2, counted_frames(one.talker)] for one in still
        ]
        rows.append([method, *(100 * np.concatenate(flags).mean() for flags in [*alone, talking])])
    headers = ["Method", *(f"{kind.capitalize()} alone" for kind in scenes.NOISE_KINDS), "Talker at 0 dB"]
    show("Frames called speech, %", headers, rows)


def _holding(corpus: Corpus, seed: int) -> None:
    rows = []
    for kind in KINDS:
        chosen = [scene for scene in enhancement_scenes(corpus, "phone", seed) if scene.kind == kind]
        settled = [
            tracked(one.mixture, one.spacing_m, DEFAULT_TRACKER)[1, 2 * HOPS_PER_S :] for one in chosen
        ]
        errors = np.array(
            [errors_deg(angles, one.angle_deg) for angles, one in zip(settled, chosen, strict=True)]
        )
        flips = np.sum(np.abs(np.diff(settled)) > _FLIP_DEG) / len(chosen)
        rows.append([kind, percent_right(errors), min(map(percent_right, errors)), np.median(errors), flips])
    headers = ["Against", "Within 15 degrees, %", "Worst scene, %", "Median error, deg", "Flips a scene"]
    show("Holding the talker in the enhancement scenes: every frame from 2 s on", headers, rows)


def _draw(corpus: Corpus, seed: int, path: Path) -> None:
    angles_deg = (30, 90, 150, 60)
    scene = tracking_rooms(seed, _ROOMS)[1].scene(
        corpus, angles_deg, "machinery", 0, np.random.default_rng(seed), 16
    )
    frames = track(scene.mixture, PH_RATE_HZ)
    list(plotted(frames, path, truth_deg=np.repeat(angles_deg, len(frames) // len(angles_deg))))


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument(
        "--no-peer", action="store_true", help="leave out SRP-PHAT, which takes most of the time"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw a talker who moves")
    options = parser.parse_args()
    corpus = load_corpus(options)
    _accuracy(corpus, options.seed, not options.no_peer)
    for table in (_jumps, _speech_flags, _spacings, _holding):
        table(corpus, options.seed)
    if options.plot:
        _draw(corpus, options.seed, options.plot)


if __name__ == "__main__":
    main()
