"""References that a project's own instance model finds, such as bricks and scale bars."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np

from pipelines.measure.corners import sharpen_corners
from pipelines.measure.spec import MEASURE
from pipelines.measure.upright import Upright

if TYPE_CHECKING:
    from pipelines.networks.mask_rcnn.recipe import InstanceFinder

_SEEN_SIDE, _MOST = 1024, 20
_LEAST_AREA = 16


@dataclass(frozen=True)
class Proposal:
    name: str  # Of its class.
    score: float
    corners: np.ndarray  # (4, 2), starting with a long side

    @property
    def ends(self) -> np.ndarray:
        """(2, 2): the middles of its short sides."""
        return (self.corners[:2] + self.corners[:1:-1]) / 2


def propose(photo: Upright, model: Path) -> list[Proposal]:
    """The surest first."""
    from pipelines.networks.training.saving import load_model

    finder = cast("InstanceFinder", load_model(model, MEASURE))
    shrink = min(1, _SEEN_SIDE / max(photo.picture.shape))
    seen = cv2.resize(photo.picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return [
        Proposal(finder.classes[found.value], float(found.score), corners)
        for found in finder.detect(seen)[:_MOST]
        if (corners := corners_of(found.mask, photo)) is not None
    ]


def corners_of(mask: np.ndarray, photo: Upright) -> np.ndarray | None:
    """(4, 2) in the photo, for a `mask` of any size. None for a speck."""
    outlines = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]
    if not outlines or cv2.contourArea(outline := max(outlines, key=cv2.contourArea)) < _LEAST_AREA:
        return None
    hull = cv2.convexHull(outline).astype(np.float32)
    quad = cv2.boxPoints(cv2.minAreaRect(hull))
    if len(hull) >= 4:
        quad = min(quad, np.float32(cv2.approxPolyN(hull, 4)).reshape(4, 2), key=cv2.contourArea)
    grey, shares = cv2.cvtColor(photo.picture, cv2.COLOR_RGB2GRAY), (quad + 0.5) / mask.shape[::-1]
    # From coarse to fine, since a mask is several pixels off.
    for size in (np.array(mask.shape[::-1]) // 2, mask.shape[::-1], grey.shape[::-1]):
        level = cv2.resize(grey, tuple(size), interpolation=cv2.INTER_AREA)
        shares = np.clip(sharpen_corners(level, shares * size) / size, 0, 1)
    corners = shares * [photo.width, photo.height]
    sides = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    return np.roll(corners, int(sides[::2].sum() < sides[1::2].sum()), axis=0)
