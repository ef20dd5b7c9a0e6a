"""Mask R-CNN, trained to find a photo's one main object."""

import cv2
import numpy as np

from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.networks.mask_rcnn.recipe import InstanceFinder
from pipelines.networks.mask_rcnn.spec import MaskRcnnTraining
from pipelines.networks.training.data import Sample
from pipelines.scoring.overlap import mean, overlap


class ObjectFinder(InstanceFinder):
    most = 1

    def __init__(self, settings: MaskRcnnTraining, classes: list[str]) -> None:
        super().__init__(settings, ["background", "object"])

    def prepare(self, sample: Sample) -> Sample:
        """Every class is the object."""
        classes = sample.labels.classes
        # The mask head cannot leave pixels out, and losing object is the worse mistake.
        instance = (classes != BACKGROUND).astype(np.uint16)
        labels = Labels(np.where(classes == UNSURE, classes, classes > 0), instance)
        return Sample(sample.picture, labels)

    def predict(self, picture: np.ndarray) -> Labels:
        return Labels((self.chances(picture) > 0.5).view(np.uint8))

    def chances(self, picture: np.ndarray) -> np.ndarray:
        """(H, W) float32: the soft mask of the likeliest object, if there is one."""
        masks = self._look(picture)["masks"]
        return cv2.resize(masks.sum(axis=(0, 1)), picture.shape[1::-1])

    def score(self, predicted: list[Labels], truths: list[Labels]) -> dict[str, float]:
        """Means over the photos, as the paper has them."""
        photos = [overlap(p.classes, t.classes) for p, t in zip(predicted, truths, strict=True)]
        return {
            "IoU": mean(photo.iou for photo in photos),
            "Precision": mean(photo.precision for photo in photos),
            "Recall": mean(photo.recall for photo in photos),
        }
