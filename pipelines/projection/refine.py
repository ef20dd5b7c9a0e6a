"""Photo masks traced by the network in each photo, with the model's silhouette as the prompt."""

from collections.abc import Iterator, Mapping
from typing import Any

import cv2
import numpy as np

from pipelines.capture.capture import View
from pipelines.networks.prompts import Segmenter
from pipelines.projection.shots import Shot, best_mask, box_around, embedded, take_shot
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.threads import in_threads

_PICTURE_SIDE = 672
# A mask that overlaps the silhouette less than this is of something else.
_LEAST_FIT = 0.5
# The silhouette's say, in logits for each cell of distance from its outline, up to a reach.
_PULL = 0.7
_REACH = 6.0
# Where there is no geometry at all, the model may simply have a hole.
_UNMODELLED = 0.3
# A separate blob stays only if the silhouette covers this share of it.
_LEAST_BACKING = 0.2


def refined_masks(
    segmenter: Segmenter, silhouettes: Silhouettes, views: list[View]
) -> Iterator[np.ndarray]:
    """(H, W) bool for each view."""
    for shot, embedding in close_ups(segmenter, silhouettes, views):
        expected = expected_in(shot, silhouettes.part)
        say = np.where(np.isnan(expected), _UNMODELLED, 1) * silhouettes.is_exact
        logits, fit = trace(segmenter, embedding, expected, say)
        if fit < _LEAST_FIT:
            yield silhouettes.mask(shot.view.camera)
        else:
            yield in_photo(shot, {1: logits}).view(bool)


def close_ups(
    segmenter: Segmenter, silhouettes: Silhouettes, views: list[View]
) -> Iterator[tuple[Shot, Any]]:
    """Each view cropped to the part, with its embedding."""

    def shoot(view: View) -> Shot:
        box = box_around(view, silhouettes.points)
        return take_shot(silhouettes.look, view, box, _PICTURE_SIDE)

    return embedded(segmenter, in_threads(shoot, views))


def expected_in(shot: Shot, values: np.ndarray) -> np.ndarray:
    """Values per element (N,) as the network's cells show them; NaN where there is no geometry."""
    return shot.paint(values, _PICTURE_SIDE // 4, empty=np.nan)


def trace(
    segmenter: Segmenter,
    embedding: Any,
    expected: np.ndarray,
    say: np.ndarray,
    sureness: np.ndarray | float = 1.0,
) -> tuple[np.ndarray, float]:
    """The logits of what is `expected` to be 1, and how well the network's mask fitted that.

    Each cell's `say`, from 0 to 1, is how far the expectation corrects the network there.
    """
    if not (expected == 1).any():
        return np.full(expected.shape, -1, np.float32), 0.0
    logits, fit = best_mask(segmenter, embedding, expected, sureness)
    logits = (logits + say * _pull(expected == 1)).astype(np.float32)
    return _without_blobs(logits, expected == 1), fit


def in_photo(shot: Shot, logits: Mapping[int, np.ndarray]) -> np.ndarray:
    """(H, W) uint8: the class whose logits are the highest, or 0 where none is positive."""
    left, top, right, bottom = shot.box
    picture = np.zeros((shot.view.photo.height, shot.view.photo.width), np.uint8)
    highest: np.ndarray | float = 0.0
    for value, cells in logits.items():
        enlarged = cv2.resize(shot.to_stored(cells), (right - left, bottom - top))
        np.copyto(picture[top:bottom, left:right], np.uint8(value), where=enlarged > highest)
        highest = np.maximum(enlarged, highest, out=enlarged)
    return picture


def _pull(inside: np.ndarray) -> np.ndarray:
    """Logits that overrule the network where it hesitates far from the model's own outline."""
    depth, gap = (
        cv2.distanceTransform(side.astype(np.uint8), cv2.DIST_L2, 3) for side in (inside, ~inside)
    )
    return _PULL * (np.minimum(depth, _REACH) - np.minimum(gap, _REACH))


def _without_blobs(logits: np.ndarray, silhouette: np.ndarray) -> np.ndarray:
    _, blobs = cv2.connectedComponents((logits > 0).astype(np.uint8))
    backing = np.bincount(blobs.ravel(), silhouette.ravel())
    backed = backing >= _LEAST_BACKING * np.bincount(blobs.ravel())
    return np.where(backed[blobs], logits, -np.abs(logits))
