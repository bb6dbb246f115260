"""The smallest receive buffer that survives a loss. Only the schedule runs: no audio is needed."""

import itertools
from dataclasses import replace
from typing import Any

from pyhearing.constants import PH_RATE_HZ
from pyhearing.enhancer import Enhancer
from pyhearing.link.plan import SAMPLES_PER_MS, Plan
from pyhearing.link.schedule import slots
from pyhearing.link.settings import Settings

SWEEP_SECONDS = 600
_DEPTHS = (*range(1, 17), 20, 24, 32, 40, 50)  # Packets.


def smallest_buffer(settings: Settings, stream: Enhancer, spacing_m: float) -> dict[str, Any]:
    """Deepen the buffer until SWEEP_SECONDS pass with no packet lost. Each depth meets the same channel."""
    rows = []
    for depth in _DEPTHS:
        plan = Plan(replace(settings, buffer_ms=depth * settings.interval_ms), stream, spacing_m)
        packets = SWEEP_SECONDS * PH_RATE_HZ // plan.packet
        lost = sum(not slot.played for slot in itertools.islice(slots(plan), packets))
        rows.append(
            {
                "buffer_ms": plan.buffer / SAMPLES_PER_MS,
                "budget_ms": plan.latency / SAMPLES_PER_MS,
                "packets": packets,
                "lost_packets": lost,
            }
        )
        if not lost:
            break
    return {"sweep": rows, "smallest_buffer_ms": None if lost else rows[-1]["buffer_ms"]}
