"""Taking a photo of a surface in its room."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from pipelines.capture.camera import Camera
from pipelines.capture.lens import Lens
from pipelines.samples.scene import Shot
from pipelines.samples.surface import Surface

# Where a pixel on an outline is sampled again, in pixels from its centre.
_SUBPIXELS = np.array([[-3, -1], [1, -3], [3, 1], [-1, 3]], dtype=np.float32) / 8
# A step in depth of this share between neighbouring pixels is an outline.
_DEPTH_STEP = 0.03
_FAR = 100.0


@dataclass(frozen=True, eq=False)
class Frame:
    picture: np.ndarray  # (H, W, 3) uint8 RGB
    patch: np.ndarray  # (H, W) the surface's patch that each pixel shows, or -1 for the room
    distance: np.ndarray  # (H, W) along each pixel's ray


def render(surface: Surface, room: Surface, shot: Shot) -> Frame:
    lens = shot.camera.lens
    shape = (lens.height, lens.width)
    rays = _pixel_rays(lens)
    # The lamp stays in the room when the object turns.
    lamp = shot.camera.rotation.T @ shot.camera_in_room.rotation @ room.lamps[0]
    glints = surface.highlights(shot.camera.centre, lamp / np.linalg.norm(lamp))

    def trace(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        colours, patch, distance = _shade(surface, glints, shot.camera, rays)
        if len(missed := np.flatnonzero(patch < 0)):
            colours[missed] = _shade(room, None, shot.camera_in_room, rays.take(missed, axis=0))[0]
        return colours, patch, distance

    colours, patch, distance = trace(rays.reshape(-1, 3))
    patch, distance = patch.reshape(shape), distance.reshape(shape)
    rows, columns = np.nonzero((_spread(patch) > 0) | (_spread(distance) > _DEPTH_STEP * distance))
    steps = np.stack([rays[rows, columns + 1], rays[rows + 1, columns]], axis=1)
    centres = rays[rows, columns][:, None]
    extra, *_ = trace((centres + _SUBPIXELS @ (steps - centres)).reshape(-1, 3))
    picture = colours.reshape(*shape, 3)
    picture[rows, columns] = extra.reshape(-1, len(_SUBPIXELS), 3).mean(axis=1)
    return Frame(cv2.GaussianBlur(cv2.convertScaleAbs(picture), (3, 3), 0.45), patch, distance)


def _shade(
    surface: Surface, glints: np.ndarray | None, camera: Camera, rays: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rays (N, 3) in the camera's frame -> colours (N, 3), patches (N,) and distances (N,)."""
    hits = surface.cast(camera.centre, rays @ camera.rotation.astype(np.float32))
    face, missed = hits["primID"], hits["primID"] < 0
    second, third = np.where(missed, 0, hits["u"]), np.where(missed, 0, hits["v"])
    first = 1 - second - third

    def interpolate(at_corners: np.ndarray) -> np.ndarray:
        a, b, c = at_corners.take(face, axis=0).T
        return a * first + b * second + c * third

    patch = surface.face_patch.take(face)
    u, v = (interpolate(surface.uvs[..., axis]) for axis in range(2))
    colours = surface.albedo(patch, u, v)
    light = interpolate(surface.light.take(surface.faces))
    colours *= cv2.merge([light] * 3).reshape(-1, 3)
    if glints is not None:
        colours += cv2.merge([interpolate(glints.take(surface.faces))] * 3).reshape(-1, 3)
    return colours, np.where(missed, -1, patch), np.where(missed, _FAR, hits["tfar"])


def _spread(picture: np.ndarray) -> np.ndarray:
    """(H, W): the range of values around each pixel; zero in the last row and column."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    spread = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, cross)
    spread[-1] = spread[:, -1] = 0
    return spread


@lru_cache(maxsize=1)
def _pixel_rays(lens: Lens) -> np.ndarray:
    """(H, W, 3) float32."""
    pixels = np.indices((lens.height, lens.width))[::-1].reshape(2, -1).T + 0.5
    return lens.rays(pixels).astype(np.float32).reshape(lens.height, lens.width, 3)
