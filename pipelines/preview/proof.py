"""The geometry drawn over a photo, which shows at a glance whether the poses fit it."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipelines.capture.camera import Camera
from pipelines.capture.capture import View
from pipelines.files.geometry import Geometry
from pipelines.files.photos import turn_upright
from pipelines.projection.framing import aim_point, spread_views
from pipelines.projection.visibility import NOTHING, Scene

_LONGEST_SIDE = 1100
_INK = (86, 220, 255)
# Neighbouring pixels whose depths differ by this share lie on an outline.
_OUTLINE_STEP = 0.025
# More dots than this would hide the photo.
_MOST_DOTS = 25_000


def proof_picture(geometry: Geometry, views: Sequence[View]) -> np.ndarray:
    """(H, W, 3) uint8, upright."""
    view = views[spread_views(views, aim_point(views), 1)[0]]
    picture = view.photo.read(_LONGEST_SIDE).copy()
    draw = _draw_cloud if geometry.faces is None else _draw_mesh
    draw(picture, geometry, view.camera.resized(picture.shape[1], picture.shape[0]))
    return turn_upright(picture, view.photo.orientation)


def _draw_mesh(picture: np.ndarray, mesh: Geometry, camera: Camera) -> None:
    """Outlines everywhere, and the bare surface over the lower right half."""
    assert mesh.faces is not None
    sight = Scene(mesh).look(camera)
    first, second, third = mesh.vertices[mesh.faces.T]
    normals = np.cross(second - first, third - first)
    facing = np.abs(normals @ camera.forward) / (np.linalg.norm(normals, axis=1) + 1e-30)
    clay = sight.paint(np.outer(0.25 + 0.75 * facing, (205, 225, 235)).astype(np.uint8))
    height, width = picture.shape[:2]
    lower_right = np.add.outer(np.arange(height) / height, np.arange(width) / width) > 1
    bare = lower_right & (sight.elements != NOTHING)
    picture[bare] = cv2.addWeighted(picture, 0.25, clay, 0.75, 0)[bare]
    step = sight.nearness - cv2.erode(sight.nearness, np.ones((3, 3)))
    picture[step > _OUTLINE_STEP * sight.nearness] = _INK


def _draw_cloud(picture: np.ndarray, cloud: Geometry, camera: Camera) -> None:
    seen = np.unique(Scene(cloud).look(camera).elements)
    seen = seen[seen != NOTHING][:: len(seen) // _MOST_DOTS + 1]
    pixels, _ = camera.project(cloud.vertices[seen])
    for column, row in pixels[np.isfinite(pixels).all(axis=1)].astype(int).tolist():
        cv2.rectangle(picture, (column, row), (column + 1, row + 1), _INK)
