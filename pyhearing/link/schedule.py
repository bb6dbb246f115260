"""The virtual clock: when each block is done, and when each packet arrives and plays.

Times are in samples at 16 kHz. The generators are endless, and know nothing of the audio.
"""

import itertools
import math
import random
from collections.abc import Iterator
from typing import NamedTuple

from pyhearing.constants import PH_RATE_HZ
from pyhearing.link.plan import SAMPLES_PER_MS, Plan
from pyhearing.link.settings import Radio

_ASHA_MOST_WAITING = 8  # Packets. Android drops a longer queue.
_FOLLOWER_TIME_S = 0.3  # Time constant of the critically damped loop that follows the phone's clock.
_MAX_CORRECTION = 0.002  # 3.5 cents of pitch.


class Slot(NamedTuple):
    """The fate of one block on the aid, or of one packet on a link."""

    plays_at: float  # On the aid's clock.
    spare: float  # How long before its deadline it was there: negative if late, -inf if it never came.
    overran: bool  # The processor finished it after its time.
    attempts: int

    @property
    def played(self) -> bool:
        return self.spare >= 0


def _random(plan: Plan, purpose: str) -> random.Random:
    """A generator for each purpose, so that changing one setting leaves the others' draws alone."""
    return random.Random(f"{purpose} {int(plan.settings.seed)}")


def _blocks_done(plan: Plan) -> Iterator[float]:
    """Each block starts once it is captured, the jitter has passed and the one before is done."""
    draw, jitter = _random(plan, "jitter").random, plan.settings.jitter_ms * SAMPLES_PER_MS
    done = 0.0
    for end in itertools.count(plan.block, plan.block):
        hops = end // plan.hop - (end - plan.block) // plan.hop
        done = max(done, plan.input + end + jitter * draw()) + hops * plan.hop_cost
        yield done


def block_slots(plan: Plan) -> Iterator[Slot]:
    """On the aid a block must be done when the other half of the double buffer has played."""
    for deadline, done in zip(itertools.count(plan.input + 2 * plan.block, plan.block), _blocks_done(plan)):
        yield Slot(deadline + plan.converter, deadline - done, done > deadline, 0)


def _packets_ready(plan: Plan) -> Iterator[float]:
    waiting = 0
    for done in _blocks_done(plan):
        whole, waiting = divmod(waiting + plan.block, plan.packet)
        yield from itertools.repeat(done, whole)


def _chances(plan: Plan, radio: Radio) -> Iterator[tuple[int, bool]]:
    """When each attempt could start, and whether it would succeed. Bursts are a Gilbert channel."""
    settings = plan.settings
    draw_burst, draw_loss = _random(plan, "burst").random, _random(plan, "loss").random
    burst_ends = 1 / settings.burst_packets
    burst_starts = burst_ends * settings.burst_loss / (1 - settings.burst_loss)
    is_blocked = False
    for event in itertools.count(plan.first_event, plan.packet):
        is_blocked ^= draw_burst() < (burst_ends if is_blocked else burst_starts)
        for attempt in range(radio.attempts):
            yield (
                event + attempt * (plan.packet // radio.slots),
                draw_loss() >= settings.loss and not is_blocked,
            )


def _arrivals(plan: Plan, radio: Radio) -> Iterator[tuple[int, float, bool, int]]:
    """For each packet: its connection event, its arrival or infinity, whether it overran, and its attempts.

    Packets go in order. LE Audio flushes one whose time has passed. ASHA's link layer never gives up, so
    stale packets hold up fresh ones until too many wait and the phone drops them all.
    """
    airtime = plan.packet // radio.slots
    longest_wait = max(_ASHA_MOST_WAITING * plan.packet, plan.buffer) + plan.packet
    patience = plan.buffer - airtime + 1 if radio.flushes else longest_wait
    chances = _chances(plan, radio)
    now, succeeds = next(chances)
    dropped_before = 0
    for event, ready in zip(itertools.count(plan.first_event, plan.packet), _packets_ready(plan)):
        arrival, attempts, give_up = math.inf, 0, event + patience
        while event >= dropped_before and now < give_up and arrival == math.inf:
            if now >= ready and now >= event:
                attempts += 1
                arrival = now + airtime if succeeds else math.inf
            now, succeeds = next(chances)
        if attempts and arrival == math.inf and not radio.flushes:
            dropped_before = give_up
        yield event, arrival, ready > event, attempts


def packet_slots(plan: Plan, radio: Radio) -> Iterator[Slot]:
    """The aid times the connection events that it hears, and stretches each packet to stay in step."""
    aid_rate = plan.aid_rate
    gain = plan.packet / (_FOLLOWER_TIME_S * PH_RATE_HZ)
    most = _MAX_CORRECTION * plan.packet
    due = plan.first_event * aid_rate + plan.buffer
    stretch = 0.0  # The aid's estimate of the drift, in samples a packet.
    for event, arrival, overran, attempts in _arrivals(plan, radio):
        yield Slot(due + plan.rendering, due - arrival * aid_rate, overran, attempts)
        error = 0.0 if arrival == math.inf else event * aid_rate + plan.buffer - due
        stretch = max(-most, min(stretch + gain * gain * error, most))
        due += plan.packet + max(-most, min(stretch + 2 * gain * error, most))


def slots(plan: Plan) -> Iterator[Slot]:
    return packet_slots(plan, plan.radio) if plan.radio else block_slots(plan)
