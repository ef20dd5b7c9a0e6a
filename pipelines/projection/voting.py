"""Photo to surface: which elements a view sees, and what a picture says about each."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.projection.surface import Surface, dot, unit
from pipelines.projection.visibility import Sight

# An element may lie this many pixel widths, plus element widths, behind the depth in its pixel.
_PIXEL_SLACK = 2.0
_ELEMENT_SLACK = 2.0
# A step of this share of the depth within a few pixels is an outline. Masks and poses are both a
# little off, so what lies beside an outline counts for less.
_OUTLINE_STEP = 0.04
_OUTLINE_WEIGHT = 0.25


@dataclass(frozen=True, eq=False)
class Observation:
    """The elements that one view sees. Unlike a `Sight`, it has those smaller than a pixel too."""

    elements: np.ndarray  # (K,) indices
    positions: np.ndarray  # (K, 2) x and y as shares of the frame
    weights: np.ndarray  # (K,) 0..1: low at grazing angles and beside outlines

    def sample(self, picture: np.ndarray) -> np.ndarray:
        """A picture of the whole frame at any size (H, W, ...) -> its values (K, ...)."""
        height, width = picture.shape[:2]
        columns, rows = (self.positions * (width, height)).astype(np.intp).T
        return picture[rows, columns]


def observe(surface: Surface, sight: Sight, from_behind: float = 0.1) -> Observation:
    """What faces away from the camera counts `from_behind`: the photo shows something else."""
    camera = sight.camera
    pixels, depths = camera.project(surface.centres)
    positions = pixels / (camera.lens.width, camera.lens.height)
    framed = np.flatnonzero(in_frame(positions) & (depths > 0))
    columns, rows = pixels[framed].astype(np.intp).T
    depths = depths[framed]
    slack = _PIXEL_SLACK * depths / camera.lens.matrix[0, 0]
    slack += _ELEMENT_SLACK * np.sqrt(surface.areas[framed])
    seen = (depths - slack) * sight.nearness[rows, columns] <= 1
    elements = framed[seen]
    facing = dot(surface.normals[elements], unit(camera.centre - surface.centres[elements]))
    clear = np.where(_outlines(sight.nearness), _OUTLINE_WEIGHT, 1.0)[rows[seen], columns[seen]]
    squarely = np.sqrt(np.abs(facing)) * np.where(facing < 0, from_behind, 1)
    return Observation(elements, positions[elements], squarely * clear)


def in_frame(positions: np.ndarray) -> np.ndarray:
    """(N, 2) shares of the frame, NaN where unseen -> (N,) bool."""
    x, y = positions.T
    return (x >= 0) & (x < 1) & (y >= 0) & (y < 1)


class Tally:
    """Weighted sums, per element, of what pictures of `channels` values say."""

    def __init__(self, elements: int, channels: int) -> None:
        self.sums = np.zeros((elements, channels), np.float32)
        self.weights = np.zeros(elements, np.float32)

    def add(self, observation: Observation, picture: np.ndarray, trust: float = 1.0) -> None:
        values = observation.sample(picture).reshape(-1, self.sums.shape[1])
        weights = trust * observation.weights
        self.sums[observation.elements] += weights[:, None] * values
        self.weights[observation.elements] += weights

    def means(self) -> np.ndarray:
        """(N, channels), NaN for elements that nothing saw."""
        return self.sums / np.where(self.weights > 0, self.weights, np.nan)[:, None]


def _outlines(nearness: np.ndarray) -> np.ndarray:
    window = np.ones((5, 5), np.uint8)
    nearest = cv2.dilate(nearness, window)
    return nearest - cv2.erode(nearness, window) > _OUTLINE_STEP * nearest
