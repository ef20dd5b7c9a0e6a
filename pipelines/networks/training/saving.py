"""Models and checkpoints as safetensors files. Nothing is pickled."""

import pkgutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from pipelines.core.card import CARD_KEY, Card, Curves, read_card
from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.networks.device import choose_device
from pipelines.networks.training.recipe import Recipe

_STATE_KEY = "facetry.checkpoint"
_MISFIT = "These weights do not fit the network."


class State(BaseModel):
    """How far a training has come."""

    # Of its data and settings.
    fingerprint: str
    started_from: dict[str, str]
    step: int = 0
    seconds: float = 0.0
    scored_photos: int = 0
    curves: Curves = Curves()


def save_model(path: Path, recipe: Recipe, card: Card) -> None:
    _write(path, recipe.network.state_dict(), {CARD_KEY: card.model_dump_json()})


def load_model(path: Path, job: Job) -> Recipe:
    """The recipe that `path` was trained by, on the device and ready to predict."""
    card = read_card(path, job.name)
    mend = "Download the model again, or train it with this version of Facetry."
    try:
        trainer = job.trainer(card.method)
        settings = trainer.settings.parse(card.settings)
        recipe = pkgutil.resolve_name(trainer.recipe)(settings, card.classes)
    except (InputError, RuntimeError) as error:
        raise InputError(_MISFIT, file=path, mend=mend) from error
    load_weights(recipe, path, mend)
    recipe.network.to(choose_device()).eval().requires_grad_(False)
    return recipe


def load_weights(recipe: Recipe, path: Path, mend: str) -> None:
    try:
        recipe.network.load_state_dict(load_file(path))
    except (RuntimeError, SafetensorError) as error:
        raise InputError(_MISFIT, file=path, mend=mend) from error


def save_checkpoint(
    path: Path, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer], state: State
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for parameter, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": moments[name] for name in moments}
    _write(path, tensors, {_STATE_KEY: state.model_dump_json()})


def read_state(path: Path) -> State | None:
    """None where there is no whole checkpoint."""
    try:
        with safe_open(path, "pt") as file:
            return State.model_validate_json((file.metadata() or {})[_STATE_KEY])
    except (OSError, SafetensorError, KeyError, ValidationError):
        return None


def load_checkpoint(
    path: Path, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]
) -> None:
    owned: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        owner, name = key.split("/", 1)
        owned[owner][name] = tensor
    network.load_state_dict(owned["network"])
    for number, optimiser in enumerate(optimisers):
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in owned[str(number)].items():
            parameter, name = key.split("/")
            moments[int(parameter)][name] = tensor.clone()
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})


def _write(path: Path, tensors: dict[str, torch.Tensor], metadata: dict[str, str]) -> None:
    """A crash on the way leaves the earlier file whole."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as staging:
        staged = Path(staging, path.name)
        save_file({name: value.contiguous() for name, value in tensors.items()}, staged, metadata)
        staged.replace(path)
