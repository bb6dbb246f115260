"""Whole recordings through the enhancer, at any rate, with its delay taken out."""

import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyhearing.amplifier import OutputLimiter
from pyhearing.constants import PH_RATE_HZ
from pyhearing.enhancer import DEFAULT_METHOD, Enhancer, Look
from pyhearing.files import replacing, writing
from pyhearing.files.reading import AudioReader
from pyhearing.fitting import output_channels
from pyhearing.options import DEFAULT_SPACING_M
from pyhearing.samples import check_audio, check_rate, core_blocks, from_core, resample, split, widen

# Two samples at the lowest rate: resampling there and back may round the length down.
_SPARE_FRAMES = 8


def _in_step(stream: Enhancer, pairs: Iterable[np.ndarray], spare_frames: int) -> Iterator[np.ndarray]:
    """The stream's output as `(frames, channels)`, without its delay and with its tail."""
    to_skip = stream.delay

    def run(pair: np.ndarray) -> np.ndarray:
        nonlocal to_skip
        output = stream.process_core(pair)[to_skip:]
        to_skip -= len(pair) - len(output)
        return output.reshape(-1, output_channels(stream.fitting))

    dtype = np.dtype(np.int32)
    for pair in pairs:
        dtype = pair.dtype
        yield run(pair)
    yield run(np.zeros((stream.delay + spare_frames, 2), dtype))


def _enhanced(
    stream: Enhancer, blocks: Iterable[np.ndarray], rate: int, margin_db: float
) -> Iterator[np.ndarray]:
    """Core samples at `rate`, as many as `blocks` holds."""
    owed = 0

    def counted() -> Iterator[np.ndarray]:
        nonlocal owed
        for block in blocks:
            owed += len(block)
            yield block

    is_resampled = rate != PH_RATE_HZ
    output = _in_step(stream, core_blocks(counted(), rate), _SPARE_FRAMES if is_resampled else 0)
    output = resample(output, PH_RATE_HZ, rate)
    if is_resampled or margin_db:
        output = map(
            OutputLimiter(stream.fitting, stream.backend, margin_db).process_core, map(widen, output)
        )
    for block in output:
        block = block[:owed]
        owed -= len(block)
        yield block


def enhance(
    x: ArrayLike,
    rate: float,
    method: str = DEFAULT_METHOD,
    look: Look = "auto",
    spacing: float = DEFAULT_SPACING_M,
    backend: str | None = None,
    **options: Any,
) -> np.ndarray:
    """The wanted talker in `x`, which is `(frames, 2)`, as the first microphone hears it.

    Returns `(frames,)` in the same dtype, at the same rate and in step with the input; with an `audiogram`,
    `(frames, 2)`. Takes all the options of `Enhancer`. Resampling drops sound above 7.5 kHz.
    """
    pair, rate = check_audio(x, 2), check_rate(rate)
    stream = Enhancer(method, look, spacing, backend, **options)
    result = np.empty((len(pair), output_channels(stream.fitting)), pair.dtype)
    done = 0
    for block in _enhanced(stream, split(pair), rate, 0):
        result[done : done + len(block)] = from_core(block, pair.dtype)
        done += len(block)
    return result if stream.fitting else result[:, 0]


def enhance_file(
    source: str | Path,
    destination: str | Path,
    channels: Sequence[int] | None = None,
    progress: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """`enhance` from file to file in constant memory. Returns what `pyhearing enhance --json` prints."""
    margin_db = writing.margin_db(destination)
    with AudioReader(source, channels, progress=progress) as reader:
        stream = Enhancer(**options)
        started = time.perf_counter()
        with replacing(destination, source, *stream.input_files) as temporary:
            blocks = _enhanced(stream, reader.blocks(), reader.rate, margin_db)
            shape = reader.frames, output_channels(stream.fitting)
            writing.write_audio(temporary, blocks, reader.rate, shape, reader.sound.subtype)
    status = stream.status
    report = {
        "method": stream.method,
        "backend": stream.backend,
        "delay_ms": 1000 * stream.delay / PH_RATE_HZ,
        "real_time_factor": (time.perf_counter() - started) * reader.rate / reader.frames,
    }
    if stream.method.startswith("iva"):
        report["updated_fraction"] = status.adapted_hops / status.hops
    return report
