"""The enhancer as a stream at 16 kHz."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyhearing import constants as c
from pyhearing import tracking
from pyhearing.backends import backend_module, choose_backend
from pyhearing.backends.settings import EnhancerSettings
from pyhearing.errors import InputError
from pyhearing.fitting import Fitting, as_fitting
from pyhearing.guided import guided_model
from pyhearing.model import Model
from pyhearing.options import DEFAULT_SPACING_M, number_in, one_of, spacing_um
from pyhearing.samples import check_audio, from_core, to_core

METHODS = ("guided", "iva", "iva-ungated")
DEFAULT_METHOD = METHODS[0]
DEFAULT_ATTENUATION_DB = c.PH_DEFAULT_ATTENUATION_CDB / 100
Look = float | Literal["auto"]


class Status(NamedTuple):
    angle: float | None  # Where the enhancer looks, in degrees.
    speech: bool  # Always true while no tracker listens.
    confidence: float
    bypassed: bool  # A dead or duplicated microphone leaves nothing to separate.
    inverted: bool  # The second microphone's polarity is being corrected.
    hops: int
    adapted_hops: int  # IVA only.


def _look_cdeg(look: Look) -> int:
    if isinstance(look, str) and look == "auto":
        return c.PH_LOOK_AUTO
    return round(100 * number_in("look", look, 0, c.PH_MAX_LOOK_CDEG / 100, "degrees, or auto"))


def _attenuation_cdb(attenuation_db: float) -> int:
    return round(
        100 * number_in("the attenuation limit", attenuation_db, 0, c.PH_MAX_ATTENUATION_CDB / 100, "dB")
    )


def _method_model(method: str, path: str | Path | None) -> Model | None:
    if method == "guided":
        return guided_model(path)
    if path is not None:
        raise InputError(f"{method} has no model of its own: give a tracker's model as the tracker model")
    return None


class Enhancer:
    """Two microphones in, the wanted talker out, block by block.

    >>> stream = Enhancer(look=90)
    >>> stream.process(np.zeros((160, 2), np.int16)).shape
    (160,)

    look: the talker's angle in degrees, 0 on the first microphone's side; "auto" follows the dominant one.
    spacing: metres between the microphones.
    max_attenuation_db: the most that any sound loses.
    model, tracker_model: files from `python -m quantize`, in place of the shipped models.
    audiogram: a CSV file or a `Fitting`. The output is then `(frames, 2)`, left ear first.

    A stream belongs to one thread at a time. Separate streams run in parallel.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        look: Look = "auto",
        spacing: float = DEFAULT_SPACING_M,
        backend: str | None = None,
        *,
        tracker: str = tracking.DEFAULT_TRACKER,
        max_attenuation_db: float = DEFAULT_ATTENUATION_DB,
        model: str | Path | None = None,
        tracker_model: str | Path | None = None,
        audiogram: str | Path | Fitting | None = None,
    ) -> None:
        self.method = one_of("method", method, METHODS)
        self.backend = choose_backend(backend)
        self.fitting = as_fitting(audiogram)
        # What an output must not overwrite.
        self.input_files = model, tracker_model, self.fitting.path if self.fitting else None
        self._channel_shape = (c.PH_EARS,) if self.fitting else ()
        self._settings = EnhancerSettings(
            method,
            _method_model(method, model),
            tracker,
            tracking.tracker_model(tracker, tracker_model),
            self.fitting.table if self.fitting else None,
            spacing_um(spacing),
            _look_cdeg(look),
            _attenuation_cdb(max_attenuation_db),
        )
        self.reset()

    def reset(self) -> None:
        """Forget all audio, and keep the settings."""
        self._core = backend_module(self.backend, "enhancer").Enhancer(self._settings)

    def process(self, block: ArrayLike) -> np.ndarray:
        """`(frames, 2)` in, of any length; as many frames out, in the same dtype, `delay` samples late."""
        audio = check_audio(block, 2)
        return from_core(self.process_core(to_core(audio)), audio.dtype)

    def process_core(self, pair: np.ndarray) -> np.ndarray:
        """`process` on what `samples.to_core` gives, with no check and no conversion."""
        output = np.empty((len(pair), *self._channel_shape), pair.dtype)
        self._core.process(pair, output)
        return output

    @property
    def delay(self) -> int:
        """Samples by which the output lags the input, all buffering included."""
        return self._core.delay

    @property
    def hop(self) -> int:
        """Samples between two runs of the method."""
        return self._core.hop

    @property
    def look(self) -> Look:
        """Can be set while running."""
        return "auto" if self._settings.look_cdeg == c.PH_LOOK_AUTO else self._settings.look_cdeg / 100

    @look.setter
    def look(self, look: Look) -> None:
        self._settings.look_cdeg = _look_cdeg(look)
        self._core.set_look(self._settings.look_cdeg)

    @property
    def max_attenuation_db(self) -> float:
        """Can be set while running."""
        return self._settings.attenuation_cdb / 100

    @max_attenuation_db.setter
    def max_attenuation_db(self, attenuation_db: float) -> None:
        self._settings.attenuation_cdb = _attenuation_cdb(attenuation_db)
        self._core.set_attenuation(self._settings.attenuation_cdb)

    @property
    def status(self) -> Status:
        now = self._core.status()
        angle = None if now.angle_cdeg == c.PH_NO_ANGLE else now.angle_cdeg / 100
        confidence = now.confidence_q15 / c.PH_FULL_CONFIDENCE_Q15
        faults = bool(now.bypassed), bool(now.inverted)
        return Status(angle, bool(now.speech), confidence, *faults, now.hops, now.adapted_hops)
