"""The part of a photo that the network is shown, with the geometry as it appears there."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from typing import Any

import cv2
import numpy as np

from pipelines.capture.camera import Camera
from pipelines.capture.capture import View
from pipelines.files.photos import turn_back, turn_upright
from pipelines.networks.prompts import Prompt, Segmenter
from pipelines.projection.visibility import Box, Sight, cropped, reduced

# Two of the encoder's 224 px windows: no padding, and a seventh of the cost of 1024 px.
PICTURE_SIDE = 448

# The margin around the object, as a share of its longer side.
_MARGIN = 0.12
# Crops snap to this many steps of the frame, so that a repeated run finds its embeddings cached.
_CROP_STEPS = 32


@dataclass(frozen=True, eq=False)
class Shot:
    """Pictures are upright and square, as the network sees them. `sight` is in the stored frame."""

    view: View
    box: Box
    picture: np.ndarray  # (side, side, 3) uint8
    sight: Sight

    def paint(self, values: np.ndarray, side: int, empty: float = 0) -> np.ndarray:
        """Values per element (N,) -> an upright picture (side, side)."""
        stored = self.sight.paint(values.astype(np.float32), empty)
        square = cv2.resize(stored, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        return turn_upright(square, self.view.photo.orientation)

    def to_stored(self, upright: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(turn_back(upright, self.view.photo.orientation))


def take_shot(
    look: Callable[[Camera], Sight], view: View, box: Box | None = None, side: int = PICTURE_SIDE
) -> Shot:
    photo = view.photo
    left, top, right, bottom = box = box or (0, 0, photo.width, photo.height)
    needed = side / min(right - left, bottom - top) * max(photo.width, photo.height)
    pixels = photo.read(round(needed))
    to_box = np.diag([(right - left) / side, (bottom - top) / side, 1.0])
    to_box[:2, 2] = left, top
    # OpenCV puts a pixel's centre at whole numbers.
    warp = np.diag([pixels.shape[1] / photo.width, pixels.shape[0] / photo.height, 1.0]) @ to_box
    warp[:2, 2] += (warp.diagonal()[:2] - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(pixels, warp[:2], (side, side), None, flags, cv2.BORDER_REPLICATE)
    sight = look(reduced(cropped(view.camera, box), side * 2 // 3))
    return Shot(view, box, np.ascontiguousarray(turn_upright(square, photo.orientation)), sight)


def box_around(view: View, points: np.ndarray) -> Box | None:
    """The crop that shows `points` (N, 3) with a margin; None where the frame holds none."""
    size = np.array([view.photo.width, view.photo.height])
    pixels = view.camera.project(points)[0]
    pixels = pixels[((pixels >= 0) & (pixels < size)).all(axis=1)]
    if not len(pixels):
        return None
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    step = size.max() / _CROP_STEPS
    margin = max(_MARGIN * (high - low).max(), step)
    low, high = np.floor((low - margin) / step) * step, np.ceil((high + margin) / step) * step
    left, top, right, bottom = np.clip([low, high], 0, size).astype(int).ravel().tolist()
    return left, top, right, bottom


def embedded(segmenter: Segmenter, shots: Iterable[Shot]) -> Iterator[tuple[Shot, Any]]:
    shots, again = tee(shots)
    return zip(shots, segmenter.embed(shot.picture for shot in again), strict=True)


def best_mask(
    segmenter: Segmenter, embedding: Any, expected: np.ndarray, sureness: np.ndarray | float = 1.0
) -> tuple[np.ndarray, float]:
    """The logits (S, S) most like `expected` (1, 0, or NaN without geometry), and their IoU.

    The lower the cells' `sureness` (0 to 1), the more a mask's own crispness decides.
    """
    proposals = segmenter.propose(embedding, prompts_for(expected == 1))
    logits = proposals.logits.reshape(-1, expected.size)
    weights = np.clip(0.2 + 1.6 * sureness, 0, 1)
    wanted = ((expected == 1) * weights).ravel()
    # A pixel without geometry may be a hole in the object, so it counts for less.
    unwanted = ((expected == 0) * weights + 0.3 * np.isnan(expected)).ravel()
    fits = ((logits > 0) @ wanted) / (wanted.sum() + (logits > 0) @ unwanted)
    crispness = (logits > 1).sum(axis=1) / ((logits > -1).sum(axis=1) + 1)
    doubt = np.mean((1 - sureness) * (expected == 1)) / np.mean(expected == 1)
    best = np.argmax(fits + 0.2 * proposals.quality.ravel() + doubt * crispness)
    return logits[best].reshape(expected.shape), float(fits[best])


def prompts_for(region: np.ndarray) -> list[Prompt]:
    """Ways of asking for `region` (S, S) bool, which is not empty."""
    rows, columns = np.nonzero(region)
    corners = [[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]]
    box = np.array(corners) / len(region)
    depth = cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    points = spread_points(np.sqrt(depth), 6)
    return [Prompt(points[:1], box=box), Prompt(points, box=box), Prompt(points[:4])]


def spread_points(merit: np.ndarray, count: int) -> np.ndarray:
    """(count, 2) positions that are high in `merit` (S, S) and far from each other."""
    centres = (np.arange(len(merit)) + 0.5) / len(merit)
    xs, ys = np.meshgrid(centres, centres)
    points, gaps = [], np.full(merit.shape, 2.0)
    for _ in range(count):
        best = np.argmax(merit * gaps)
        points.append((xs.flat[best], ys.flat[best]))
        gaps = np.minimum(gaps, np.hypot(xs - points[-1][0], ys - points[-1][1]))
    return np.array(points)
