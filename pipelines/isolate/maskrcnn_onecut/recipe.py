"""Mask R-CNN, trained to find a photo's one main object."""

import math
from typing import Any

import cv2
import numpy as np
import torch

from pipelines.core.progress import Progress
from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.isolate.maskrcnn_onecut.spec import MaskRcnnTraining
from pipelines.isolate.maskrcnn_onecut.variations import moved, restyled
from pipelines.networks.mask_rcnn import build_mask_rcnn, load_pretrained, losses_of
from pipelines.networks.training.data import Sample
from pipelines.networks.training.recipe import Batch, Phase, Recipe, Update
from pipelines.scoring.overlap import mean, overlap

_MOMENTUM = 0.9
_WEIGHT_DECAY = 1e-4
_LARGEST_GRADIENT = 5.0
_WARM_UP = 0.04
_BACKBONE_RATE = 0.2


class ObjectFinder(Recipe[MaskRcnnTraining]):
    def __init__(self, settings: MaskRcnnTraining, classes: list[str]) -> None:
        super().__init__(settings, ["background", "object"])
        self.network = self._rcnn = build_mask_rcnn(
            settings.backbone,
            classes=len(self.classes),
            side=settings.picture_size,
            width=settings.head_width,
            mask_side=settings.mask_size,
            regions=settings.regions,
            most=1,
        )

    def start(self, progress: Progress) -> dict[str, str]:
        return load_pretrained(self._rcnn, self.settings.backbone, progress)

    def phases(self) -> list[Phase]:
        update = Update(self._optimiser(), self._losses, _LARGEST_GRADIENT)
        rate = _annealed if self.settings.anneal else lambda done: 1.0
        return [Phase("Fine-tuning", [update], frozen=self._rcnn.backbone.settled(), rate=rate)]

    def prepare(self, sample: Sample) -> Sample:
        """Every class is the object."""
        classes = sample.labels.classes
        return Sample(sample.picture, Labels(np.where(classes == UNSURE, classes, classes > 0)))

    def batch(self, samples: list[Sample], chance: np.random.Generator) -> Batch:
        pictures, targets = [], []
        for sample in samples:
            # The mask head cannot leave pixels out, and losing object is the worse mistake.
            mask = (sample.labels.classes != BACKGROUND).view(np.uint8) * np.uint8(255)
            picture, mask = self._square(sample.picture), self._square(mask)
            if self.settings.vary_looks:
                picture = restyled(picture, mask, chance)
            picture, mask = moved(picture, mask, chance)
            pictures.append(_as_tensor(picture))
            targets.append(_target(mask > 127))
        return pictures, targets

    def predict(self, picture: np.ndarray) -> Labels:
        return Labels((self.chances(picture) > 0.5).view(np.uint8))

    def chances(self, picture: np.ndarray) -> np.ndarray:
        """(H, W) float32: the soft mask of the likeliest object, if there is one."""
        masks = self.network([_as_tensor(self._square(picture)).to(self.device)])[0]["masks"]
        return cv2.resize(masks.sum(dim=(0, 1)).cpu().numpy(), picture.shape[1::-1])

    def score(self, predicted: list[Labels], truths: list[Labels]) -> dict[str, float]:
        """Means over the photos, as the paper has them."""
        photos = [overlap(p.classes, t.classes) for p, t in zip(predicted, truths, strict=True)]
        return {
            "IoU": mean(photo.iou for photo in photos),
            "Precision": mean(photo.precision for photo in photos),
            "Recall": mean(photo.recall for photo in photos),
        }

    def _losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        pictures, targets = batch
        return losses_of(self._rcnn, pictures, targets, self.settings.masked_regions)

    def _optimiser(self) -> torch.optim.Optimizer:
        rate, weights = self.settings.learning_rate, list(self.network.parameters())
        if self.settings.optimiser == "sgd":
            return torch.optim.SGD(weights, rate, _MOMENTUM, weight_decay=_WEIGHT_DECAY)
        pretrained = dict.fromkeys(self._rcnn.backbone.body.parameters())
        heads: dict[str, Any] = {
            "params": [weight for weight in weights if weight not in pretrained]
        }
        body: dict[str, Any] = {"params": list(pretrained), "lr": _BACKBONE_RATE * rate}
        return torch.optim.AdamW([heads, body], rate, fused=True)

    def _square(self, picture: np.ndarray) -> np.ndarray:
        side = self.settings.picture_size
        return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def _annealed(done: float) -> float:
    return min(1.0, 0.02 + done / _WARM_UP) * (1 + math.cos(math.pi * done)) / 2


def _as_tensor(picture: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(picture).permute(2, 0, 1) / 255


def _target(mask: np.ndarray) -> dict[str, torch.Tensor]:
    """One instance, or none where `mask` (H, W) is empty."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    count = int(width > 0)
    return {
        "boxes": torch.tensor([[left, top, left + width, top + height]], dtype=torch.float)[:count],
        "labels": torch.ones(count, dtype=torch.int64),
        "masks": torch.from_numpy(mask.view(np.uint8))[None][:count],
    }
