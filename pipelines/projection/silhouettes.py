"""Surface to photo: the mask of a labelled part in any view."""

import cv2
import numpy as np

from pipelines.capture.camera import Camera
from pipelines.projection.surface import Surface, dot
from pipelines.projection.visibility import Box, Scene, Sight, cropped, reduced

# Larger masks are drawn at this size and enlarged: the surface has no finer detail.
_LONGEST_SIDE = 1600
# A detached piece with less than this share of the part's area is a floater, and hides nothing.
_LEAST_OCCLUDER = 0.05
# Nor does a piece that photos see through more often than this.
_MOST_PHANTOM = 0.02


class Silhouettes:
    """Masks of `part` (N,) bool. `surface` is that of `scene`, with normals facing the cameras.

    `phantoms` (N,) says how often photos show the part through each other element, from 0 to 1.
    """

    def __init__(
        self, scene: Scene, surface: Surface, part: np.ndarray, phantoms: np.ndarray | None = None
    ) -> None:
        self.scene, self.part, self.normals = scene, part, surface.normals
        self.offsets = dot(surface.normals, surface.centres)
        pieces = surface.graph.components(~part) + 1
        least = _LEAST_OCCLUDER * surface.areas[part].sum()
        areas = np.bincount(pieces, surface.areas)
        solid = areas >= least
        if phantoms is not None:
            solid &= np.bincount(pieces, surface.areas * phantoms) < _MOST_PHANTOM * areas
        self.occluders = solid[pieces]
        corners = np.flatnonzero(part) if scene.faces is None else np.unique(scene.faces[part])
        self.points = scene.vertices[corners]
        # A cloud's discs bulge and miss thin parts.
        self.is_exact = scene.faces is not None

    def look(self, camera: Camera) -> Sight:
        """The part and what really hides it.

        A surface seen from behind was not there when the photo was taken: it is the table of
        another pass, in which the object lay on its other side.
        """
        facing = self.normals @ camera.centre > self.offsets
        return self.scene.look(camera, self.part | (self.occluders & facing))

    def mask(self, camera: Camera) -> np.ndarray:
        """(H, W) bool."""
        return self.draw(camera)[0].view(bool)

    def draw(
        self, camera: Camera, labels: np.ndarray | None = None
    ) -> tuple[np.ndarray, Sight | None]:
        """(H, W) uint8: 1 on the part, or its `labels` (N,). With the sight, if any is in frame."""
        picture = np.zeros((camera.lens.height, camera.lens.width), np.uint8)
        if not (box := self._bounds(camera)):
            return picture, None
        left, top, right, bottom = box
        sight = self.look(reduced(cropped(camera, box), _LONGEST_SIDE))
        drawn = sight.paint(self.part).view(np.uint8) * np.uint8(255)
        if self.scene.faces is None:
            drawn = self._join_discs(drawn, sight)
        size = (right - left, bottom - top)
        covered = cv2.resize(drawn, size) > 127
        if labels is not None:
            classes = sight.paint(labels) if self.is_exact else self._dots(sight, labels)
            classes = _without_gaps(classes)
            covered = covered * cv2.resize(classes, size, interpolation=cv2.INTER_NEAREST_EXACT)
        picture[top:bottom, left:right] = covered
        return picture, sight

    def _bounds(self, camera: Camera) -> Box | None:
        size = np.array([camera.lens.width, camera.lens.height])
        if not len(self.points):
            return None
        pixels = camera.project(self.points)[0].T
        margin = size.max() / 16 if self.scene.faces is None else 2
        corners = np.array([pixels.min(axis=1) - margin, pixels.max(axis=1) + margin])
        # A part that passes beside the camera may reach anywhere in the frame.
        corners = np.where(np.isnan(corners), np.outer([0, 1], size), corners)
        left, top, right, bottom = np.clip(corners, 0, size).astype(int).ravel().tolist()
        return (left, top, right, bottom) if left < right and top < bottom else None

    def _dots(self, sight: Sight, labels: np.ndarray) -> np.ndarray:
        """Each visible point's label in its own pixel, since its disc overlaps what lies behind."""
        seen = np.flatnonzero(np.bincount(sight.elements.ravel() + 1)[1:])
        pixels = np.nan_to_num(sight.camera.project(self.scene.vertices[seen])[0])
        columns, rows = pixels.clip(0, np.subtract(sight.elements.shape[::-1], 1)).astype(int).T
        dots = np.zeros(sight.elements.shape, np.uint8)
        dots[rows, columns] = labels[seen]
        return dots

    def _join_discs(self, drawn: np.ndarray, sight: Sight) -> np.ndarray:
        """Close the gaps between a cloud's discs, and take back what they add to its outline."""
        seen = drawn > 0
        if not seen.any():
            return drawn
        radii = self.scene.radii[sight.elements[seen]] * sight.nearness[seen]
        radius = min(float(np.median(radii)) * sight.camera.lens.matrix[0, 0], len(drawn) / 16)
        grown = cv2.distanceTransform(255 - drawn, cv2.DIST_L2, 3) <= radius
        inner = cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 3) > 2 * radius
        return inner.view(np.uint8) * np.uint8(255)


def _without_gaps(classes: np.ndarray) -> np.ndarray:
    """(H, W) uint8 with each 0 replaced by the nearest class, and with no speckle."""
    is_gap = classes == 0
    _, nearest = cv2.distanceTransformWithLabels(
        is_gap.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return cv2.medianBlur(np.append(np.uint8(0), classes[~is_gap])[nearest], 3)
