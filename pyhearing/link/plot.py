"""A run's latency budget and timeline, and its sweep if there was one."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pyhearing.constants import PH_RATE_HZ
from pyhearing.link.meter import Tally
from pyhearing.link.plan import SAMPLES_PER_MS, WEARER_LIMIT_MS, Plan

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIZE_INCHES = (9, 7)
_COLOURS = {"measured": "#009E73", "setting": "#0072B2", "specification": "#E69F00", "assumed": "#999999"}
_FAULT_COLOUR = "#D55E00"


def _draw_budget(axes: "Axes", report: dict[str, Any]) -> None:
    names, lengths_ms = list(report["stages"]), np.array(list(report["stages"].values()))
    sources = np.array([report["stage_sources"][name] for name in names])
    starts_ms = np.cumsum(lengths_ms) - lengths_ms
    for source, colour in _COLOURS.items():
        if len(rows := np.flatnonzero(sources == source)):
            bars = axes.barh(rows, lengths_ms[rows], left=starts_ms[rows], color=colour, label=source)
            axes.bar_label(bars, [f"{length:.4g}" for length in lengths_ms[rows]], padding=3)
    axes.axvline(WEARER_LIMIT_MS, color=_FAULT_COLOUR, linestyle=":", label="a wearer's limit")
    title = f"{report['link']} with {report['method']}, simulated"
    if (latency_ms := report["latency_ms"]) is not None:
        axes.axvline(latency_ms, color="black", linewidth=1, label="lag of the audio")
        title += f": {latency_ms:.1f} ms from microphone to ear"
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.set(title=title, xlabel="ms", xlim=(0, 1.3 * max(lengths_ms.sum(), WEARER_LIMIT_MS)))
    axes.legend(loc="upper right", fontsize="small")


def _draw_timeline(axes: "Axes", plan: Plan, tally: Tally) -> None:
    unit, length = ("packet", plan.packet) if plan.radio else ("block", plan.block)
    times_s = np.arange(len(tally.least_spare)) * tally.slots_per_bin * length / PH_RATE_HZ
    spare_ms = np.ma.masked_invalid(tally.least_spare) / SAMPLES_PER_MS
    axes.plot(times_s, spare_ms, ".", markersize=2, label="time to spare")
    gaps_s = times_s[np.flatnonzero(tally.unplayed_in_bin)]
    axes.plot(
        gaps_s, 0 * gaps_s, "|", color=_FAULT_COLOUR, markersize=12, label=f"{tally.unplayed} never played"
    )
    most_ms = (plan.buffer if plan.radio else plan.block) / SAMPLES_PER_MS
    axes.set(
        title=f"Each {unit} against its deadline",
        xlabel="s",
        ylabel="ms",
        ylim=(-0.1 * most_ms, 1.3 * most_ms),
    )
    axes.legend(loc="upper right", ncols=2, fontsize="small")


def _draw_sweep(axes: "Axes", rows: list[dict[str, Any]]) -> None:
    axes.plot([row["buffer_ms"] for row in rows], [row["lost_packets"] for row in rows], "o-", clip_on=False)
    axes.set_yscale("symlog", linthresh=1)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(title=f"Lost, of {rows[0]['packets']} packets", xlabel="receive buffer, ms", ylim=(0, None))


def draw_run(figure: "Figure", report: dict[str, Any], plan: Plan, tally: Tally) -> None:
    lower_row: list[Any] = ["timeline", "sweep" if "sweep" in report else "timeline"]
    axes = figure.subplot_mosaic([["budget", "budget"], lower_row], height_ratios=[3, 2], width_ratios=[2, 1])
    _draw_budget(axes["budget"], report)
    _draw_timeline(axes["timeline"], plan, tally)
    if "sweep" in report:
        _draw_sweep(axes["sweep"], report["sweep"])
