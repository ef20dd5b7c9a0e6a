"""Mask R-CNN, trained to find every instance of the labels' classes."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from scipy.ndimage import find_objects
from skimage.measure import label as number_regions

from pipelines.core.progress import Progress
from pipelines.files.labels import UNSURE, Labels
from pipelines.networks.mask_rcnn.network import build_mask_rcnn, load_pretrained, losses_of
from pipelines.networks.mask_rcnn.spec import MaskRcnnTraining
from pipelines.networks.mask_rcnn.variations import moved, restyled
from pipelines.networks.training.data import Sample
from pipelines.networks.training.recipe import Batch, Phase, Recipe, Update
from pipelines.scoring.instances import match_instances, pooled

_MOMENTUM = 0.9
_WEIGHT_DECAY = 1e-4
_LARGEST_GRADIENT = 5.0
_WARM_UP = 0.04
_BACKBONE_RATE = 0.2


@dataclass(frozen=True, eq=False)
class Detection:
    value: int  # its place in the recipe's classes
    score: float  # 0..1
    mask: np.ndarray  # (H, W) bool, never empty


class InstanceFinder(Recipe[MaskRcnnTraining]):
    # It finds up to this many in a picture.
    most = 100

    def __init__(self, settings: MaskRcnnTraining, classes: list[str]) -> None:
        super().__init__(settings, classes)
        self.network = self._rcnn = build_mask_rcnn(settings, len(classes), self.most)

    def start(self, progress: Progress) -> dict[str, str]:
        return load_pretrained(self._rcnn, self.settings.backbone, progress)

    def phases(self) -> list[Phase]:
        update = Update(self._optimiser(), self._losses, _LARGEST_GRADIENT)
        rate = _annealed if self.settings.anneal else lambda done: 1.0
        return [Phase("Fine-tuning", [update], frozen=self._rcnn.backbone.settled(), rate=rate)]

    def prepare(self, sample: Sample) -> Sample:
        """Where a class is painted without instances, each connected piece is one."""
        classes, given = sample.labels.classes, sample.labels.instances
        given = np.zeros(classes.shape, np.uint16) if given is None else given
        pieces = number_regions(np.where((given == 0) & (classes != UNSURE), classes, 0))
        instances = np.where(pieces > 0, pieces + int(given.max()), given)
        return Sample(sample.picture, Labels(classes, instances.astype(np.uint16)))

    def batch(self, samples: list[Sample], chance: np.random.Generator) -> Batch:
        pictures, targets = [], []
        for sample in samples:
            classes, instances = sample.labels.classes, sample.labels.instances
            assert instances is not None
            class_of = np.ones(int(instances.max()) + 1, np.int64)
            class_of[instances[classes != UNSURE]] = classes[classes != UNSURE]
            picture = self._square(sample.picture)
            instances = self._square(instances, cv2.INTER_NEAREST_EXACT)
            if self.settings.vary_looks:
                picture = restyled(picture, instances > 0, chance)
            picture, instances = moved(picture, instances, chance)
            pictures.append(_as_tensor(picture))
            targets.append(_target(instances, class_of))
        return pictures, targets

    def detect(self, picture: np.ndarray, least_score: float = 0.5) -> list[Detection]:
        """What an upright picture (H, W, 3) uint8 shows, the surest first. Masks may overlap."""
        found = self._look(picture)
        detections = (
            Detection(int(value), float(score), cv2.resize(mask[0], picture.shape[1::-1]) > 0.5)
            for value, score, mask in zip(
                found["labels"], found["scores"], found["masks"], strict=True
            )
            if score >= least_score
        )
        return [detection for detection in detections if detection.mask.any()]

    def predict(self, picture: np.ndarray) -> Labels:
        classes, instances = (np.zeros(picture.shape[:2], kind) for kind in (np.uint8, np.uint16))
        for number, detection in enumerate(reversed(self.detect(picture)), start=1):
            classes[detection.mask], instances[detection.mask] = detection.value, number
        return Labels(classes, instances)

    def score(self, predicted: list[Labels], truths: list[Labels]) -> dict[str, float]:
        """Of all instances together. One is found by another of its class, at an IoU of 0.5."""
        counts = pooled(
            match_instances(_only(ours, value), _only(truth, value), truth.classes == UNSURE)
            for ours, truth in zip(predicted, truths, strict=True)
            for value in range(1, len(self.classes))
        ).counts
        return {"Instance F1": counts.f1, "Precision": counts.precision, "Recall": counts.recall}

    @torch.no_grad()
    def _look(self, picture: np.ndarray) -> dict[str, np.ndarray]:
        """The network's `labels` (N,), `scores` (N,) and square, soft `masks` (N, 1, S, S)."""
        [found] = self.network([_as_tensor(self._square(picture)).to(self.device)])
        return {name: values.cpu().numpy() for name, values in found.items()}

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

    def _square(self, picture: np.ndarray, interpolation: int = cv2.INTER_AREA) -> np.ndarray:
        side = self.settings.picture_size
        return cv2.resize(picture, (side, side), interpolation=interpolation)


def _annealed(done: float) -> float:
    return min(1.0, 0.02 + done / _WARM_UP) * (1 + math.cos(math.pi * done)) / 2


def _as_tensor(picture: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(picture).permute(2, 0, 1) / 255


def _only(labels: Labels, value: int) -> np.ndarray:
    assert labels.instances is not None
    return labels.instances * (labels.classes == value)


def _target(instances: np.ndarray, class_of: np.ndarray) -> dict[str, torch.Tensor]:
    """For an instance map (S, S). Its `masks` are one map of each pixel's box, or -1."""
    spans = {number: span for number, span in enumerate(find_objects(instances), start=1) if span}
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in spans.values()]
    box_of = np.full(len(class_of), -1, np.int32)
    box_of[list(spans)] = np.arange(len(spans))
    return {
        "boxes": torch.tensor(boxes, dtype=torch.float).view(-1, 4),
        "labels": torch.from_numpy(class_of[list(spans)]),
        "masks": torch.from_numpy(box_of[instances]),
    }
