"""One way in to every method that finds lumps. Only those that need torch import it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from pipelines.core.card import read_card
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import file_sha256
from pipelines.files.labels import MOST_INSTANCES
from pipelines.files.limits import check_limit
from pipelines.fragments.methods import Method
from pipelines.fragments.spec import FRAGMENTS
from pipelines.networks.loading import SAM
from pipelines.networks.weights import find_weights

_MODELS_KEPT = 4


@dataclass(frozen=True)
class Finder:
    # The method that "auto" came to.
    method: str
    _find: Callable[[np.ndarray], np.ndarray]
    # Network name -> the revision or hash of its weights.
    weights: dict[str, str] = field(default_factory=dict)

    def find(self, picture: np.ndarray) -> np.ndarray:
        """An upright RGB picture (H, W, 3) uint8 -> (H, W) uint16: 0, and lumps from 1 to N."""
        lumps = self._find(np.ascontiguousarray(picture))
        is_used = np.zeros(lumps.max() + 1, bool)
        is_used[lumps], is_used[0] = True, False
        check_limit(int(is_used.sum()), MOST_INSTANCES, "lumps", None, "Cut the photo into parts.")
        return is_used.cumsum(dtype=np.uint16)[lumps]


def load_finder(method: Method, model: Path | None, progress: Progress) -> Finder:
    """Networks stay loaded for the life of the process, so a second call costs little."""
    _check_choice(method, model)
    if method == "otsu":
        from pipelines.fragments.otsu import find_by_otsu

        return Finder(method, find_by_otsu)
    with progress.stage("Loading the network"):
        if model:
            state = model.stat()
            return _trained(model, (state.st_ino, state.st_size, state.st_mtime_ns))
        from pipelines.fragments.untrained.method import find_by_grid, find_by_sam
        from pipelines.networks.sam import load_sam

        weights = find_weights(SAM, progress)
        name, find = (method, find_by_grid) if method == "sam-grid" else ("sam", find_by_sam)
        return Finder(name, partial(find, load_sam(weights)), {SAM: weights.revision})


def _check_choice(method: Method, model: Path | None) -> None:
    if model and method not in ("auto", own := read_card(model, FRAGMENTS.name).method):
        raise InputError(
            f"This model is for the method {own}, not for {method}.",
            file=model,
            mend="Leave the method out, or else the model.",
        )
    if not model and any(method == trainer.method for trainer in FRAGMENTS.trainers):
        raise InputError(
            f"The method {method} needs a trained model.",
            mend=f"Train one with the method {method}, and give it as the model.",
        )


@lru_cache(_MODELS_KEPT)
def _trained(model: Path, stamp: tuple[int, ...]) -> Finder:
    """`stamp` changes when the file is replaced."""
    from pipelines.fragments.learnt.recipe import LumpRecipe
    from pipelines.networks.training.saving import load_model

    card, recipe = read_card(model), load_model(model, FRAGMENTS)
    assert isinstance(recipe, LumpRecipe)
    return Finder(card.method, recipe.find, {card.name: f"sha256:{file_sha256(model)}"})
