"""Twin of `enhancer.c`, on int32 samples."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_SAMPLE_LIMIT, PH_TRACKER_HOP
from pyhearing.fallback import amplifier, compressor, kernel, method, monitor, offset, stft, tracker
from pyhearing.fallback.arith import exp2

_COUNTERS = np.dtype([(name, np.int64) for name in ("hops", "adapted_hops", "is_auto", "is_gated", "filled")])


class Chain(NamedTuple):
    counters: Any
    steering: Any
    monitor: Any
    offsets: np.ndarray
    tracker: Any
    analysis: np.ndarray
    synthesis: np.ndarray
    amplifier: amplifier.Amplifier
    pair: np.ndarray
    spectra: np.ndarray
    enhanced: np.ndarray
    voice: np.ndarray
    output: np.ndarray


def create(stage: ModuleType, state: Any, tracker_state: Any, table: np.ndarray | None) -> Chain:
    """The chain around `state`, which belongs to the method in the module `stage`."""
    method.register(state, stage)
    size, hop, window = stage.STFT
    analysis = stft.new_analysis(size, hop, window, 2)
    shares_filter_bank = (size, hop) == (c.PH_COMPRESSOR_SIZE, c.PH_AMPLIFIER_HOP)
    ears = amplifier.create(table, table is not None and not shares_filter_bank, hop)
    counters, steering = np.zeros(1, _COUNTERS)[0], np.zeros(1, method.STEERING)[0]
    counters["is_gated"] = hasattr(stage, "adapted")
    buffers = (np.zeros(n, np.int32) for n in (2 * hop, 2 * (size + 2), size + 2, hop, ears.channels * hop))
    return Chain(
        counters,
        steering,
        monitor.create(),
        np.stack([offset.create()] * 2),
        tracker_state,
        analysis,
        stft.new_synthesis(analysis),
        ears,
        *buffers,
    )


def set_look(chain: Chain, look_cdeg: int, spacing_um: int) -> None:
    if look_cdeg == c.PH_LOOK_AUTO and spacing_um < c.PH_MIN_TRACKED_SPACING_UM:
        look_cdeg = 0
    chain.counters["is_auto"] = is_auto = look_cdeg == c.PH_LOOK_AUTO
    chain.steering["look_cdeg"] = c.PH_BROADSIDE_CDEG if is_auto else look_cdeg
    chain.steering["confidence_q15"] = 0 if is_auto else c.PH_FULL_CONFIDENCE_Q15


def set_attenuation(chain: Chain, attenuation_cdb: int) -> None:
    floor_q15 = exp2((15 << 16) - (attenuation_cdb * (c.PH_LOG2_PER_DB_Q24 // 100) >> 8))
    chain.steering["floor_q15"] = min(floor_q15, 32767)


@kernel
def _watch_microphones(watch: Any, steering: Any, pair: np.ndarray) -> None:
    old_fault, was_inverted = watch.fault, watch.inverted
    monitor.listen(watch, pair)
    steering.recovered = max(steering.recovered, c.PH_RECOVERED_SIGNAL) if old_fault else 0
    if was_inverted != watch.inverted:
        steering.recovered = c.PH_RECOVERED_POLARITY
    if watch.inverted:
        for i in range(1, len(pair), 2):
            pair[i] = -pair[i]


@kernel
def _follow_talker(counters: Any, steering: Any, tracker_state: Any, pair: np.ndarray) -> None:
    listens = counters.is_auto or counters.is_gated
    steering.speech = not listens
    for done in range(0, len(pair) if listens else 0, 2 * PH_TRACKER_HOP):
        angle_cdeg, speech, confidence_q15 = tracker.follow(tracker_state, pair[done:][: 2 * PH_TRACKER_HOP])
        steering.speech |= speech
        if counters.is_auto and angle_cdeg != c.PH_NO_ANGLE:
            steering.look_cdeg, steering.confidence_q15 = angle_cdeg, confidence_q15


@kernel
def _run_hop(chain: Chain, state: Any) -> None:
    _watch_microphones(chain.monitor, chain.steering, chain.pair)
    for channel in range(2):
        offset.remove(chain.offsets[channel], chain.pair[channel:])
    fault = chain.monitor.fault
    if not fault:
        _follow_talker(chain.counters, chain.steering, chain.tracker, chain.pair)

    exponent = stft.analyse(chain.analysis, chain.pair, chain.spectra)
    spectrum = chain.enhanced
    if fault:
        spectrum = chain.spectra[len(spectrum) if fault == monitor.FIRST_DEAD else 0 :]
    else:
        exponent = method.enhance(state, chain.spectra, exponent, chain.steering, chain.enhanced)
        adapted = method.adapted(state)
        chain.counters.adapted_hops += adapted
        if chain.counters.is_gated:
            tracker.set_economy(chain.tracker, not adapted)
    chain.counters.hops += 1
    stft.synthesise(chain.synthesis, spectrum, exponent, chain.voice)

    amplifier.run(chain.amplifier, chain.voice, chain.output)
    if chain.amplifier.channels > 1 and not len(chain.amplifier.meter):
        compressor.measure(chain.amplifier.compressor, spectrum, exponent)


@kernel
def process(chain: Chain, state: Any, samples: np.ndarray, output: np.ndarray) -> None:
    pair, ready, channels, filled = chain.pair, chain.output, chain.amplifier.channels, chain.counters.filled
    for frame in range(len(samples) // 2):
        for channel in range(2):
            pair[2 * filled + channel] = min(
                max(samples[2 * frame + channel], -PH_SAMPLE_LIMIT), PH_SAMPLE_LIMIT
            )
        for channel in range(channels):
            output[channels * frame + channel] = ready[channels * filled + channel]
        filled += 1
        if 2 * filled == len(pair):
            _run_hop(chain, state)
            filled = 0
    chain.counters.filled = filled
