"""Twin of `amplifier.c`."""

from typing import Any, NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_EARS
from pyhearing.fallback import compressor, kernel, limiter, stft


class Amplifier(NamedTuple):
    compressor: Any
    limiters: np.ndarray
    channels: int
    meter: np.ndarray  # Empty where the chain measures the levels.
    spectrum: np.ndarray
    samples: np.ndarray  # One hop.


def create(table: np.ndarray | None, has_meter: bool, chain_hop: int) -> Amplifier:
    hop = c.PH_AMPLIFIER_SHORT_HOP if chain_hop % c.PH_AMPLIFIER_HOP else c.PH_AMPLIFIER_HOP
    size, nothing = c.PH_COMPRESSOR_SIZE, np.zeros(0, np.int32)
    ceiling = c.PH_CEILING if table is None else int(table["ceiling"])
    return Amplifier(
        compressor.create(table),
        np.stack([limiter.create(ceiling)] * PH_EARS),
        1 if table is None else PH_EARS,
        stft.new_analysis(size, hop, c.PH_WINDOW_LOW_DELAY, 1) if has_meter else nothing,
        np.zeros(size + 2, np.int32),
        np.zeros(hop, np.int32),
    )


@kernel
def run(amplifier: Amplifier, voice: np.ndarray, output: np.ndarray) -> None:
    if amplifier.channels == 1:
        for n in range(len(voice)):
            output[n] = voice[n]
        limiter.process(amplifier.limiters[0], output)
        return
    samples = amplifier.samples
    for done in range(0, len(voice), len(samples)):
        hop = voice[done : done + len(samples)]
        if len(amplifier.meter):
            exponent = stft.analyse(amplifier.meter, hop, amplifier.spectrum)
            compressor.measure(amplifier.compressor, amplifier.spectrum, exponent)
        for ear in range(PH_EARS):
            compressor.apply(amplifier.compressor, ear, hop, samples)
            limiter.process(amplifier.limiters[ear], samples)
            for n in range(len(samples)):
                output[PH_EARS * (done + n) + ear] = samples[n]
