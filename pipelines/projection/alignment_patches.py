"""Whether two photos show the same thing where a geometry says that they should.

Small patches of the surface are cut from both photos and correlated. That takes no colours from
the geometry and no faces, and is blind to differences in exposure.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from pipelines.capture.camera import Camera
from pipelines.projection.visibility import NOTHING, Scene, Sight

# A patch reaches this many pixels from its centre, and there is one in each cell of a grid.
_RADIUS, _CELL = 6, 10
# Patches whose grey levels vary less than this, beyond an even slope, show nothing to compare.
_LEAST_CONTRAST = 1.5
# Unrelated patches correlate this well a few times in a hundred.
_SAME_PATCH = 0.6
# A surface that is seen more obliquely than this cosine (75 degrees) is too smeared to compare.
_LEAST_FACING = 0.26
# A point this share of its depth behind the nearest surface still counts as seen.
_DEPTH_TOLERANCE = 0.03
# Patches count less the farther they lie from the middle, where the object is. This is the
# Gaussian's deviation, in the photo's sides; patches below the least weight are not worth cutting.
_MIDDLE, _LEAST_WEIGHT = 0.17, 0.05
# A point within this share of its distance from a plane lies on it.
_FLATNESS = 0.012
# How far, in pixels, poorly aimed cameras are followed.
_SLIP = 14
_NORMAL_NEIGHBOURS = 16

_OFFSETS = np.mgrid[-_RADIUS : _RADIUS + 1, -_RADIUS : _RADIUS + 1].reshape(2, -1).astype("f4")
_SLOPES = np.linalg.qr(np.vstack([np.ones_like(_OFFSETS[0]), _OFFSETS]).T)[0]


@dataclass(frozen=True, eq=False)
class Picture:
    grey: np.ndarray  # (H, W) float32, 0 to 255
    camera: Camera  # of that size, in the geometry's frame


class Comparison:
    """The patches that two photos share. Amounts are in patches, weighted towards the middle."""

    def __init__(self, scene: Scene, first: Picture, second: Picture) -> None:
        points, normals, weights = _sample_surface(scene, scene.look(first.camera))
        shared = _shows(scene.look(second.camera), points)
        for picture in (first, second):
            towards = picture.camera.centre - points
            facing = np.abs((towards * normals).sum(axis=1)) / np.linalg.norm(towards, axis=1)
            shared &= facing > _LEAST_FACING
        self.seen, self.shared = float(weights.sum()), float(weights[shared].sum())
        points, normals = points[shared], normals[shared]
        spokes = _patch_spokes(first.camera, points, normals)
        self._patches, contrast = _cut(first.grey, _patch_pixels(first.camera, spokes))
        self._second, self._pixels = second, _patch_pixels(second.camera, spokes)
        self._sight_lines = points - first.camera.centre
        self._points = points

        # Per patch, each (N,):
        self.weights = weights[shared] * (contrast > _LEAST_CONTRAST)
        self.agrees = self._agrees(np.zeros(2))
        tolerances = _FLATNESS * np.linalg.norm(self._sight_lines, axis=1)
        self.stands_out = ~_main_plane(points, normals, self.weights * self.agrees, tolerances)

    def agreeing_after_slip(self) -> tuple[float, float]:
        """The most that agrees when the second photo may slip: as a surface at another depth would
        move it, and in any direction, as only a poorly aimed camera would."""
        if not self.weights.any():
            return 0.0, 0.0
        project, points = self._second.camera.project, self._points
        moves = project(points + 1e-3 * self._sight_lines)[0] - project(points)[0]
        x, y = self.weights @ np.nan_to_num(moves)
        along, across = np.array([[x, y], [-y, x]]) / (np.hypot(x, y) or 1)
        steps = np.arange(-_SLIP, _SLIP + 1, 2)
        amounts = np.array(
            [[self.weights @ self._agrees(a * along + b * across) for a in steps] for b in steps]
        )
        return float(amounts[len(steps) // 2].max()), float(amounts.max())

    def _agrees(self, slip: np.ndarray) -> np.ndarray:
        others, _ = _cut(self._second.grey, self._pixels + slip[:, None, None].astype(np.float32))
        return np.einsum("ij,ij->i", self._patches, others) > _SAME_PATCH


def _main_plane(
    points: np.ndarray, normals: np.ndarray, weights: np.ndarray, tolerances: np.ndarray
) -> np.ndarray:
    """(N,) bool: the points (N, 3) on that one of their own planes which holds the most weight."""
    if not len(points):
        return np.zeros(0, dtype=bool)
    heights = normals @ (points - points[0]).T
    on_plane = np.abs(heights - heights.diagonal()[:, None]) < tolerances
    return on_plane[(on_plane @ weights).argmax()]


def _sample_surface(scene: Scene, sight: Sight) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One visible point (N, 3) in each cell of the photo, with normals (N, 3) and weights (N,)."""
    camera, size = sight.camera, np.array(sight.elements.shape[::-1])
    if scene.faces is None:
        # A cloud's depth is known at its points, and not across the discs that stand for them.
        visible = scene.vertices[np.unique(sight.elements[sight.elements != NOTHING])]
    else:
        y, x = 3 * np.argwhere(sight.elements[::3, ::3] != NOTHING).T
        rays = camera.rays(np.column_stack([x, y]) + 0.5)
        visible = camera.centre + rays / (sight.nearness[y, x] * (rays @ camera.forward))[:, None]
    pixels, _ = camera.project(visible)
    weights = np.exp(-np.square((pixels / size - 0.5) / _MIDDLE).sum(axis=1) / 2)
    inside = np.flatnonzero(weights > _LEAST_WEIGHT)
    if len(inside) < _NORMAL_NEIGHBOURS:
        return np.empty((0, 3)), np.empty((0, 3)), np.empty(0)
    chosen = inside[np.unique(pixels[inside] // _CELL @ (1, size[0]), return_index=True)[1]]
    around = visible[KDTree(visible).query(visible[chosen], _NORMAL_NEIGHBOURS)[1]]
    around -= around.mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(around.mT @ around)[1][..., 0]
    return visible[chosen], normals, weights[chosen]


def _shows(sight: Sight, points: np.ndarray) -> np.ndarray:
    """(N,) bool: which points (N, 3) are in the frame, with nothing in front of them."""
    pixels, depths = sight.camera.project(points)
    shown = np.asarray(((pixels >= 0) & (pixels < sight.nearness.shape[::-1])).all(axis=1))
    x, y = pixels[shown].astype(int).T
    shown[shown] = depths[shown] * sight.nearness[y, x] < 1 + _DEPTH_TOLERANCE
    return shown


def _patch_spokes(camera: Camera, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(3, N, 3): each point, then its plane one pixel to the right and one pixel down."""
    pixels, _ = camera.project(points)
    steps = np.array([[0, 0], [1, 0], [0, 1]])[:, None]
    rays = camera.rays((pixels + steps).reshape(-1, 2)).reshape(3, -1, 3)
    lengths = ((points - camera.centre) * normals).sum(axis=1) / (rays * normals).sum(axis=2)
    return camera.centre + rays * lengths[..., None]


def _patch_pixels(camera: Camera, spokes: np.ndarray) -> np.ndarray:
    """(2, N, S): the column and the row of each of a patch's S samples."""
    pixels = np.nan_to_num(camera.project(spokes.reshape(-1, 3))[0]).astype(np.float32)
    centre, right, down = pixels.reshape(3, -1, 2).mT[..., None]
    return centre - 0.5 + (right - centre) * _OFFSETS[0] + (down - centre) * _OFFSETS[1]


def _cut(grey: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patches (N, S) of unit length with their even slope taken off, and their contrast (N,)."""
    if not pixels.size:
        return pixels[0], np.empty(0)
    patches = cv2.remap(grey, *pixels, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    patches -= patches @ _SLOPES @ _SLOPES.T
    lengths = np.linalg.norm(patches, axis=1)
    return patches / lengths.clip(1e-3)[:, None], lengths / np.sqrt(patches.shape[1])
