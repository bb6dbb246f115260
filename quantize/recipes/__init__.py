"""One module or package for each family of models, found by `quantize.recipe.find_recipes`."""
