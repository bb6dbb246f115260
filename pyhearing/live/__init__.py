"""The enhancer between a two-channel sound device and headphones, through PortAudio."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pyhearing.constants import PH_EARS
from pyhearing.enhancer import Enhancer
from pyhearing.errors import InputError
from pyhearing.fitting import Fitting, as_fitting, output_channels
from pyhearing.live.chain import FADE_OUT_S, READING_S, DeviceChain
from pyhearing.live.devices import Device, find_device, portaudio
from pyhearing.options import number_in
from pyhearing.samples import check_rate

DEFAULT_BLOCK_MS = 5.0
_STALL_S = 5.0


def _calibrated(audiogram: str | Path | Fitting | None, output_db_spl: float | None) -> Fitting | None:
    if (fitting := as_fitting(audiogram)) is None:
        return None
    if output_db_spl is None:
        raise InputError(
            "an audiogram needs an output calibration, since the headphones are unknown: "
            "give --output-db-spl, the level that an RMS of 0 dBFS reaches in them at this volume"
        )
    return replace(fitting, output_db_spl=output_db_spl)


class Live:
    """A duplex stream, ready to `run`.

    input_device, output_device: an index or part of a device's name; the system's by default.
    rate: the output device's own by default, so that nothing resamples after the limiter.
    buffer_ms: what to ask PortAudio for on each side; its low-latency setting by default.
    output_db_spl: required with an `audiogram`, whose own calibration it replaces.

    Takes all the options of `Enhancer` too.
    """

    def __init__(
        self,
        input_device: Device = None,
        output_device: Device = None,
        *,
        channels: tuple[int, int] | None = None,
        rate: float | None = None,
        block_ms: float = DEFAULT_BLOCK_MS,
        buffer_ms: float | None = None,
        output_db_spl: float | None = None,
        **options: Any,
    ) -> None:
        fitting = _calibrated(options.pop("audiogram", None), output_db_spl)
        self._channels = list(channels or (0, 1))
        if min(self._channels) < 0 or len(set(self._channels)) != 2:
            raise InputError("--channels needs two different numbers, counting from 0")
        number_in("the block", block_ms, 0.5, 200, "ms")
        latency = "low" if buffer_ms is None else number_in("the buffer", buffer_ms, 0.5, 1000, "ms") / 1000
        self._enhancer = Enhancer(**options, audiogram=fitting)

        source = find_device(input_device, "input", max(self._channels) + 1)
        sink = find_device(output_device, "output", output_channels(fitting))
        self.names: tuple[str, str] = source["name"], sink["name"]
        self.rate = check_rate(sink["default_samplerate"] if rate is None else rate)
        self._stream_settings = {
            "device": (source["index"], sink["index"]),
            "channels": (max(self._channels) + 1, min(sink["max_output_channels"], PH_EARS)),
            "samplerate": self.rate,
            "blocksize": round(block_ms * self.rate / 1000),
            "latency": latency,
            "dtype": "float32",
            "dither_off": True,  # It would come after the limiter.
        }

    def _new_chain(self) -> DeviceChain:
        # Numba compiles on first use, which must not happen in the callback.
        DeviceChain(self._enhancer, self.rate).process(np.zeros((self.rate // 10, 2), np.float32))
        self._enhancer.reset()
        return DeviceChain(self._enhancer, self.rate)

    def run(
        self, seconds: float | None = None, show: Callable[[dict[str, Any]], None] | None = None
    ) -> dict[str, Any]:
        """Play for `seconds` or until Ctrl-C, and return the report. `show` gets it ten times a second."""
        sounddevice = portaudio()
        frames = (
            math.inf if seconds is None else number_in("the length", seconds, 0.1, 1e7, "seconds") * self.rate
        )
        pump = _Pump(self._new_chain(), self._channels, frames)
        try:
            stream = sounddevice.Stream(
                callback=pump, finished_callback=pump.finished.set, **self._stream_settings
            )
            with contextlib.closing(stream):
                stages_ms = pump.chain.stages_ms | {
                    f"{side} device": 1000 * delay_s
                    for side, delay_s in zip(("input", "output"), stream.latency, strict=True)
                }

                def report() -> dict[str, Any]:
                    return {
                        "method": self._enhancer.method,
                        "backend": self._enhancer.backend,
                        "rate": self.rate,
                        "seconds": pump.frames / self.rate,
                        "latency_ms": round(sum(stages_ms.values()), 3),
                        "stages": {name: round(length, 3) for name, length in stages_ms.items()},
                        "dropouts": pump.dropouts,
                    } | pump.chain.reading._asdict()

                stream.start()
                pump.wait(lambda: show(report()) if show else None)
        except sounddevice.PortAudioError as error:
            raise InputError(
                f"cannot run {' to '.join(self.names)} at {self.rate} Hz ({error}): "
                "close other users of the devices, or try another --rate"
            ) from error
        return report()


class _Pump:
    """PortAudio's callback, and the main thread's wait for its end."""

    def __init__(self, chain: DeviceChain, channels: list[int], frames: float) -> None:
        self.chain, self._channels = chain, channels
        self._fade_out_at = frames - FADE_OUT_S * chain.rate
        self._stop = portaudio().CallbackStop
        self._error: Exception | None = None
        self.finished = threading.Event()
        self.frames = self.dropouts = 0

    def __call__(self, captured: np.ndarray, to_play: np.ndarray, frames: int, _: Any, flags: Any) -> None:
        # A duplex stream starts with no input, which is no dropout.
        self.dropouts += bool(flags) and not flags.priming_output and self.frames > 0
        if self.frames >= self._fade_out_at:
            self.chain.fade_out()
        self.frames += frames
        try:
            to_play[:] = self.chain.process(captured[:, self._channels])
        except Exception as error:
            to_play[:], self._error = 0, error
        if self._error or self.chain.has_faded_out:
            raise self._stop

    def wait(self, tick: Callable[[], None]) -> None:
        try:
            frames, moved_at = 0, time.monotonic()
            while not self.finished.wait(READING_S) and time.monotonic() - moved_at < _STALL_S:
                if self.frames > frames:
                    frames, moved_at = self.frames, time.monotonic()
                tick()
        except KeyboardInterrupt:  # The usual way to stop.
            self._fade_out_at = 0
            self.finished.wait(_STALL_S)
        if self._error:
            raise self._error
        if not self.chain.has_faded_out:
            raise InputError("the sound device stopped: plug it in again, or pick another")
