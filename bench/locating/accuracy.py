"""Talkers in random directions, counting, and faults of the sensor."""

from collections.abc import Callable

import numpy as np

from bench.locating.trials import Setup, scene_errors
from bench.tables import show
from pyhearing import sphere
from pyhearing.locating import DEFAULT_METHOD, locate
from pyhearing.scenes import vector_sensor as scenes
from pyhearing.scenes.direction_scores import MISS_DEG, paper_rmse_deg
from pyhearing.scenes.vector_sensor import RATE_HZ, SensorScene

_CELLS = [
    (2, 0.35, 5, "white"),
    (2, 0.55, 5, "white"),
    (2, 0.35, -5, "white"),
    (7, 0.35, 15, "white"),
    (2, 0.35, 5, "babble"),
]


def by_scene(setup: Setup) -> None:
    def azimuths(rng: np.random.Generator) -> list[float]:
        return sphere.to_angles(scenes.random_directions(2, rng, elevations_deg=(0, 0)))[0].tolist()

    def summary(errors: np.ndarray) -> str:
        angles = errors[:, 0]
        return f"{angles.mean():.1f} / {paper_rmse_deg(errors):.1f} / {np.mean(angles > MISS_DEG):.0%}"

    cells = {
        f"{talkers} talkers, {t60_s} s, {snr_db} dB {noise}": setup.simulated(
            talkers, t60_s, snr_db, setup.trials, noise
        )
        for talkers, t60_s, snr_db, noise in _CELLS
    }
    if setup.rooms:
        cells["2 talkers, measured rooms, 15 dB white"] = setup.measured("random", azimuths, setup.trials)
    rows = [[name, *map(summary, setup.errors(trials).values())] for name, trials in cells.items()]
    show("Mean error in degrees / equation 24's RMSE / misses", ["Scene", *setup.methods], rows)


def counting(setup: Setup) -> None:
    def counted(audio: np.ndarray) -> int:
        return len(locate(audio, RATE_HZ, "avs"))

    def noise_alone(kind: str) -> list[np.ndarray]:
        room = scenes.SensorRoom(0.35)
        return [
            0.01 * scenes.background(kind, setup.corpus, room, rng)
            for rng in setup.generators(kind, setup.trials)
        ]

    rows = []
    for t60_s, snr_db in [(0.35, 15), (0.55, 5)]:
        right = [
            np.mean(
                [
                    counted(scene.mixture) == count
                    for scene in setup.simulated(count, t60_s, snr_db, setup.trials)
                ]
            )
            for count in range(1, 6)
        ]
        rows.append(
            [f"{t60_s} s, {snr_db} dB", *(f"{share:.0%}" for share in right), f"{np.mean(right):.1%}"]
        )
    show("Counted right by the default method", ["Talkers", 1, 2, 3, 4, 5, "All"], rows)
    kinds = ("white", "machinery", "traffic", "wind", "music")
    silent = [f"{np.mean([not counted(noise) for noise in noise_alone(kind)]):.0%}" for kind in kinds]
    show("No talker found in noise alone", kinds, [silent])


def _at_level(dbfs: float) -> Callable[[SensorScene, np.random.Generator], np.ndarray]:
    def convert(scene: SensorScene, rng: np.random.Generator) -> np.ndarray:
        scaled = scene.mixture * (10 ** (dbfs / 20) / scene.mixture[:, 3].std() * 32768)
        return np.rint(scaled).clip(-32768, 32767).astype(np.int16)

    return convert


def faults(setup: Setup) -> None:
    def one_off(rng: np.random.Generator) -> np.ndarray:
        return 10 ** (np.eye(4)[rng.integers(3)] * rng.choice([-1, 1]) / 20)

    def all_off(rng: np.random.Generator) -> np.ndarray:
        return 10 ** (np.append(rng.choice([-1, 1], 3), 0) / 20)

    changes: dict[str, Callable[[SensorScene, np.random.Generator], np.ndarray]] = {
        "None": lambda scene, rng: scene.mixture,
        "One dipole 1 dB off": lambda scene, rng: scene.mixture * one_off(rng),
        "Each dipole 1 dB up or down": lambda scene, rng: scene.mixture * all_off(rng),
        "One dipole 1 dB off, before the noise": lambda scene, rng: scene.speech * one_off(rng) + scene.noise,
        "Each 1 dB up or down, before the noise": lambda scene, rng: (
            scene.speech * all_off(rng) + scene.noise
        ),
        "16 bits at -60 dBFS": _at_level(-60),
        "16 bits at -6 dBFS RMS, so clipped": _at_level(-6),
    }
    errors = [
        [
            scene_errors(change(scene, rng), scene.directions, DEFAULT_METHOD)[:, 0].mean()
            for change in changes.values()
        ]
        for scene, rng in zip(
            setup.simulated(2, 0.35, 5, setup.trials), setup.generators("faults", setup.trials), strict=True
        )
    ]
    rows = zip(changes, np.mean(errors, 0), strict=True)
    show(
        "The default method with a faulty sensor: 2 talkers, 0.35 s, 5 dB",
        ["Fault", "Error, degrees"],
        rows,
        2,
    )
