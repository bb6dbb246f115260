"""Run a new tracker on a test scene."""

from pathlib import Path

import soundfile

from pyhearing.constants import PH_RATE_HZ
from pyhearing.options import DEFAULT_SPACING_M
from pyhearing.tracking import track
from pyhearing.tracking.plot import plotted
from quantize.recipe import Data
from quantize.recipes.tracking.scenes import scene_maker


def draw_test_scene(method: str, model_file: Path, data: Data, folder: Path) -> None:
    """Write the first test scene that has a talker, and a plot of its true and tracked direction."""
    spacing_m = data.spacing_m or DEFAULT_SPACING_M
    scenes = map(scene_maker(data, "test", 1, spacing_m), range(100))
    scene = next(one for one in scenes if (one.speech == 1).any())
    audio = scene.mixture / abs(scene.mixture).max() / 2
    soundfile.write(folder / "scene.wav", audio, PH_RATE_HZ)
    frames = track(audio, PH_RATE_HZ, method=method, spacing=spacing_m, model=model_file)
    list(plotted(frames, folder / "track.png", truth_deg=scene.angle_deg))
