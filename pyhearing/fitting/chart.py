"""A fitting for people to read: a table and a picture."""

from pathlib import Path

import numpy as np

from pyhearing.files.pictures import picture
from pyhearing.fitting import REPORTED_HZ, Fitting
from pyhearing.fitting.audiogram import EARS

_LEVEL_STYLES = {40: ":", 50: "--", 65: "-", 80: "-."}
_EAR_STYLES = {"left": ("tab:blue", "x"), "right": ("tab:red", "o")}  # As audiologists draw them.


def gain_table(fitting: Fitting) -> str:
    lines = [
        f"{fitting.rule.upper()} gain in dB",
        "ear    speech Hz:" + "".join(f"{hz:6} " for hz in REPORTED_HZ),
    ]
    for ear in EARS:
        if not fitting.thresholds.get(ear):
            lines.append(f"{ear:6} no audiogram, so no gain")
            continue
        for level in _LEVEL_STYLES:
            gains, wanted = (fitting.gain_db(ear, REPORTED_HZ, level, capped) for capped in (True, False))
            cells = (
                f"{gain:6.1f}{'*' if gain < full else ' '}" for gain, full in zip(gains, wanted, strict=True)
            )
            lines.append(f"{ear:6} {level} dB SPL " + "".join(cells))
    if any("*" in line for line in lines):
        lines.append(f"* held at the cap of {fitting.max_gain_db:g} dB (--max-gain-db)")
    return "\n".join(line.rstrip() for line in lines)


def plot_gains(fitting: Fitting, path: str | Path, *inputs: str | Path) -> None:
    frequencies_hz = np.geomspace(REPORTED_HZ[0], REPORTED_HZ[-1], 121)
    with picture(path, *inputs, size_inches=(12, 3.8)) as figure:
        audiogram, *ears = panels = figure.subplots(1, 3, sharex=True)
        audiogram.set(title="Audiogram", ylabel="dB HL", ylim=(125, -15))
        ears[1].sharey(ears[0])
        for ear, axes in zip(EARS, ears, strict=True):
            colour, marker = _EAR_STYLES[ear]
            points = sorted(fitting.thresholds.get(ear, {}).items())
            audiogram.plot(*np.reshape(points, (-1, 2)).T, color=colour, marker=marker, label=ear)
            for level, style in _LEVEL_STYLES.items():
                gains, wanted = (
                    fitting.gain_db(ear, frequencies_hz, level, capped) for capped in (True, False)
                )
                axes.plot(frequencies_hz, gains, style, color=colour, label=f"{level} dB SPL")
                axes.fill_between(frequencies_hz, gains, wanted, color="grey", alpha=0.2, linewidth=0)
            axes.axhline(fitting.max_gain_db, color="grey", linewidth=1, label="cap")
            axes.set(title=f"{ear.capitalize()} ear, {fitting.rule.upper()}", ylabel="Gain, dB")
        for axes in panels:
            axes.set(xscale="log", xlabel="Hz")
            axes.set_xticks(ticks := (250, 500, 1000, 2000, 4000, 8000), map(str, ticks))
            axes.minorticks_off()
            axes.legend(fontsize="small")
