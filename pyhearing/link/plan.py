"""The fixed timing of a set-up, in samples at 16 kHz, and the latency budget that follows from it."""

import json
import math
from pathlib import Path
from typing import NamedTuple

from pyhearing import constants as c
from pyhearing.enhancer import Enhancer
from pyhearing.errors import InputError
from pyhearing.interpolation import REACH
from pyhearing.link.codecs import open_codec
from pyhearing.link.settings import PROCESSORS_MHZ, Settings

SAMPLES_PER_MS = c.PH_RATE_HZ // 1000
WEARER_LIMIT_MS = 10
COUNTS_PATH = Path(__file__).with_name("worst_blocks.json")
# With one block of capture, half the 20 ms round trip of Android's best phones.
_PHONE_INPUT, _PHONE_BLOCK = 5 * SAMPLES_PER_MS, 5 * SAMPLES_PER_MS


class Stage(NamedTuple):
    name: str
    samples: int
    source: str  # "measured" in real code, "specification", "assumed", or a "setting".


def _samples(milliseconds: float) -> int:
    return round(milliseconds * SAMPLES_PER_MS)


def fixed_look_deg(stream: Enhancer, spacing_m: float) -> float | None:
    """Where the enhancer looks throughout, or None if its tracker runs."""
    if (look := stream.look) != "auto":
        return look
    return 0 if spacing_m * 1e6 < c.PH_MIN_TRACKED_SPACING_UM else None


def _worst_hop_instructions(processor: str, stream: Enhancer, spacing_m: float) -> float:
    counts = json.loads(COUNTS_PATH.read_text())[processor]
    guided = "guided_phone" if fixed_look_deg(stream, spacing_m) is None else "guided_aid"
    amplifier = counts["amplifier"] * stream.hop / c.PH_AMPLIFIER_HOP if stream.fitting else 0
    return counts[guided if stream.method == "guided" else "iva"] + amplifier


class Plan:
    """Sound reaches the microphone from time 0, on the clock of the device that runs the enhancer."""

    def __init__(self, settings: Settings, stream: Enhancer, spacing_m: float) -> None:
        self.settings, self.radio, self.hop = settings, settings.radio, stream.hop
        self.converter = _samples(settings.converter_ms)
        self.input = _PHONE_INPUT if self.radio else self.converter
        self.block = int(settings.block or (_PHONE_BLOCK if self.radio else stream.hop))
        # Blocks of whole hops go to ph_enhancer_process_hop: the stream's samples, one hop sooner.
        self.head_start = 0 if self.block % stream.hop else stream.hop
        self.enhancer_lag = stream.delay - self.head_start

        self.processor = settings.processor or ("aarch64" if self.radio else "cortex-m33")
        self.cpu_mhz = settings.cpu_mhz or PROCESSORS_MHZ[self.processor]
        instructions = _worst_hop_instructions(self.processor, stream, spacing_m)
        self.hop_cost = instructions / (self.cpu_mhz * 1e6) * c.PH_RATE_HZ

        self.stages = [
            Stage("phone input" if self.radio else "input converter", self.input, "assumed"),
            Stage("capture buffer", self.block, "setting"),
            Stage("processing", self.block, "setting"),
            Stage("enhancer", self.enhancer_lag, "measured"),
        ]
        if self.radio:
            self.aid_rate = 1 + settings.drift_ppm * 1e-6
            self.packet = _samples(settings.interval_ms)
            self.buffer = _samples(settings.buffer_ms or self.radio.buffer_packets * settings.interval_ms)
            # The packet that ends just after a block waits longest, and that sets the connection's phase.
            filling = self.packet - math.gcd(self.packet, self.block)
            self.first_event = self.input + 2 * self.block + filling
            rendering = self._rendering(self.radio.presentation_ms)
            self.rendering = sum(stage.samples for stage in rendering)
            self.codec_lag = open_codec(self.radio.codec, self.packet).delay
            self.stages += [
                Stage("packet filling", filling, "specification"),
                Stage(f"{self.radio.codec} codec", self.codec_lag, "measured"),
                Stage(
                    "radio and receive buffer",
                    self.buffer,
                    "setting" if settings.buffer_ms else "specification",
                ),
                *rendering,
            ]
        else:
            self.stages.append(Stage("output converter", self.converter, "assumed"))
        self.latency = sum(stage.samples for stage in self.stages)

    def _rendering(self, default_presentation_ms: float | None) -> list[Stage]:
        """From the receive buffer to the ear. LE Audio fixes the sum, as its presentation delay."""
        stages = [
            Stage("drift correction", REACH, "measured"),
            Stage("playback double buffer", 2 * c.PH_AMPLIFIER_HOP, "assumed"),
            Stage("output converter", self.converter, "assumed"),
        ]
        if default_presentation_ms is None:
            return stages
        given, needed = self.settings.presentation_ms, sum(stage.samples for stage in stages)
        rest = _samples(default_presentation_ms if given is None else given) - needed
        if rest < 0:
            least_ms = needed / SAMPLES_PER_MS
            raise InputError(f"the presentation delay must cover {least_ms:g} ms of playback, not {given:g}")
        return [
            Stage("rest of presentation delay", rest, "specification" if given is None else "setting"),
            *stages,
        ]

    @property
    def worst_block_cost(self) -> float:
        return math.ceil(self.block / self.hop) * self.hop_cost
