"""A trained part network, ready for photos."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.files.photos import Photo, turn_back, turn_upright
from pipelines.networks.training.saving import load_model
from pipelines.parts.deeplab.recipe import Deeplab
from pipelines.parts.spec import PARTS


@dataclass(frozen=True)
class PartNetwork:
    recipe: Deeplab

    @classmethod
    def load(cls, path: Path) -> "PartNetwork":
        recipe = load_model(path, PARTS)
        assert isinstance(recipe, Deeplab)
        return cls(recipe)

    @property
    def classes(self) -> list[str]:
        return self.recipe.classes

    def probabilities(self, photo: Photo) -> np.ndarray:
        """(h, w, classes) float32 over the stored frame, at the size that the network sees."""
        upright = turn_upright(photo.read(self.recipe.closest_size), photo.orientation)
        return np.ascontiguousarray(
            turn_back(self.recipe.probabilities(upright), photo.orientation)
        )
