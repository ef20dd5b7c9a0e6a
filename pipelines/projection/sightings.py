"""What one labelled photo says about the elements that it sees, allowing for an imprecise pose."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipelines.capture.camera import Camera
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.projection.canvas import Canvas
from pipelines.projection.visibility import reduced
from pipelines.projection.voting import Observation, observe

# Labels are compared with the surface in frames of this size. The lengths below are in its pixels.
_SIDE = 1024
# Distances are kept in bytes, with this many steps to a pixel.
_STEPS = 16
# A pixel speaks for its class up to this far away, since poses, points and strokes are all off.
_TOLERANCE = 2.0
# A pose is corrected by at most this much at a time, judging by so many elements near outlines.
_LONGEST_SHIFT = 6
_JUDGES = 3000
# Where less than this share of what a photo sees lies well outside its labels, the model is of the
# object alone. What falls just outside them has then only missed.
_LEAST_BACKDROP = 0.01
# A network gives every class some chance everywhere. Less than this is none.
_LEAST_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class Sighting:
    seen: Observation
    classes: np.ndarray  # (K,) those that the photo shows
    gaps: np.ndarray  # (h, w, K) uint8: the distance to each class, in steps
    is_guess: bool  # a network's, whose `gaps` within the object stand for its chances
    shift: tuple[float, float] = (0.0, 0.0)  # added to the elements' pixels

    def votes(self) -> np.ndarray:
        """(seen elements, K) from 0 to 1. Near an outline, the classes on both sides get some."""
        gaps, weights = self._gaps_at(self._pixels()), self.seen.weights
        votes = _support(gaps) * weights[:, None]
        is_empty = self.classes == BACKGROUND
        is_clear = gaps[:, ~is_empty].min(axis=1, initial=255) > _STEPS * 2 * _LONGEST_SHIFT
        if weights @ is_clear < _LEAST_BACKDROP * weights.sum():
            votes[:, is_empty] *= is_clear[:, None]
        return votes

    def registered(self, labels: np.ndarray) -> "Sighting":
        """With the shift that best lays the elements' `labels` (N,) over the photo's."""
        pixels, columns = self._pixels(), np.full(UNSURE + 1, -1)
        columns[self.classes] = np.arange(len(self.classes))
        columns = columns[labels[self.seen.elements]]
        outlines = (self._gaps_at(pixels) < _STEPS * _LONGEST_SHIFT).sum(axis=1) > 1
        judges = np.flatnonzero(outlines & (columns >= 0))
        judges = judges[:: 1 + len(judges) // _JUDGES]
        steps = np.arange(-_LONGEST_SHIFT, _LONGEST_SHIFT + 1)
        shifts = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        best = np.zeros(2)
        for scale in (1, 1 / _LONGEST_SHIFT):
            trials = best + scale * shifts
            rows, xs = self._cells(pixels[judges] + trials[:, None])
            fits = _support(self.gaps[rows, xs, columns[judges]]) @ self.seen.weights[judges]
            # Where the outlines say nothing, as along a straight edge, the pose stays.
            best = trials[np.argmax(fits - 0.1 * (trials**2).sum(axis=1))]
        return replace(self, shift=tuple(self.shift + best))

    def _pixels(self) -> np.ndarray:
        return self.seen.positions * self.gaps.shape[1::-1] + self.shift

    def _gaps_at(self, pixels: np.ndarray) -> np.ndarray:
        return self.gaps[self._cells(pixels)]

    def _cells(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        height, width = self.gaps.shape[:2]
        cells = pixels.astype(np.intp)
        return cells[..., 1].clip(0, height - 1), cells[..., 0].clip(0, width - 1)


def sighting_of(
    canvas: Canvas, camera: Camera, picture: np.ndarray, trust: float = 1.0
) -> Sighting:
    """`picture` covers the frame at any size: classes (H, W), or their chances (H, W, C)."""
    camera, scene = reduced(camera, _SIDE), canvas.site.scene
    # A thin sheet of points is seen from both sides.
    from_behind = 1 if scene.faces is None else 0.1
    seen = observe(canvas.surface, scene.look(camera), from_behind)
    size = (camera.lens.width, camera.lens.height)
    if is_guess := picture.ndim == 3:
        chances = cv2.resize(cv2.convertScaleAbs(picture, alpha=255), size)
        labels = chances.argmax(axis=2).astype(np.uint8)
        classes = np.flatnonzero(chances.max(axis=0).max(axis=0) >= 255 * _LEAST_CHANCE)
    else:
        labels = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST_EXACT)
        classes = np.flatnonzero(np.bincount(labels.ravel())[:UNSURE])
    gaps = np.empty((*labels.shape, len(classes)), np.uint8)
    for column, value in enumerate(classes):
        distances = cv2.distanceTransform((labels != value).view(np.uint8), cv2.DIST_L2, 3)
        gaps[..., column] = cv2.convertScaleAbs(distances, alpha=_STEPS)
    if is_guess:
        # A vote is as strong as the class's chance. Outside, distance still tells what has missed.
        gaps[labels != BACKGROUND] = 255
        doubts = cv2.LUT(chances, _gaps_giving(np.linspace(0, 1, 256)))
        np.minimum(gaps, doubts.take(classes, axis=2), out=gaps)
    weights = (trust * seen.weights * (seen.sample(labels) != UNSURE)).astype(np.float32)
    return Sighting(replace(seen, weights=weights), classes, gaps, is_guess)


def _support(gaps: np.ndarray) -> np.ndarray:
    return np.exp(-((gaps / np.float32(_STEPS * _TOLERANCE)) ** 2))


def _gaps_giving(support: np.ndarray) -> np.ndarray:
    """The inverse of `_support`, as uint8. What has less than the least chance is far away."""
    gaps = _STEPS * _TOLERANCE * np.sqrt(-np.log(support.clip(_LEAST_CHANCE, 1)))
    return np.where(support < _LEAST_CHANCE, 255, gaps.round()).astype(np.uint8)
