"""Starting a training from the weights of an earlier model."""

from pathlib import Path

from pipelines.core.card import Ancestor, read_card
from pipelines.core.result import hash_files
from pipelines.networks.training.recipe import Recipe
from pipelines.networks.training.saving import load_weights


def lineage_of(model: Path) -> list[Ancestor]:
    """The ancestors of whatever starts from `model`."""
    card = read_card(model)
    return [*card.lineage, Ancestor(**dict(card), sha256=hash_files([model])[model])]


def inherit(recipe: Recipe, model: Path) -> None:
    """Give `recipe` the weights of `model`, whose classes are the first of its own.

    The outputs for further classes keep their random start.
    """
    classes = read_card(model).classes
    earlier = recipe if classes == recipe.classes else type(recipe)(recipe.settings, classes)
    load_weights(
        earlier, model, "Leave the settings that shape the network as that model has them."
    )
    learnt = earlier.network.state_dict()
    for name, tensor in recipe.network.state_dict().items():
        tensor[tuple(map(slice, learnt[name].shape))] = learnt[name].to(tensor.device)
