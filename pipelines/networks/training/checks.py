"""Scoring a network while it learns, and a picture of what it predicts."""

import colorsys
import math
import time

import cv2
import numpy as np
import torch

from pipelines.files.labels import UNSURE, Labels
from pipelines.networks.training.data import Example, Sample
from pipelines.networks.training.feed import Feed
from pipelines.networks.training.recipe import Recipe

_SHOWN = 4
_CELL = 256
_BACKDROP = (32, 36, 44)
# Hues that are a golden angle apart stay distinct for many classes. The first is orange.
_TINTS = 255 * np.array([colorsys.hsv_to_rgb(0.115 + 0.382 * (n - 1), 1, 1) for n in range(256)])
_TINTS[0], _TINTS[UNSURE] = _BACKDROP, 128


def predict_some(
    recipe: Recipe, feed: Feed, examples: list[Example], seconds: float = math.inf
) -> tuple[list[Sample], list[Labels]]:
    """Predict the first of `examples`, and the others while the `seconds` last."""
    deadline, samples, predicted = time.monotonic() + seconds, [], []
    recipe.network.eval()
    with torch.no_grad():
        for example in examples:
            samples.append(feed.sample(example))
            predicted.append(recipe.predict(samples[-1].picture))
            if time.monotonic() > deadline:
                break
    return samples, predicted


def sample_sheet(samples: list[Sample], predicted: list[Labels]) -> bytes:
    """A JPEG of the first few: the truth above, and the prediction below."""
    columns = [
        np.vstack([_cell(sample.picture, sample.labels), _cell(sample.picture, labels)])
        for sample, labels in zip(samples[:_SHOWN], predicted, strict=False)
    ]
    return cv2.imencode(".jpg", cv2.cvtColor(np.hstack(columns), cv2.COLOR_RGB2BGR))[1].tobytes()


def _cell(picture: np.ndarray, labels: Labels) -> np.ndarray:
    tinted = (0.55 * picture + 0.45 * _TINTS[labels.classes]).astype(np.uint8)
    scale = (_CELL - 4) / max(picture.shape[:2])
    height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
    top, left = (_CELL - height) // 2, (_CELL - width) // 2
    cell = np.full((_CELL, _CELL, 3), _BACKDROP, np.uint8)
    shown = cell[top : top + height, left : left + width]
    shown[:] = cv2.resize(tinted, (width, height), interpolation=cv2.INTER_AREA)
    if labels.instances is not None:
        instances = cv2.resize(labels.instances, (width, height), interpolation=cv2.INTER_NEAREST)
        shown[cv2.dilate(instances, np.ones((2, 2))) != cv2.erode(instances, np.ones((2, 2)))] = 255
    return cell
