"""Twin of `guided_steering.c`."""

from typing import Any

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BINS, PH_GUIDED_SLEW_Q15
from pyhearing.fallback import kernel
from pyhearing.fallback.arith import cos_q30, exp2, sin_q30
from pyhearing.fallback.guided_types import BLOCKED, DIFFERENCE, FIRST, SECOND, mul_im, mul_re, to_bin

_STEERING = np.dtype(
    [
        ("phase_step", np.int64),
        ("cosine_q15", np.int64),
        ("equaliser", np.int64, PH_GUIDED_BINS),
        ("aligner_q29", np.int64, (2, PH_GUIDED_BINS)),
    ]
)


def create(spacing_um: int) -> Any:
    steering = np.zeros(1, _STEERING)[0]
    turns_q32 = spacing_um * c.PH_RATE_HZ * (2**32 // c.PH_GUIDED_SIZE)
    steering["phase_step"] = phase_step = turns_q32 // (c.PH_SOUND_MM_PER_S * 1000)
    apertures_q20 = np.arange(PH_GUIDED_BINS) * (phase_step * c.PH_GUIDED_TWO_PI_Q16 >> 28)
    apertures_q20 = apertures_q20.clip(2**20 // c.PH_GUIDED_MAX_BOOST, 2**20)
    steering["equaliser"] = 2 ** (c.PH_GUIDED_WEIGHT_BITS + 19) // apertures_q20
    return steering


@kernel
def steer(steering: Any, look_cdeg: int, balance_q16: int, jump: int) -> None:
    turn = (cos_q30(look_cdeg * c.PH_GUIDED_PHASE_PER_CDEG) >> 15) - steering.cosine_q15
    steering.cosine_q15 += turn if jump else min(max(turn, -PH_GUIDED_SLEW_Q15), PH_GUIDED_SLEW_Q15)
    phase = steering.phase_step * steering.cosine_q15 >> 15
    cosine, sine = cos_q30(phase), sin_q30(phase)
    re, im = exp2((29 << 16) - (balance_q16 >> 1)), 0
    for k in range(PH_GUIDED_BINS):
        steering.aligner_q29[0, k], steering.aligner_q29[1, k] = re, im
        re, im = (re * cosine - im * sine) >> 30, (re * sine + im * cosine) >> 30


@kernel
def split(steering: Any, spectra: np.ndarray, exponent: int, x: np.ndarray) -> None:
    up, down = max(exponent - c.PH_GUIDED_EXPONENT, 0), max(c.PH_GUIDED_EXPONENT - exponent, 0)
    limit, aligner = 1 << (c.PH_GUIDED_BIN_BITS - 1), steering.aligner_q29
    for k in range(PH_GUIDED_BINS):
        for part in range(2):
            for signal, word in ((FIRST, 2 * k + part), (SECOND, 2 * k + part + len(spectra) // 2)):
                x[signal, part, k] = min(max(spectra[word] >> down << up, -limit), limit - 1)
        factors = x[SECOND, 0, k], x[SECOND, 1, k], aligner[0, k], aligner[1, k]
        for part, aligned in enumerate((mul_re(*factors), mul_im(*factors))):
            first, equaliser = x[FIRST, part, k], steering.equaliser[k]
            x[DIFFERENCE, part, k] = to_bin((first - x[SECOND, part, k]) * equaliser >> 32)
            x[BLOCKED, part, k] = to_bin((first - (aligned << 3)) * equaliser >> 32)
