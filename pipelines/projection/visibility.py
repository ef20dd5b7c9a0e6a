"""What a camera sees of a mesh or a cloud."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from pipelines.capture.camera import Camera
from pipelines.capture.lens import Lens
from pipelines.files.geometry import Geometry
from pipelines.projection.raster import draw_discs, draw_triangles

NOTHING = -1

# Left, top, right and bottom, in pixels.
Box = tuple[int, int, int, int]

# Discs that reach the fourth neighbour cover 98% of a surface that was sampled at random.
_DISC_NEIGHBOUR = 4
# Outliers have distant neighbours; their discs stop at this multiple of the median.
_LARGEST_DISC = 3.0
# Distortion is smooth, so it is solved on a grid this many pixels apart and interpolated.
_DISTORTION_STEP = 8
# A distorted view is drawn through a pinhole first, which reaches this tangent (76 degrees).
_WIDEST_TANGENT = 4.0


@dataclass(frozen=True, eq=False)
class Sight:
    camera: Camera
    elements: np.ndarray  # (H, W) int32: the face or point seen in each pixel, or NOTHING
    nearness: np.ndarray  # (H, W) float32: 1 / its z depth, or 0

    def paint(self, values: np.ndarray, empty: float = 0) -> np.ndarray:
        """Values per element (N, ...) -> a picture (H, W, ...)."""
        blank = np.full((1, *values.shape[1:]), empty, values.dtype)
        return np.concatenate([values, blank])[self.elements]


class Scene:
    """A geometry, ready to be looked at from many cameras and threads.

    A cloud's points are drawn as discs of `radii` (N,), by default wide enough to close the gaps.
    """

    def __init__(self, geometry: Geometry, radii: np.ndarray | None = None) -> None:
        self.vertices = np.ascontiguousarray(geometry.vertices, np.float64)
        self.faces = geometry.faces
        self._everything = np.ones(geometry.element_count, bool)
        if self.faces is None:
            self.radii = disc_radii(self.vertices) if radii is None else radii.astype(np.float64)
        else:
            self.faces = np.ascontiguousarray(self.faces, np.int32)

    def look(self, camera: Camera, shown: np.ndarray | None = None) -> Sight:
        """Draw all elements, or those that are `shown` (N,) bool."""
        lens = camera.lens
        shown = self._everything if shown is None else shown
        if lens.is_pinhole:
            return Sight(camera, *self._draw(camera, shown))
        pinhole, sources = _undistorted(lens)
        elements, nearness = self._draw(replace(camera, lens=pinhole), shown)
        return Sight(
            camera,
            cv2.remap(elements, sources, None, cv2.INTER_NEAREST, borderValue=NOTHING),
            cv2.remap(nearness, sources, None, cv2.INTER_NEAREST, borderValue=0),
        )

    def _draw(self, camera: Camera, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lens = camera.lens
        projection = lens.matrix @ np.column_stack([camera.rotation, camera.translation])
        elements = np.full((lens.height, lens.width), NOTHING, np.int32)
        nearness = np.zeros(elements.shape, np.float32)
        if self.faces is None:
            radii = self.radii * lens.matrix[0, 0]
            draw_discs(self.vertices, radii, shown, projection, elements, nearness)
        else:
            draw_triangles(self.vertices, self.faces, shown, projection, elements, nearness)
        return elements, nearness


def disc_radii(points: np.ndarray) -> np.ndarray:
    """(N,) radii at which discs on `points` (N, 3) join into a surface."""
    rank = min(_DISC_NEIGHBOUR + 1, len(points))
    radii = KDTree(points).query(points, [rank], workers=-1)[0][:, 0]
    return np.minimum(radii, _LARGEST_DISC * np.median(radii))


def reduced(camera: Camera, longest_side: int) -> Camera:
    """The same view in a frame of at most `longest_side` pixels."""
    width, height = camera.lens.width, camera.lens.height
    scale = min(1.0, longest_side / max(width, height))
    return camera.resized(max(1, round(width * scale)), max(1, round(height * scale)))


def cropped(camera: Camera, box: Box) -> Camera:
    """The view through part of the frame."""
    left, top, right, bottom = box
    lens = camera.lens.to_colmap()
    lens.principal_point_x -= left
    lens.principal_point_y -= top
    lens.width, lens.height = right - left, bottom - top
    return replace(camera, lens=replace(Lens.from_colmap(lens), skew=camera.lens.skew))


def _undistorted(lens: Lens) -> tuple[Lens, np.ndarray]:
    """A pinhole that holds all that `lens` sees, and each pixel's index (H, W, 2) in its frame."""
    step = _DISTORTION_STEP
    # One sample beyond each edge, so that interpolation never has to clamp.
    us, vs = ((np.arange(-1, size // step + 2) + 0.5) * step for size in (lens.width, lens.height))
    rays = lens.rays(np.stack(np.meshgrid(us, vs), axis=-1).reshape(-1, 2))
    tangents = np.nan_to_num(rays[:, :2] / np.maximum(rays[:, 2:], 1e-6), nan=np.inf)
    reached = (np.abs(tangents) < _WIDEST_TANGENT).all(axis=1)
    if not reached.any():
        return Lens.pinhole(1, 1, 1.0), np.full((lens.height, lens.width, 2), -1, np.float32)
    low, high = tangents[reached].min(axis=0), tangents[reached].max(axis=0)
    focal = min(lens.matrix[0, 0], 3 * max(lens.width, lens.height) / (high - low + 1e-9).max())
    width, height = (np.ceil((high - low) * focal).astype(int) + 1).tolist()
    grid = np.where(reached[:, None], (tangents - low) * focal - 0.5, -1e6).astype(np.float32)
    sources = cv2.resize(grid.reshape(len(vs), len(us), 2), None, fx=step, fy=step)
    pinhole = Lens("PINHOLE", width, height, (focal, focal, *(-low * focal).tolist()))
    return pinhole, sources[step : step + lens.height, step : step + lens.width]
