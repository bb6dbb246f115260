"""Twin of `monitor.c`."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import (
    PH_MONITOR_GROUP,
    PH_MONITOR_HOLD_FRAMES,
    PH_MONITOR_INPUT_SHIFT,
    PH_MONITOR_POLES,
)
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import bit_length
from pyhearing.fallback.literals import int64

NO_FAULT, FIRST_DEAD, SECOND_DEAD, DUPLICATE = range(4)
_MONITOR = np.dtype(
    [
        ("last_sum", np.int32, 2),
        ("low", np.int32, 2 * PH_MONITOR_POLES),
        *((name, np.int32, 2) for name in ("level", "spread")),
        *((name, np.int32) for name in ("slope", "first_slope", "difference", "sum", "residue")),
        *((name, np.int32, 2) for name in ("usual", "swing")),
        *((name, np.int32) for name in ("bass_sum", "bass_difference")),
        ("match_q30", np.int32, 2),
        *((name, np.int32) for name in ("healthy_frames", "opposed_frames", "fault", "inverted")),
    ]
)


def create() -> Any:
    return np.zeros(1, _MONITOR)[0]


@kernel
def _follow(level: int, value: int) -> int:
    return level + ((abs(value) - level) >> c.PH_MONITOR_LEVEL_SHIFT)


@kernel
def _measure_channel(monitor: Any, pair: np.ndarray, start: int, channel: int) -> tuple[int, int, int]:
    total = 0
    for frame in range(PH_MONITOR_GROUP):
        total += pair[start + 2 * frame + channel] >> PH_MONITOR_INPUT_SHIFT
    bass = band = total - monitor.last_sum[channel]
    monitor.last_sum[channel] = total
    for pole in range(channel * PH_MONITOR_POLES, (channel + 1) * PH_MONITOR_POLES):
        bass = monitor.low[pole] + ((bass - monitor.low[pole]) >> 2)
        monitor.low[pole] = bass
    monitor.level[channel] = _follow(monitor.level[channel], band)
    monitor.spread[channel] = _follow(monitor.spread[channel], abs(band) - monitor.level[channel])
    return band, (pair[start + 2 + channel] - pair[start + channel]) >> PH_MONITOR_INPUT_SHIFT, bass


@kernel
def _measure_group(monitor: Any, pair: np.ndarray, start: int) -> None:
    band0, slope0, bass0 = _measure_channel(monitor, pair, start, int64(0))
    band1, slope1, bass1 = _measure_channel(monitor, pair, start, int64(1))
    monitor.slope = _follow(monitor.slope, abs(slope0) + abs(slope1))
    monitor.first_slope = _follow(monitor.first_slope, slope0)
    difference, total = abs(band0 - band1) + abs(slope0 - slope1), abs(band0 + band1) + abs(slope0 + slope1)
    monitor.difference += (difference - monitor.difference) >> c.PH_MONITOR_QUICK_SHIFT
    monitor.sum += (total - monitor.sum) >> c.PH_MONITOR_QUICK_SHIFT
    match = monitor.match_q30
    residue = abs((band0 * match[0] + band1 * match[1]) >> 30)
    residue += abs((slope0 * match[0] + slope1 * match[1]) >> 30)
    monitor.residue += ((residue if match[0] else difference) - monitor.residue) >> c.PH_MONITOR_QUICK_SHIFT
    monitor.bass_sum = _follow(monitor.bass_sum, bass0 + bass1)
    monitor.bass_difference = _follow(monitor.bass_difference, bass0 - bass1)


@kernel
def _follow_swings(monitor: Any, frames: int) -> None:
    for channel in range(2):
        away = monitor.level[channel] - monitor.usual[channel]
        monitor.usual[channel] += away * frames >> c.PH_MONITOR_SWING_SHIFT
        monitor.swing[channel] += (abs(away) - monitor.swing[channel]) * frames >> c.PH_MONITOR_SWING_SHIFT


@kernel
def _match_gains(monitor: Any, loud: int) -> None:
    shift = 30 - bit_length(loud + 0)
    monitor.match_q30[0] = monitor.level[1] << shift
    monitor.match_q30[1] = (monitor.level[0] << shift) * (-1 if monitor.difference < monitor.sum else 1)


@kernel
def _is_noise(monitor: Any, channel: int, is_known: bool) -> bool:
    return monitor.spread[channel] > (15 if is_known else 18) * (monitor.level[channel] >> 5)


@kernel
def _shares_no_bass(monitor: Any) -> bool:
    gap = abs(monitor.bass_sum - monitor.bass_difference)
    return gap < max(monitor.bass_sum, monitor.bass_difference) >> 2


@kernel
def _drones_alone(monitor: Any, channel: int, is_known: bool) -> bool:
    swing, usual = monitor.swing, monitor.usual
    is_steadier = swing[channel] < usual[channel] >> 4 and swing[1 - channel] > usual[1 - channel] >> 3
    is_unrelated = _shares_no_bass(monitor) and _is_noise(monitor, channel, is_known)
    return is_unrelated and (is_steadier or (is_known and swing[channel] < usual[channel] >> 3))


@kernel
def _is_unlike_wind(monitor: Any, channel: int, is_known: bool) -> bool:
    first, second = monitor.first_slope, monitor.slope - monitor.first_slope
    is_bright = (second if channel else first) > 3 * monitor.level[channel] >> 5
    is_steady = monitor.swing[channel] < 5 * monitor.usual[channel] >> 6
    return is_bright and is_steady and (is_known or abs(first - second) >= max(first, second) >> 2)


@kernel
def _only_hisses(monitor: Any, channel: int) -> bool:
    own, other = monitor.swing[channel], monitor.swing[1 - channel]
    if own >= monitor.usual[channel] >> 3:
        return False
    is_known = monitor.fault == FIRST_DEAD + channel
    other_rests = is_known and monitor.usual[1 - channel] < monitor.usual[channel] >> 1
    other_moves = own < other >> (1 if is_known else 3) and other > monitor.usual[1 - channel] >> 2
    is_hum = _shares_no_bass(monitor) and monitor.bass_sum > monitor.level[channel] >> 4
    is_lifeless = (other_moves or other_rests) and (is_hum or _is_noise(monitor, channel, is_known))
    return is_lifeless or (
        _drones_alone(monitor, channel, is_known) and _is_unlike_wind(monitor, channel, is_known)
    )


@kernel
def _ends_in_zeros(pair: np.ndarray, channel: int) -> bool:
    n = 1
    while n <= c.PH_MONITOR_ZERO_FRAMES and not pair[len(pair) + channel - 2 * n]:
        n += 1
    return n > c.PH_MONITOR_ZERO_FRAMES


@kernel
def _is_cut(monitor: Any, pair: np.ndarray, channel: int) -> bool:
    is_alone = _ends_in_zeros(pair, channel) and not _ends_in_zeros(pair, 1 - channel)
    return is_alone and monitor.level[1 - channel] > c.PH_MONITOR_DEAD_BELOW


@kernel
def _diagnose(monitor: Any, pair: np.ndarray, loud: int) -> int:
    for channel in range(2):
        if _is_cut(monitor, pair, channel) or _only_hisses(monitor, channel):
            return SECOND_DEAD if channel else FIRST_DEAD
    quiet = min(monitor.level[0], monitor.level[1])
    is_dead = monitor.fault in (FIRST_DEAD, SECOND_DEAD)
    shift = c.PH_MONITOR_ALIVE_SHIFT if is_dead else c.PH_MONITOR_DEAD_SHIFT
    if quiet < c.PH_MONITOR_DEAD_BELOW and quiet < loud >> shift:
        return FIRST_DEAD if quiet == monitor.level[0] else SECOND_DEAD
    less, more = (
        min(monitor.difference, monitor.sum, 2 * monitor.residue),
        max(monitor.difference, monitor.sum),
    )
    return DUPLICATE if less < more >> c.PH_MONITOR_SAME_SHIFT else NO_FAULT


@kernel
def _is_opposed(monitor: Any) -> bool:
    agreeing = monitor.bass_difference if monitor.inverted else monitor.bass_sum
    opposed = monitor.bass_sum if monitor.inverted else monitor.bass_difference
    return opposed > 2 * agreeing + (monitor.slope >> 3)


@kernel
def listen(monitor: Any, pair: np.ndarray) -> None:
    frames = len(pair) // 2
    for start in range(0, len(pair), 2 * PH_MONITOR_GROUP):
        _measure_group(monitor, pair, start)
    loud = max(monitor.level[0], monitor.level[1])
    if loud < c.PH_MONITOR_AUDIBLE:
        return

    _follow_swings(monitor, frames)
    fault = _diagnose(monitor, pair, loud)
    _match_gains(monitor, loud)
    monitor.healthy_frames = 0 if fault else min(monitor.healthy_frames + frames, PH_MONITOR_HOLD_FRAMES)
    if fault or monitor.healthy_frames == PH_MONITOR_HOLD_FRAMES:
        monitor.fault = fault

    monitor.opposed_frames = monitor.opposed_frames + frames if _is_opposed(monitor) else 0
    if monitor.opposed_frames >= PH_MONITOR_HOLD_FRAMES:
        monitor.inverted = 1 - monitor.inverted
        monitor.opposed_frames = 0


@kernel
def directionless(monitor: Any, last: int) -> int:
    if monitor.fault:
        return NO_FAULT if monitor.fault == DUPLICATE else monitor.fault
    for channel in range(2):
        if _drones_alone(monitor, channel, last == FIRST_DEAD + channel):
            return FIRST_DEAD + channel
    return NO_FAULT
