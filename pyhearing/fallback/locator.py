"""Twin of `locator.c`, from the spectra on."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.fallback import direction_map, intensity, kernel, tone
from pyhearing.fallback.arith import exp2
from pyhearing.fallback.layers import Network, dense8, dense16, sigmoid

_BANDS = c.PH_INTENSITY_BANDS


@kernel
def _vote(sums: np.ndarray, band: Any, outputs: np.ndarray, is_tone: bool, direction: np.ndarray) -> int:
    v = band.vectors
    if not (v[c.PH_INTENSITY_WHOLE, 0] | v[c.PH_INTENSITY_WHOLE, 1] | v[c.PH_INTENSITY_WHOLE, 2]):
        return 0
    for axis in range(3):
        total = outputs[c.PH_LOCATOR_LIFT] << (c.PH_INTENSITY_VECTOR_BITS - 2) if axis == 2 else 0
        for index in range(c.PH_INTENSITY_CANDIDATES):
            total += outputs[index] * v[index, axis]
        direction[axis] = total >> 2
        for index in range(c.PH_INTENSITY_CANDIDATES, c.PH_INTENSITY_VECTORS):
            sums[c.PH_DIRECTION_MAP_GAINS + axis] += outputs[index] * v[index, axis]
    sums[c.PH_DIRECTION_MAP_GAIN_WEIGHT] += sigmoid(outputs[c.PH_LOCATOR_GAIN_WEIGHT])
    weight_q15 = sigmoid(outputs[c.PH_LOCATOR_WEIGHT])
    evidence_q16 = ((min(weight_q15, c.PH_TONE_MAX_WEIGHT_Q15) if is_tone else weight_q15) ** 2 >> 14) + 1
    loudness = exp2(band.level * c.PH_LOCATOR_LOUDNESS_Q8 - c.PH_LOCATOR_LOUDNESS_OFFSET_Q16)
    direction_map.vote(sums, direction, (evidence_q16 * loudness >> 12) + 1)
    return evidence_q16


@kernel
def take_hops(
    state: intensity.State,
    tones: Any,
    net: Network,
    sums: np.ndarray,
    spectra: np.ndarray,
    exponents: np.ndarray,
) -> None:
    even, odd = (
        np.empty(_BANDS * c.PH_LOCATOR_HIDDEN, np.int8),
        np.empty(_BANDS * c.PH_LOCATOR_HIDDEN, np.int8),
    )
    outputs, direction = np.empty(_BANDS * c.PH_LOCATOR_OUTPUTS, np.int16), np.empty(3, np.int64)
    last = c.PH_LOCATOR_LAYERS - 1
    for hop in range(len(spectra)):
        if not intensity.analyse(state, spectra[hop], exponents[hop], even):
            continue
        for layer in range(last):
            dense8(net, layer, even, net.inputs[layer], _BANDS, odd, net.outputs[layer])
            even, odd = odd, even
        dense16(net, last, even, net.inputs[last], _BANDS, outputs, net.outputs[last])
        tone.listen(tones, state[0])
        evidence_q16 = 0
        for index in range(_BANDS):
            own, is_tone = outputs[index * c.PH_LOCATOR_OUTPUTS :], tone.covers(tones, state[0], index)
            evidence_q16 += _vote(sums, state[0][index], own, is_tone, direction)
        void_q16 = tone.void_evidence(tones, direction_map.end_frame(sums, evidence_q16))
        sums[c.PH_DIRECTION_MAP_EVIDENCE] = max(sums[c.PH_DIRECTION_MAP_EVIDENCE] - void_q16, 0)
