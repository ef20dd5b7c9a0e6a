"""A scripted person, who clicks where the mask is most wrong."""

from pathlib import Path

import cv2
import numpy as np

from pipelines.annotate.assist import outline
from pipelines.scoring.overlap import overlap


def click(photo: Path, truth: np.ndarray, goal: float, most: int) -> tuple[np.ndarray, int]:
    """The best mask of `truth` (H, W) bool, and the clicks spent, stopping at an IoU of `goal`."""
    mask = best = np.zeros_like(truth)
    points: dict[bool, list[np.ndarray]] = {True: [], False: []}
    for count in range(1, most + 1):
        depths = {True: _depths(truth & ~mask), False: _depths(mask & ~truth)}
        is_inside = bool(depths[True].max() >= depths[False].max())
        row, column = np.unravel_index(depths[is_inside].argmax(), truth.shape)
        points[is_inside].append(np.array([column + 0.5, row + 0.5]))
        mask = outline(photo, points[True], points[False]).expand().classes > 0
        # A click that makes things worse is undone in the end, but it was spent.
        best = max(best, mask, key=lambda each: overlap(each, truth).iou)
        if overlap(best, truth).iou >= goal:
            return best, count
    return best, most


def _depths(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
