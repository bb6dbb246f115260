"""The enhancer between a two-channel sound device and headphones, through PortAudio."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyhearing.amplifier import OutputLimiter
from pyhearing.constants import PH_EARS, PH_RATE_HZ
from pyhearing.enhancer import Enhancer
from pyhearing.errors import InputError
from pyhearing.fitting import as_fitting
from pyhearing.interpolation import Resampler
from pyhearing.options import number_in
from pyhearing.samples import check_rate, from_core, to_core

Device = int | str | None
DEFAULT_BLOCK_MS = 5.0
FADE_IN_S, FADE_OUT_S = 0.5, 0.02
SILENCE_DBFS = -120.0
_READING_S = 0.1
_STALL_S = 5.0
_NO_DEVICE_ADVICE = "connect a two-channel microphone and headphones, or try `pyhearing simulate`"


class Reading(NamedTuple):
    """The last tenth of a second."""

    angle: float | None = None
    speech: bool = False
    bypassed: bool = False
    input_dbfs: float = SILENCE_DBFS
    output_dbfs: float = SILENCE_DBFS


def _dbfs(power: float) -> float:
    return round(max(10 * math.log10(power + 1e-30), SILENCE_DBFS), 1)


class DeviceChain:
    """Float blocks at a device's rate: resample, enhance, resample, fade, and limit what is really played."""

    def __init__(self, stream: Enhancer, rate: int) -> None:
        self._stream, self.rate = stream, rate
        self._resamplers = None
        self.stages_ms = {"enhancer": 1000 * stream.delay / PH_RATE_HZ, "resampling": 0.0}
        if rate != PH_RATE_HZ:
            ears = PH_EARS if stream.fitting else 1
            self._resamplers = Resampler(rate, PH_RATE_HZ, 2), Resampler(PH_RATE_HZ, rate, ears)
            self.stages_ms["resampling"] = 1000 * sum(resampler.delay_s for resampler in self._resamplers)
        self._limiter = OutputLimiter(stream.fitting, stream.backend)
        self._fade, self._fade_step = 0.0, 1 / (FADE_IN_S * rate)
        self._energies, self._metered = np.zeros(2), 0
        self.reading = Reading()

    def fade_out(self) -> None:
        self._fade_step = -1 / (FADE_OUT_S * self.rate)

    @property
    def has_faded_out(self) -> bool:
        return self._fade_step < 0 and self._fade == 0

    def _enhanced(self, pair: np.ndarray) -> np.ndarray:
        voice = self._stream.process(self._resamplers[0].process(pair) if self._resamplers else pair)
        voice = voice if voice.ndim == 2 else voice[:, None]
        return self._resamplers[1].process(voice, len(pair)) if self._resamplers else voice

    def _meter(self, pair: np.ndarray, played: np.ndarray) -> None:
        self._energies += np.vdot(pair, pair) / 2, np.vdot(played, played) / played.shape[1]
        self._metered += len(pair)
        if self._metered >= _READING_S * self.rate:
            # Read here, since a stream belongs to one thread.
            status, (input_power, output_power) = self._stream.status, self._energies / self._metered
            self.reading = Reading(
                status.angle, status.speech, status.bypassed, _dbfs(input_power), _dbfs(output_power)
            )
            self._energies[:], self._metered = 0, 0

    def process(self, pair: np.ndarray) -> np.ndarray:
        """float32 `(frames, 2)` in; as many frames out, in one channel or one for each ear."""
        pair = np.where(np.isfinite(pair), pair, 0).clip(-2, 2)  # A driver's glitch must not stop the sound.
        fade = np.clip(self._fade + self._fade_step * np.arange(len(pair) + 1), 0, 1)
        self._fade = fade[-1]
        faded = self._enhanced(pair) * np.square(fade[1:, None])
        played = from_core(self._limiter.process_core(to_core(faded)), np.float32)
        self._meter(pair, played)
        return played


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise InputError("PortAudio is missing: install it (on Debian, apt install libportaudio2)") from error
    except Exception as error:  # Its own error class is lost with the failed import.
        raise InputError(f"PortAudio cannot start ({error}): check the sound system") from error
    return sounddevice


def list_devices() -> list[dict[str, Any]]:
    sounddevice = _sounddevice()
    default_input, default_output = sounddevice.default.device
    devices = [
        {
            "index": device["index"],
            "name": device["name"],
            "host": sounddevice.query_hostapis(device["hostapi"])["name"],
            "inputs": device["max_input_channels"],
            "outputs": device["max_output_channels"],
            "rate": round(device["default_samplerate"]),
            "default_input": device["index"] == default_input,
            "default_output": device["index"] == default_output,
        }
        for device in sounddevice.query_devices()
    ]
    if not devices:
        raise InputError(f"there is no sound device: {_NO_DEVICE_ADVICE}")
    return devices


def _find_device(device: Device, kind: str, channels: int) -> dict[str, Any]:
    sounddevice, advice = (
        _sounddevice(),
        f"pick one from `pyhearing live --list-devices` with --{kind}-device",
    )
    list_devices()
    try:
        found = sounddevice.query_devices(device, kind)
    except (sounddevice.PortAudioError, ValueError, OverflowError) as error:
        wanted = f"no default {kind} device" if device is None else f"no single {kind} device {device!r}"
        raise InputError(f"there is {wanted}: {advice}") from error
    if (count := found[f"max_{kind}_channels"]) < channels:
        raise InputError(
            f"{found['name']} has {count} {kind} channel(s), and {channels} are needed: {advice}"
        )
    return found


def _calibrated(audiogram: Any, output_db_spl: float | None) -> Any:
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

    input_device, output_device: an index or part of a name from `list_devices`; the system's by default.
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

        source = _find_device(input_device, "input", max(self._channels) + 1)
        sink = _find_device(output_device, "output", PH_EARS if fitting else 1)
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
        sounddevice = _sounddevice()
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
        self._stop = _sounddevice().CallbackStop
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
            while not self.finished.wait(_READING_S) and time.monotonic() - moved_at < _STALL_S:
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
