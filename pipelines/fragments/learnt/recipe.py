"""What the lump networks share: their zoom, their tiles and their scores."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch
from skimage.measure import label
from torch import nn

from pipelines.core.errors import InputError
from pipelines.exchange.label_set import resized
from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.fragments.learnt.spec import LumpTraining
from pipelines.fragments.resizing import enlarged, zoomed
from pipelines.fragments.tiling import padded, through_tiles
from pipelines.networks.training.data import Example, Sample
from pipelines.networks.training.recipe import Recipe
from pipelines.scoring.instances import match_instances, pooled
from pipelines.scoring.sizes import equivalent_diameter

S = TypeVar("S", bound=LumpTraining)

# A network's maps have a cell for so many pixels along each side.
STRIDE = 2
_TILE, _OVERLAP = 1024, 192
# The zoom brings small lumps down to this diameter in pixels. It goes further, as far as the least,
# where large lumps would otherwise fill more than this share of a crop's side.
_SMALL_LUMP, _LEAST_LUMP, _LARGE_LUMP = 14, 11.5, 0.65
# The shares of the lumps that are below a small one, and below a large one.
_SMALL_AND_LARGE = (0.1, 0.99)
_MOST_STUDIED = 32
# The share of a phase over which its learning rate rises from nothing.
_WARM_UP = 0.04


class LumpNetwork(nn.Module):
    """Takes pictures (B, H, W, 3) uint8 to logits (B, C, H / STRIDE, W / STRIDE)."""

    zoom: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        # It is learnt from the labels, so it is saved with the weights.
        self.register_buffer("zoom", torch.ones(()))

    @staticmethod
    def pixels(pictures: torch.Tensor) -> torch.Tensor:
        """(B, 3, H, W), by about the mean and the deviation of ImageNet's photos."""
        return (pictures.permute(0, 3, 1, 2) - 115.0) / 58


class LumpRecipe(Recipe[S]):
    network: LumpNetwork

    def __init__(self, settings: S, classes: list[str]) -> None:
        super().__init__(settings, [classes[0], classes[1] if len(classes) == 2 else "fragment"])

    @abstractmethod
    def lumps_of(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Logits (C, h, w) -> an instance map (h, w), and each cell's margin (h, w)."""

    @property
    def zoom(self) -> float:
        return self.settings.zoom or float(self.network.zoom)

    def study(self, examples: Sequence[Example]) -> None:
        some = examples[:: -(-len(examples) // _MOST_STUDIED)]
        truths = (as_lumps(each.read(self.settings.picture_size).labels) for each in some)
        areas = np.concatenate([np.bincount(_instances(truth).ravel())[1:] for truth in truths])
        if areas.any():
            small, large = equivalent_diameter(np.quantile(areas[areas > 0], _SMALL_AND_LARGE))
            fitting = _LARGE_LUMP * self.settings.crop_size / large
            self.network.zoom.fill_(min(1, _SMALL_LUMP / small, max(fitting, _LEAST_LUMP / small)))
        elif len(some) == len(examples):
            raise InputError("No lump is outlined in the photos to train on.", mend="Outline some.")

    def prepare(self, sample: Sample) -> Sample:
        picture = zoomed(sample.picture, self.zoom)
        height, width = picture.shape[:2]
        return Sample(picture, resized(as_lumps(sample.labels), (width, height)))

    def predict(self, picture: np.ndarray) -> Labels:
        lumps = self._outline(picture, picture.shape[:2]).astype(np.uint16)
        return Labels((lumps > 0).view(np.uint8), lumps)

    def find(self, picture: np.ndarray) -> np.ndarray:
        """A picture (H, W, 3) as it was taken -> an instance map (H, W)."""
        reduction = min(1, self.settings.picture_size / max(picture.shape))
        return self._outline(zoomed(picture, reduction * self.zoom), picture.shape[:2])

    def score(self, predicted: list[Labels], truths: list[Labels]) -> dict[str, float]:
        matching = pooled(
            match_instances(_instances(ours), _instances(truth), truth.classes == UNSURE)
            for ours, truth in zip(predicted, truths, strict=True)
        )
        return {"F1": matching.counts.f1, "Largest fifth found": matching.largest_fifth_found}

    def _outline(self, picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        height, width = (side / STRIDE for side in picture.shape[:2])
        (logits,) = through_tiles(padded(picture), _TILE, _OVERLAP, self._look)
        lumps, margins = self.lumps_of(logits[:, : int(height + 0.5), : int(width + 0.5)])
        return enlarged(lumps.astype(np.int32), margins, (shape[0], shape[1]), (height, width))

    @torch.inference_mode()
    def _look(self, tile: np.ndarray) -> list[np.ndarray]:
        logits = self.network(torch.tensor(tile[None], device=self.device))
        return [logits[0].contiguous().cpu().numpy()]


def as_lumps(labels: Labels) -> Labels:
    """One class. What is labelled without an instance is a lump for each connected piece."""
    is_lump = (labels.classes != BACKGROUND) & (labels.classes != UNSURE)
    given = _instances(labels)
    pieces = label(is_lump & (given == 0), connectivity=1)
    lumps = np.where(pieces, pieces + int(given.max()), given).astype(np.uint16)
    return Labels(np.where(is_lump, 1, labels.classes).astype(np.uint8), lumps)


def rising_then_falling(done: float) -> float:
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def _instances(labels: Labels) -> np.ndarray:
    return np.zeros_like(labels.classes) if labels.instances is None else labels.instances
