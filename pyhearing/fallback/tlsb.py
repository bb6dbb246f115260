"""Twin of `tlsb.c`."""

from typing import NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_LOCATOR_CHANNELS as CHANNELS
from pyhearing.constants import PH_SENSOR_BINS as BINS
from pyhearing.constants import PH_TLSB_HIDDEN as HIDDEN
from pyhearing.constants import PH_TLSB_STRIDE as STRIDE
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import clamp, divide, log2_q16
from pyhearing.fallback.layers import Network, dense8, dense16, sigmoid


class State(NamedTuple):
    mean: np.ndarray  # the mean in Q16, and its frames
    features: np.ndarray


def create() -> State:
    return State(np.zeros(2, np.int64), np.zeros((BINS + 2 * c.PH_TLSB_REACH) * STRIDE, np.int8))


@kernel
def push(state: State, spectra: np.ndarray, exponent: int) -> None:
    levels, total = np.empty(CHANNELS * BINS, np.int64), 0
    for index in range(len(levels)):
        re, im = spectra[2 * index], spectra[2 * index + 1]
        levels[index] = (log2_q16(re * re + im * im) >> 8) + exponent * 512
        total += levels[index]
    is_silent = exponent == c.PH_SENSOR_SILENT_EXPONENT
    mean = state.mean
    if not is_silent:
        mean[1] = min(mean[1] + 1, c.PH_TLSB_MEAN_FRAMES)
        mean[0] += divide(divide(total, len(levels)) * 256 - mean[0], mean[1])

    features = state.features[c.PH_TLSB_REACH * STRIDE :]
    for index in range(BINS * STRIDE):
        features[index] = features[index + CHANNELS]
    for index, level in enumerate(levels):
        feature = 0 if is_silent else clamp((level - (mean[0] >> 8) + 16) >> 5, -128, 127)
        features[(index % BINS + 1) * STRIDE - CHANNELS + index // BINS] = feature


@kernel
def mask(state: State, net: Network, head: int, mask_q15: np.ndarray) -> None:
    source, stride = state.features, STRIDE
    for layer in range(c.PH_TLSB_SOFTMAX):
        hidden = np.empty(BINS * HIDDEN, np.int8)
        dense8(net, layer, source, stride, BINS, hidden, net.outputs[layer])
        source, stride = hidden, HIDDEN
    scores, width = np.empty(2 * BINS, np.int16), net.outputs[head]
    dense16(net, head, source, stride, BINS, scores, width)
    for index in range(BINS):
        mask_q15[index] = sigmoid(scores[2 * index + 1] - scores[2 * index] if width == 2 else scores[index])
