"""What there is to see of a vector-sensor model: its direction map of a test scene."""

from pathlib import Path

import numpy as np

from pyhearing.files.pictures import picture
from pyhearing.locating import Locator
from pyhearing.locating.plot import SIZE_INCHES, draw_survey
from pyhearing.scenes import vector_sensor as scenes
from quantize.recipe import Data


def draw_test_scene(method: str, model_file: Path, data: Data, folder: Path) -> None:
    rng = np.random.default_rng(data.seed)
    scene = scenes.simulated_scene(data.corpus("test"), scenes.random_directions(3, rng), 0.35, 10, rng)
    survey = Locator("avs", method, model_file).survey([scene.mixture], scenes.RATE_HZ)
    with picture(folder / "directions.png", size_inches=SIZE_INCHES) as figure:
        draw_survey(figure, survey, scene.directions)
