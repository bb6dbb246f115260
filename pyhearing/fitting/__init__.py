"""From an audiogram to the gains, timing and ceiling that the core applies."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyhearing import constants as c
from pyhearing.errors import InputError
from pyhearing.fitting.audiogram import EARS, MAX_DB_HL, MAX_HZ, MIN_DB_HL, MIN_HZ, Thresholds, read_audiogram
from pyhearing.fitting.rules import RULES
from pyhearing.options import number_in, one_of

SPEECH_DB_SPL = 65
REPORTED_HZ = (250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
DEFAULT_CALIBRATION_DB_SPL = 105.0


@dataclass(frozen=True)
class Fitting:
    """A prescription for two ears.

    >>> Fitting({"left": {1000: 50}}).gain_db("left", [1000])
    array([18.])

    thresholds: for "left" and "right", Hz to dB HL. An ear without any gets no gain.
    input_db_spl, output_db_spl: the sound level of a sample value of 1.0 (an RMS of 0 dBFS) on each side.
    ceiling_db_spl: no sample is above this pressure, so no waveform is above this level.
    attack_ms, release_ms: as ANSI S3.22 measures them, for a step between 55 and 90 dB SPL.
    """

    thresholds: Mapping[str, Thresholds]
    rule: str = "fig6"
    max_gain_db: float = 40.0
    ceiling_db_spl: float = 100.0
    input_db_spl: float = DEFAULT_CALIBRATION_DB_SPL
    output_db_spl: float = DEFAULT_CALIBRATION_DB_SPL
    attack_ms: float = 10.0
    release_ms: float = 80.0
    path: Path | None = field(default=None, compare=False, repr=False)  # Where `from_file` read it.

    @classmethod
    def from_file(cls, path: str | Path, **settings: Any) -> "Fitting":
        return cls(read_audiogram(path), path=Path(path).absolute(), **settings)

    def __post_init__(self) -> None:
        one_of("rule", self.rule, RULES)
        for ear, thresholds in self.thresholds.items():
            one_of("ear", ear, EARS)
            for frequency, level in thresholds.items():
                number_in("an audiogram's frequency", frequency, MIN_HZ, MAX_HZ, "Hz")
                number_in(f"the {ear} ear's threshold", level, MIN_DB_HL, MAX_DB_HL, "dB HL")
        number_in("the input calibration", self.input_db_spl, 80, 140, "dB SPL")
        number_in("the output calibration", self.output_db_spl, 80, 140, "dB SPL")
        number_in("the gain cap", self.max_gain_db, 0, c.PH_FITTING_MAX_GAIN_DB, "dB")
        number_in("the ceiling", self.ceiling_db_spl, self.output_db_spl - 60, 140, "dB SPL")
        number_in("the attack time", self.attack_ms, 5, 200, "ms")
        number_in("the release time", self.release_ms, 30, 2000, "ms")

    @property
    def unity_gain_db(self) -> float:
        """The digital gain at which the ear gets the level that the microphone got."""
        return self.input_db_spl - self.output_db_spl

    @property
    def ceiling(self) -> int:
        """In the core's int32 samples."""
        wanted = 10 ** ((self.ceiling_db_spl - self.output_db_spl) / 20) * 2**c.PH_SAMPLE_BITS
        return min(math.floor(wanted), c.PH_CEILING)

    def gain_db(
        self, ear: str, frequencies_hz: ArrayLike, level_db_spl: float = SPEECH_DB_SPL, capped: bool = True
    ) -> np.ndarray:
        """The prescribed gain for speech at that level."""
        if not (thresholds := self.thresholds.get(ear)):
            return np.zeros(np.shape(frequencies_hz))
        return RULES[self.rule](
            thresholds, frequencies_hz, level_db_spl, self.max_gain_db if capped else math.inf
        )

    def report(self) -> dict[str, Any]:
        """What `pyhearing fit --json` prints."""
        gains = {ear: self.gain_db(ear, REPORTED_HZ) for ear in EARS}
        is_capped = {ear: self.gain_db(ear, REPORTED_HZ, capped=False) > gains[ear] for ear in EARS}
        return {
            "rule": self.rule,
            "gain_db": {
                ear: dict(zip(map(str, REPORTED_HZ), gains[ear].round(2).tolist(), strict=True))
                for ear in EARS
            },
            "capped_hz": {ear: np.compress(is_capped[ear], REPORTED_HZ).tolist() for ear in EARS},
            "max_gain_db": self.max_gain_db,
        }

    @functools.cached_property
    def table(self) -> np.ndarray:
        """The core's `ph_fitting`."""
        from pyhearing.fitting.table import design_table  # Imports SciPy.

        return design_table(self)


def as_fitting(audiogram: str | Path | Fitting | None) -> Fitting | None:
    if isinstance(audiogram, str | Path):
        return Fitting.from_file(audiogram)
    if audiogram is not None and not isinstance(audiogram, Fitting):
        raise InputError(
            f"audiogram must be a CSV file or a pyhearing.Fitting, not {type(audiogram).__name__}"
        )
    return audiogram


def output_channels(fitting: Fitting | None) -> int:
    """One for each ear with a fitting, and otherwise mono."""
    return c.PH_EARS if fitting else 1
