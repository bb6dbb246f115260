"""What a user sets, and what the specifications and the chips fix."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from pyhearing.errors import InputError
from pyhearing.options import number_in, one_of, whole_number_in


class Radio(NamedTuple):
    codec: str
    packets_ms: tuple[float, ...]  # The default first. A packet goes out on each connection interval.
    buffer_packets: int
    attempts: int  # In each interval.
    slots: int  # An attempt and its answer take the interval divided by this.
    flushes: bool  # The radio gives a packet up when its time has passed.
    presentation_ms: float | None
    most_buffer_ms: tuple[float, ...]  # For each length of packet, the most that the specification names.


RADIOS = {
    # Android's ASHA document: two packets in a quarter of the interval; a buffer of six, and room for eight.
    "asha": Radio("G.722", (10, 20), 6, 2, 8, False, None, (80, 160)),
    # The Basic Audio Profile's low-latency settings 16_2_1 and 16_1_1: two retransmissions, one interval.
    # Its high-reliability ones take longest. The Hearing Access Profile (3.7) adds the presentation delay.
    "le-audio": Radio("LC3", (10, 7.5), 1, 3, 4, True, 20, (95, 75)),
}
LINKS = ("on-aid", *RADIOS)
# An nRF5340's clock for the M33 and an Apollo510's for the M55.
PROCESSORS_MHZ = {"cortex-m4": 128, "cortex-m33": 128, "cortex-m55": 250, "aarch64": 2000}
MAX_BUFFER_MS = 1000
_RADIO_ONLY = ("packet_ms", "buffer_ms", "presentation_ms", "loss", "burst_loss", "drift_ppm")


@dataclass(frozen=True)
class Settings:
    """None stands for the link's own default. docs/link.md explains each."""

    link: str = "le-audio"
    block: int | None = None
    packet_ms: float | None = None
    buffer_ms: float | None = None
    presentation_ms: float | None = None
    converter_ms: float = 0.5
    loss: float = 0.0
    burst_loss: float = 0.0
    burst_packets: float = 3.0
    jitter_ms: float = 0.0
    drift_ppm: float = 0.0
    processor: str | None = None
    cpu_mhz: float | None = None
    seed: int = 0

    @classmethod
    def take(cls, options: dict[str, Any]) -> "Settings":
        """Remove the settings from `options`, which leaves the enhancer's."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})

    def __post_init__(self) -> None:
        one_of("link", self.link, LINKS)
        number_in("loss", self.loss, 0, 1)
        number_in("the burst loss", self.burst_loss, 0, 0.5)
        number_in("the burst length", self.burst_packets, 1, 1000, "packets")
        number_in("jitter", self.jitter_ms, 0, 1000, "ms")
        number_in("drift", self.drift_ppm, -1000, 1000, "ppm")
        number_in("the converter delay", self.converter_ms, 0, 5, "ms")
        whole_number_in("the seed", self.seed, 0, 2**63)
        if self.block is not None:
            whole_number_in("the block", self.block, 1, 4096, "samples")
        if self.processor is not None:
            one_of("processor", self.processor, PROCESSORS_MHZ)
        if self.cpu_mhz is not None:
            number_in("the CPU speed", self.cpu_mhz, 0.1, 100_000, "MHz")
        if self.presentation_ms is not None:
            number_in("the presentation delay", self.presentation_ms, 0, 1000, "ms")
        if self.packet_ms is not None and self.packet_ms not in self._radio_in_name.packets_ms:
            choices = " or ".join(f"{ms:g}" for ms in sorted(self._radio_in_name.packets_ms))
            raise InputError(
                f"a packet of {self._radio_in_name.codec} lasts {choices} ms, not {self.packet_ms}"
            )
        if self.buffer_ms is not None:
            unit = "ms (it holds at least one packet)"
            number_in("the buffer", self.buffer_ms, self.interval_ms, MAX_BUFFER_MS, unit)

    @property
    def radio(self) -> Radio | None:
        return RADIOS.get(self.link)

    @property
    def _radio_in_name(self) -> Radio:
        """On the aid the radio's settings are idle, but nonsense in them is still refused."""
        return self.radio or RADIOS["le-audio"]

    @property
    def interval_ms(self) -> float:
        return self.packet_ms or self._radio_in_name.packets_ms[0]

    @property
    def specified_buffer_ms(self) -> float:
        radio = self._radio_in_name
        return radio.most_buffer_ms[radio.packets_ms.index(self.interval_ms)]

    @property
    def idle(self) -> list[str]:
        """The settings that were given but mean nothing on this link."""
        unused = ("presentation_ms",) if self.link == "asha" else () if self.radio else _RADIO_ONLY
        return [name for name in unused if getattr(self, name)]
