"""The paper's Figures 6 to 8 and Table 5, in its RMSE (equation 24)."""

import time
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bench.locating.trials import Setup
from bench.tables import show
from pyhearing import sphere
from pyhearing.files.pictures import picture
from pyhearing.locating import locate
from pyhearing.scenes.direction_scores import paper_rmse_deg
from pyhearing.scenes.vector_sensor import RATE_HZ, SensorScene

# The kinds of noise that stand in for NOISEX's white, machinegun, babble, f16 and destroyerops.
NOISES = ("white", "domestic", "babble", "machinery", "traffic")
PUBLISHED_TABLE_5 = {
    "isdr": (8.29, 6.64, 5.93, 5.90, 486),
    "lrss": (5.44, 5.64, 5.53, 5.47, 9206),
    "dnn": (5.37, 4.76, 5.00, 4.77, 1481),
    "dnn-svm": (5.12, 4.48, 4.73, 4.41, 3039),
}


def _rmses(setup: Setup, trials: Iterable[SensorScene]) -> list[float]:
    return [paper_rmse_deg(errors) for errors in setup.errors(trials).values()]


def _report(
    setup: Setup,
    title: str,
    name: str,
    label: str,
    steps: Sequence[int],
    panels: Mapping[str, list[list[float]]],
) -> None:
    """Each panel has a row of the methods' RMSEs for each step."""
    with picture(setup.pictures / f"locating-{name}.png", size_inches=(9, 3)) as figure:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (heading, rmses) in zip(row, panels.items(), strict=True):
            lines = axes.semilogy(steps, rmses, ".-")
            ticks = (0.3, 1, 3, 10, 30)
            axes.set(title=heading, xlabel=label)
            axes.set_yticks(ticks, map(str, ticks))
            axes.minorticks_off()
            axes.grid(alpha=0.3)
        row[0].set_ylabel("RMSE, degrees")
        figure.legend(lines, setup.methods, loc="outside upper center", ncols=5, frameon=False)
    rows = [[heading, *np.mean(rmses, 0)] for heading, rmses in panels.items()]
    show(f"{title}: RMSE in degrees, averaged over each panel", ["Panel", *setup.methods], rows)


def figure_6(setup: Setup) -> None:
    azimuths = range(-90, 91, 10)
    cells = (setup.simulated(sphere.to_vectors([one], 30), 0.35, 5, setup.figure_trials) for one in azimuths)
    panels = {"One talker at 30 degrees up, 0.35 s, 5 dB": [_rmses(setup, cell) for cell in cells]}
    _report(setup, "Figure 6", "azimuth", "Azimuth, degrees", azimuths, panels)


def figure_7(setup: Setup) -> None:
    directions, snrs_db = sphere.to_vectors([-45, 120], [30, 10]), range(-5, 21, 5)
    panels = {
        f"T60 {t60_s} s": [
            _rmses(setup, setup.simulated(directions, t60_s, snr, setup.figure_trials)) for snr in snrs_db
        ]
        for t60_s in (0.15, 0.35, 0.55)
    }
    _report(setup, "Figure 7", "rooms", "SNR, dB", snrs_db, panels)


def figure_8(setup: Setup) -> None:
    snrs_db = range(0, 16, 5)
    panels = {
        noise: [_rmses(setup, setup.simulated(1, 0.35, snr, setup.figure_trials, noise)) for snr in snrs_db]
        for noise in NOISES
    }
    _report(setup, "Figure 8", "noises", "SNR, dB", snrs_db, panels)


def _milliseconds(scene: SensorScene, method: str) -> float:
    audio, times = scene.mixture, []
    for _ in range(5):
        start = time.process_time()
        locate(audio, RATE_HZ, "avs", 2, method)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def table_5(setup: Setup) -> None:
    if not setup.rooms:
        return
    azimuths, count = (45, 90, 135, 180), max(setup.figure_trials // len(setup.rooms), 1) * len(setup.rooms)
    cells = [list(setup.measured(one, lambda rng, one=one: (0, one), count)) for one in azimuths]  # type: ignore[misc]
    rmses, rows = np.transpose([_rmses(setup, cell) for cell in cells]), []
    for method, row in zip(setup.methods, rmses, strict=True):
        published = [f" ({value})" for value in PUBLISHED_TABLE_5.get(method, ())] or [""] * 5
        ours = [*row, _milliseconds(cells[0][0], method)]
        rows.append([method, *(f"{one:.1f}{theirs}" for one, theirs in zip(ours, published, strict=True))])
    show("Table 5: RMSE in measured rooms (published)", ["Second talker at", *azimuths, "Time, ms"], rows)
