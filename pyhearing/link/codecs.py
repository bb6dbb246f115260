"""G.722 and LC3 behind one interface: int16 frames to packets, and back at that scale, losses concealed."""

from importlib import import_module
from typing import Any

import numpy as np

from pyhearing.constants import PH_RATE_HZ
from pyhearing.errors import InputError
from pyhearing.link.concealment import PitchRepeater, RecoveryGuard


def _library(module: str, advice: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"this link's codec is missing: {advice}") from error


class G722:
    """64 kbit/s, at half scale as Android sends it. The library has no concealment."""

    delay = 22  # Of its two quadrature mirror filters.
    # Small steps of alternating sign blunt the decoder's predictor, which would otherwise boom after a loss.
    _WHITENING = b"\x58\xf4" * 4

    def __init__(self, frame: int) -> None:
        self._frame = frame
        self._codec = _library("G722", "pip install G722").G722(PH_RATE_HZ, 64_000)  # Encodes and decodes.
        # The decoder's step size forgets a loss with a time constant of 16 ms.
        self._repeater, self._guard = PitchRepeater(), RecoveryGuard(frame, recovery=480, dip=0.3)

    def encode(self, frame: np.ndarray) -> bytes:
        return self._codec.encode(frame >> 1)

    def decode(self, packet: bytes | None) -> np.ndarray:
        if packet is None:
            if not self._repeater.missing:
                self._codec.decode(self._WHITENING)
            return self._guard.concealed(self._repeater.conceal(self._frame))
        frame = 2.0 * np.frombuffer(self._codec.decode(packet), np.int16)
        return self._repeater.resume(self._guard.received(frame))


class Lc3:
    """32 kbit/s, with liblc3's own concealment."""

    def __init__(self, frame: int) -> None:
        lc3 = _library("lc3", "pip install lc3py (x86-64 Linux, Apple silicon), or pick asha or on-aid")
        frame_us = frame * 1_000_000 // PH_RATE_HZ
        self._encoder, self._decoder = lc3.Encoder(frame_us, PH_RATE_HZ), lc3.Decoder(frame_us, PH_RATE_HZ)
        self._bytes: int = self._encoder.get_frame_bytes(32_000)
        self._guard = RecoveryGuard(frame, recovery=frame)  # Its frames overlap by one.
        self.delay: int = self._encoder.get_delay_samples()

    def encode(self, frame: np.ndarray) -> bytes:
        return self._encoder.encode(frame.tobytes(), self._bytes, bit_depth=16)

    def decode(self, packet: bytes | None) -> np.ndarray:
        # lc3py cannot pass a null frame, but liblc3 also conceals one that it cannot parse.
        frame = np.frombuffer(self._decoder.decode(packet or b"\xff" * self._bytes, bit_depth=16), np.int16)
        return self._guard.received(frame) if packet else self._guard.concealed(frame)


def open_codec(name: str, frame: int) -> G722 | Lc3:
    return G722(frame) if name == "G.722" else Lc3(frame)
