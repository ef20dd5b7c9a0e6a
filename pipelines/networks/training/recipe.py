"""What a method tells the training loop: its network, batches, losses and optimisers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import nn

from pipelines.core.job import TrainingSettings
from pipelines.core.progress import Progress
from pipelines.files.labels import Labels
from pipelines.networks.training.data import Example, Sample
from pipelines.scoring.overlap import confusion

S = TypeVar("S", bound=TrainingSettings)
# Tensors, in any nesting of lists, tuples and dicts. The loop moves them to the device.
Batch = Any


@dataclass(frozen=True, eq=False)
class Update:
    """One optimiser, which lowers the sum of some named losses."""

    optimiser: torch.optim.Optimizer
    losses: Callable[[Batch], dict[str, torch.Tensor]]
    # Gradients of a greater norm are scaled down to it.
    largest_gradient: float = math.inf


@dataclass(frozen=True, eq=False)
class Phase:
    title: str
    # Made in turn, on every batch.
    updates: Sequence[Update]
    # Its part of the budget, in proportion to the other phases' shares.
    share: float = 1.0
    # Their weights and their running statistics stand still.
    frozen: Sequence[nn.Module] = ()
    # How much of the phase is done, from 0 to 1 -> the factor on its learning rates.
    rate: Callable[[float], float] = lambda done: 1.0


class Recipe(ABC, Generic[S]):
    """Building one downloads nothing, because loading a trained model builds one too."""

    # All that is trained and saved. A subclass makes it, on the CPU, in `__init__`.
    network: nn.Module

    def __init__(self, settings: S, classes: list[str]) -> None:
        self.settings = settings
        # What `predict` tells apart, by label value. The first is background.
        self.classes = classes

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def study(self, examples: Sequence[Example]) -> None:
        """See the training photos before a fresh start. Keep what is learnt in a buffer."""

    @abstractmethod
    def start(self, progress: Progress) -> dict[str, str]:
        """Load the pretrained weights, and return each one's name and revision."""

    @abstractmethod
    def phases(self) -> list[Phase]:
        """Called once, when the network is on its device."""

    def prepare(self, sample: Sample) -> Sample:
        """Done once to each photo, for training and validation alike. Its result is kept."""
        return sample

    @abstractmethod
    def batch(self, samples: list[Sample], chance: np.random.Generator) -> Batch:
        """Vary the samples, by `chance` alone and not in place. It runs on other threads."""

    @abstractmethod
    def predict(self, picture: np.ndarray) -> Labels:
        """An upright picture (H, W, 3) uint8 -> labels (H, W). The network is in eval mode."""

    def score(self, predicted: list[Labels], truths: list[Labels]) -> dict[str, float]:
        """Named figures from 0 to 1, the main one first. By default, over all pixels together."""
        pairs = zip(predicted, truths, strict=True)
        counts = reduce(add, (confusion(ours.classes, truth.classes) for ours, truth in pairs))
        return {"Mean IoU": counts.mean_iou, "Mean pixel accuracy": counts.mean_accuracy}
