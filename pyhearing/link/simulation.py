"""One run of the whole loop, for an array or a file."""

import contextlib
import statistics
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyhearing import constants as c
from pyhearing.amplifier import OutputLimiter
from pyhearing.enhancer import Enhancer
from pyhearing.errors import InputError
from pyhearing.files import replacing, writing
from pyhearing.files.pictures import picture
from pyhearing.files.reading import with_progress
from pyhearing.fitting import as_fitting, output_channels
from pyhearing.link.meter import AudioMeter, Tally
from pyhearing.link.paths import AidPath, RadioPath
from pyhearing.link.plan import SAMPLES_PER_MS, WEARER_LIMIT_MS, Plan, fixed_look_deg
from pyhearing.link.plot import SIZE_INCHES, draw_run
from pyhearing.link.schedule import slots
from pyhearing.link.settings import Settings
from pyhearing.link.sounds import file_sound, looped, scene_sound
from pyhearing.link.sweep import smallest_buffer
from pyhearing.options import DEFAULT_SPACING_M, number_in
from pyhearing.samples import check_audio, check_rate, core_blocks, from_core, split, to_core, widen

_MAX_SECONDS = 7 * 24 * 3600


class Simulation(NamedTuple):
    heard: np.ndarray  # At 16 kHz, with the delay left in: (frames,), or (frames, 2) with an audiogram.
    report: dict[str, Any]  # What `pyhearing simulate --json` prints.


class _Run:
    def __init__(self, options: dict[str, Any]) -> None:
        settings = Settings.take(options)
        self.fitting = as_fitting(options.pop("audiogram", None))
        self.spacing_m = options.get("spacing", DEFAULT_SPACING_M)
        # Across a radio link the fitting belongs to the aid, after the decoder.
        self.stream = Enhancer(**options, audiogram=None if settings.radio else self.fitting)
        self.plan, self.tally = Plan(settings, self.stream, self.spacing_m), Tally()
        self.meter = AudioMeter(self.plan.latency, self.plan.latency - self.plan.enhancer_lag)
        watched = self.tally.watch(slots(self.plan))
        self._path = (
            RadioPath(self.plan, watched, self.fitting, self.stream.backend)
            if settings.radio
            else AidPath(self.plan, watched)
        )
        self.channels = output_channels(self.fitting)
        self._to_skip = self.plan.head_start
        self._frames = self._given = 0

    def _step(self, pair: np.ndarray, is_tail: bool = False) -> np.ndarray:
        voice = self.stream.process_core(widen(pair))[self._to_skip :]
        self._to_skip -= len(pair) - len(voice)
        voice = voice.reshape(-1, output_channels(self.stream.fitting))
        faultless, heard = self._path.carry(from_core(voice, float))
        self._frames += 0 if is_tail else len(pair)
        heard = heard[: self._frames + self.plan.latency - self._given]
        self._given += len(heard)
        self.meter.add(from_core(pair[:0] if is_tail else pair, float), faultless[:, 0], heard[:, 0])
        return to_core(heard)

    def heard(self, pairs: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Core samples in and out. The output is longer by the latency, so that no tail is lost."""
        yield from map(self._step, pairs)
        while self._given < self._frames + self.plan.latency:
            yield self._step(np.zeros((self.plan.block, 2), np.int32), is_tail=True)
        self.meter.finish()

    def _notes(self, latency_ms: float | None, buffer_ms: float | None) -> Iterator[str]:
        settings = self.plan.settings
        if latency_ms is None:
            yield "No latency could be measured: too little was heard, or the sound is a steady tone."
        if settings.radio:
            yield (
                f"A Bluetooth link cannot meet the {WEARER_LIMIT_MS} ms that a wearer tolerates beside the "
                "direct sound: this is a remote microphone."
            )
            if buffer_ms and buffer_ms > (most_ms := settings.specified_buffer_ms):
                yield f"An aid may not hold {buffer_ms:g} ms: the specification goes up to {most_ms:g}."
        elif latency_ms and latency_ms > WEARER_LIMIT_MS:
            yield f"This is over the {WEARER_LIMIT_MS} ms that a wearer tolerates beside the direct sound."
        if settings.idle:
            yield f"No effect on {settings.link}: {', '.join(settings.idle)}."

    def report(self, sweep: bool = False) -> dict[str, Any]:
        plan, tally = self.plan, self.tally
        lags_ms = [lag / SAMPLES_PER_MS for lag in self.meter.lags if lag is not None]
        latency_ms = statistics.median_low(lags_ms) if lags_ms else None
        packets = tally if plan.radio else Tally()
        swept = smallest_buffer(plan.settings, self.stream, self.spacing_m) if sweep else {}
        buffer_ms = swept.get("smallest_buffer_ms") or plan.settings.buffer_ms
        return {
            "link": plan.settings.link,
            "method": self.stream.method,
            "backend": self.stream.backend,
            "seconds": self._frames / c.PH_RATE_HZ,
            "latency_ms": latency_ms,
            "latency_range_ms": [min(lags_ms), max(lags_ms)] if lags_ms else None,
            "stages": {stage.name: stage.samples / SAMPLES_PER_MS for stage in plan.stages},
            "stage_sources": {stage.name: stage.source for stage in plan.stages},
            "processor": plan.processor,
            "cpu_mhz": plan.cpu_mhz,
            "worst_block_ms": round(plan.worst_block_cost / SAMPLES_PER_MS, 3),
            "packets": packets.slots,
            "retransmissions": packets.retransmissions,
            "lost_packets": packets.unplayed,
            "late_packets": packets.late,
            "missed_deadlines": tally.missed_deadlines,
            "underruns": tally.gaps,
            "estoi": self.meter.estoi,
            "notes": list(self._notes(latency_ms, buffer_ms)),
        } | swept


def simulate(x: ArrayLike, rate: float, link: str = Settings.link, **options: Any) -> Simulation:
    """What the wearer hears of `x`, which is `(frames, 2)`, in its dtype, and the report.

    >>> noise = np.random.default_rng(0).normal(0, 0.03, (16000, 2))
    >>> simulate(noise, 16000, "le-audio", loss=0.1, seed=1).report["missed_deadlines"]
    0

    Takes the fields of `Settings` and the options of `Enhancer`.
    """
    pair, rate = check_audio(x, 2), check_rate(rate)
    run = _Run(options | {"link": link})
    heard = np.concatenate(
        [from_core(block, pair.dtype) for block in run.heard(core_blocks(split(pair), rate))]
    )
    return Simulation(heard if run.fitting else heard[:, 0], run.report())


def simulate_file(
    source: str | Path | None = None,
    out: str | Path | None = None,
    *,
    channels: Sequence[int] | None = None,
    seconds: float | None = None,
    plot: str | Path | None = None,
    sweep: bool = False,
    progress: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """`simulate` in constant memory, on a file or else on a synthetic scene. Returns the report.

    seconds: cut or loop the input to this length.
    plot: where to draw the latency budget and the timeline.
    sweep: also find the smallest receive buffer that loses no packet.
    """
    run = _Run(options)
    if seconds is not None:
        number_in("the length", seconds, 0.01, _MAX_SECONDS, "seconds")
    if source is None and channels is not None:
        raise InputError("--channels needs an input file")
    if sweep and not run.plan.radio:
        raise InputError("the sweep is over a radio's receive buffer: choose the link asha or le-audio")
    margin_db = 0 if out is None else writing.margin_db(out)
    inputs = source, *run.stream.input_files, run.fitting.path if run.fitting else None
    with contextlib.ExitStack() as stack:
        temporary = None if out is None else stack.enter_context(replacing(out, *inputs))
        figure = (
            None if plot is None else stack.enter_context(picture(plot, *inputs, size_inches=SIZE_INCHES))
        )
        look_deg = fixed_look_deg(run.stream, run.spacing_m)
        sound = scene_sound(look_deg, run.spacing_m) if source is None else file_sound(source, channels)
        frames = sound.frames if seconds is None else round(seconds * sound.rate)
        blocks = sound.open() if seconds is None else looped(sound, frames)
        blocks = with_progress(blocks, frames, "simulating") if progress else blocks
        heard = run.heard(core_blocks(blocks, sound.rate))
        if temporary:
            if margin_db:
                heard = map(OutputLimiter(run.fitting, run.stream.backend, margin_db).process_core, heard)
            shape = frames * c.PH_RATE_HZ // sound.rate + run.plan.latency, run.channels
            writing.write_audio(temporary, heard, c.PH_RATE_HZ, shape, sound.subtype)
        else:
            deque(heard, maxlen=0)
        report = run.report(sweep)
        if figure:
            draw_run(figure, report, run.plan, run.tally)
    return report
