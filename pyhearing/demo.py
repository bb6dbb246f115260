"""Stage a moving talker in a noisy room, enhance the sound with each method, and draw what happened."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pyhearing.constants import PH_IVA_HOP, PH_RATE_HZ
from pyhearing.enhancer import DEFAULT_METHOD, Enhancer
from pyhearing.errors import InputError
from pyhearing.files import replacing
from pyhearing.files.pictures import picture
from pyhearing.files.writing import write_audio
from pyhearing.samples import to_core
from pyhearing.scenes.pair import PairScene
from pyhearing.scenes.scores import gain_db
from pyhearing.scenes.workshop import workshop_scene

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Watched:
    output: np.ndarray
    gain_db: float
    delay_ms: float
    angles_deg: np.ndarray
    adapted: np.ndarray


def watch(scene: PairScene, stream: Enhancer) -> Watched:
    """Enhance `scene`, and read the stream's status once for each IVA frame."""
    padded = np.pad(scene.mixture, ((0, stream.delay), (0, 0)))
    blocks, statuses = [], []
    for start in range(0, len(padded), PH_IVA_HOP):
        blocks.append(stream.process(padded[start : start + PH_IVA_HOP]))
        statuses.append(stream.status)
    output = np.concatenate(blocks)[stream.delay :]
    return Watched(
        output,
        gain_db(output, scene.mixture, scene.reference),
        1000 * stream.delay / PH_RATE_HZ,
        np.array([status.angle for status in statuses], float),
        np.diff([status.adapted_hops for status in statuses], prepend=0) > 0,
    )


def _draw(figure: "Figure", scene: PairScene, true_deg: np.ndarray, best: Watched, iva: Watched) -> None:
    before, after, direction = figure.subplots(3, sharex=True)
    for axes, sound, title in (
        (before, scene.mixture[:, 0], "Before: the first microphone (simulated room, 0 dB SNR)"),
        (
            after,
            best.output,
            f"After {DEFAULT_METHOD}: {best.gain_db:+.1f} dB SI-SDR, {best.delay_ms:g} ms of delay",
        ),
    ):
        axes.specgram(sound, NFFT=512, Fs=PH_RATE_HZ, noverlap=256, vmin=-90, vmax=-45, cmap="magma")
        axes.set(title=title, ylabel="Hz", ylim=(0, 6000))

    def times_s(values: np.ndarray) -> np.ndarray:
        return np.arange(1, len(values) + 1) * PH_IVA_HOP / PH_RATE_HZ

    label = f"the paper's IVA adapts ({iva.gain_db:+.1f} dB, {iva.delay_ms:g} ms)"
    direction.fill_between(times_s(iva.adapted), 0, 180, iva.adapted, step="pre", color="0.88", label=label)
    direction.plot(np.arange(len(true_deg)) / PH_RATE_HZ, true_deg, "k--", linewidth=1, label="true")
    direction.plot(times_s(best.angles_deg), best.angles_deg, linewidth=2, label="tracked")
    direction.set(title="The talker's direction", xlabel="Seconds", ylabel="Degrees", ylim=(0, 180))
    direction.set(yticks=range(0, 181, 45), xlim=(0, len(true_deg) / PH_RATE_HZ))
    direction.legend(loc="upper left", ncols=3, fontsize="small")


def run_demo(folder: str | Path, backend: str | None = None) -> dict[str, Any]:
    """Write before.wav, after.wav, after-iva.wav, demo.png and result.json; return the last one's content."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    scene, true_deg = workshop_scene()
    runs = {
        method: watch(scene, Enhancer(method, spacing=scene.spacing_m, backend=backend))
        for method in (DEFAULT_METHOD, "iva")
    }
    result = {
        "method": DEFAULT_METHOD,
        "gain_db": round(runs[DEFAULT_METHOD].gain_db, 2),
        "delay_ms": runs[DEFAULT_METHOD].delay_ms,
        "iva_gain_db": round(runs["iva"].gain_db, 2),
        "iva_updated_fraction": round(runs["iva"].adapted.mean(), 3),
    }
    sounds = {"before": scene.mixture, "after": runs[DEFAULT_METHOD].output, "after-iva": runs["iva"].output}
    with contextlib.ExitStack() as outputs:
        for name, sound in sounds.items():
            path = outputs.enter_context(replacing(folder / f"{name}.wav"))
            frames = sound.reshape(len(sound), -1)
            write_audio(path, [to_core(frames)], PH_RATE_HZ, frames.shape)
        outputs.enter_context(replacing(folder / "result.json")).write_text(json.dumps(result) + "\n")
        figure = outputs.enter_context(picture(folder / "demo.png", size_inches=(9, 6)))
        _draw(figure, scene, true_deg, runs[DEFAULT_METHOD], runs["iva"])
    return result
