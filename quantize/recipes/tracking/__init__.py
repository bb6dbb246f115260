"""The two direction trackers that have a network."""

from quantize.recipes.tracking.paper import PaperRecipe
from quantize.recipes.tracking.steered import SteeredRecipe

RECIPES = [SteeredRecipe(), PaperRecipe()]
