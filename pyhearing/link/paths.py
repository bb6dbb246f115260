"""From the enhancer's output to the ear: on the aid itself, or across a radio link.

Audio here is `(frames, channels)` of floats. A path returns two streams: what a faultless link
would deliver, with no delay, and what is heard, in its place on the virtual clock.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from pyhearing.amplifier import Amplifier, OutputLimiter
from pyhearing.constants import PH_AMPLIFIER_HOP
from pyhearing.fitting import Fitting, output_channels
from pyhearing.interpolation import Interpolator
from pyhearing.link.codecs import open_codec
from pyhearing.link.plan import Plan
from pyhearing.link.schedule import Slot
from pyhearing.samples import from_core, to_core


class _Whole:
    """Passes on whole multiples of `size` frames, and keeps the rest for the next call."""

    def __init__(self, size: int) -> None:
        self._size, self._rest = size, list[np.ndarray]()

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        samples = np.concatenate([*self._rest, samples])
        whole = len(samples) - len(samples) % self._size
        self._rest = [samples[whole:]]
        return samples[:whole]


class AidPath:
    """The enhancer has already amplified and limited. A block that is late plays as silence."""

    def __init__(self, plan: Plan, slots: Iterator[Slot]) -> None:
        self._block, self._slots, self._whole = plan.block, slots, _Whole(plan.block)
        self._has_started = False

    def carry(self, voice: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        voice = self._whole(voice)
        slots = list(itertools.islice(self._slots, len(voice) // self._block))
        heard = voice * np.repeat([slot.played for slot in slots], self._block)[:, None]
        if slots and not self._has_started:
            heard, self._has_started = np.pad(heard, ((round(slots[0].plays_at), 0), (0, 0))), True
        return voice, heard


class _DriftCorrector:
    """Resamples the decoded packets so that each starts when the aid's schedule says."""

    def __init__(self, packet: int) -> None:
        self._packet, self._decoded = packet, Interpolator(1)
        self._packets = self._played = 0
        self._starts: list[float] = []

    def process(self, decoded: np.ndarray, starts: list[float]) -> np.ndarray:
        self._decoded.push(decoded[:, None])
        silence = 0 if self._starts else math.ceil(starts[0])
        self._starts = self._starts[-1:] + starts
        self._packets += len(starts)
        positions = np.arange(self._packets - len(self._starts), self._packets) * self._packet
        # The last packet waits: how far it is stretched shows only in the start of the next.
        times = np.arange(self._played + silence, math.ceil(self._starts[-1]))
        self._played += silence + len(times)
        return np.pad(self._decoded.read(np.interp(times, self._starts, positions))[:, 0], (silence, 0))


class _Ear:
    """The aid's samples, played by its own clock, as a recorder on the phone's clock would take them down."""

    def __init__(self, aid_rate: float, fitting: Fitting | None, backend: str) -> None:
        self._aid_rate, self._sound = aid_rate, Interpolator(output_channels(fitting))
        self._limiter = OutputLimiter(fitting, backend)
        self._recorded = 0

    def process(self, played: np.ndarray) -> np.ndarray:
        self._sound.push(played)
        times = np.arange(self._recorded, math.floor(self._sound.horizon / self._aid_rate))
        self._recorded += len(times)
        return from_core(self._limiter.process_core(to_core(self._sound.read(times * self._aid_rate))), float)


class RadioPath:
    """Encode, send, decode or conceal, correct the drift, and only then compress and limit."""

    def __init__(self, plan: Plan, slots: Iterator[Slot], fitting: Fitting | None, backend: str) -> None:
        assert plan.radio
        self._packet, self._slots = plan.packet, slots
        self._whole_packets, self._whole_hops = _Whole(plan.packet), _Whole(PH_AMPLIFIER_HOP)
        self._codec = open_codec(plan.radio.codec, plan.packet)
        self._corrector = _DriftCorrector(plan.packet)
        self._amplifier, self._faultless = Amplifier(fitting, backend), Amplifier(fitting, backend)
        self._channels = output_channels(fitting)
        self._ear = _Ear(plan.aid_rate, fitting, backend) if plan.aid_rate != 1 else None

    def _received(self, frames: np.ndarray) -> np.ndarray:
        decoded, starts = np.empty(frames.shape, np.float32), []
        for index, slot in enumerate(itertools.islice(self._slots, len(frames))):
            packet = self._codec.encode(frames[index])
            decoded[index] = self._codec.decode(packet if slot.played else None)
            starts.append(slot.plays_at)
        return self._corrector.process(decoded.ravel() / np.float32(1 << 15), starts)

    def _amplified(self, amplifier: Amplifier, voice: np.ndarray) -> np.ndarray:
        return amplifier.process(voice).reshape(-1, self._channels)

    def carry(self, voice: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sent = self._whole_packets(voice[:, 0])
        frames = from_core(to_core(sent), np.int16).reshape(-1, self._packet)
        played = self._received(frames) if len(frames) else sent
        heard = self._amplified(self._amplifier, self._whole_hops(played))
        return self._amplified(self._faultless, sent), self._ear.process(heard) if self._ear else heard
