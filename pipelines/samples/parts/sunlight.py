"""Photographing an assembly against black, under one parallel light with hard shadows."""

from dataclasses import dataclass

import cv2
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from pipelines.capture.camera import Camera
from pipelines.files.geometry import Geometry
from pipelines.projection.surface import dot, unit
from pipelines.projection.visibility import NOTHING, Scene
from pipelines.samples.parts.finishes import SIDE
from pipelines.samples.parts.pieces import Assembly, joined

_GAMMA = 2.2
# Rays leave this far above the surface, so that it does not stop them itself.
_LIFT = 0.004
_LENS_BLUR = 0.55  # pixels
_SENSOR_NOISE = 2.0  # grey levels


@dataclass(frozen=True, eq=False)
class Light:
    sun: np.ndarray  # (3,) unit, towards it
    # The faint, broad light of a planet or a room: its direction, and its share of the sun's.
    glow: np.ndarray
    glow_strength: float
    exposure: float


class Model:
    """An assembly's triangles, centred on the origin and ready for rays."""

    def __init__(self, assembly: Assembly) -> None:
        whole = joined(assembly.shapes)
        piece = np.repeat(range(len(assembly.shapes)), [len(s.corners) for s in assembly.shapes])
        middle = (whole.corners.min(axis=(0, 1)) + whole.corners.max(axis=(0, 1))) / 2
        self.corners = (whole.corners - middle).astype(np.float32)
        self.radius = float(np.linalg.norm(self.corners, axis=2).max())
        self.labels = np.array(assembly.labels, np.uint8)[piece]
        finishes = assembly.finishes
        uvs = whole.uvs * SIDE / np.array([each.size for each in finishes])[piece, None, None]
        # All that is interpolated across a triangle: (F, 3, position + normal + texel).
        self._at_corners = np.dstack([self.corners, whole.normals, uvs]).astype(np.float32)
        self._piece = piece
        textures = np.array([each.texture for each in finishes], np.float32)
        self._albedo = (textures.clip(0) / 255) ** _GAMMA
        self._gloss = np.array([each.gloss for each in finishes], np.float32)
        vertices = self.corners.reshape(-1, 3)
        faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
        self._scene = Scene(Geometry(vertices, faces))
        self._tracer = EmbreeScene()
        TriangleMesh(self._tracer, vertices, faces)

    def photograph(
        self, rng: np.random.Generator, camera: Camera, light: Light
    ) -> tuple[np.ndarray, np.ndarray]:
        """A photo (H, W, 3) uint8 RGB, and the class (H, W) of each pixel's centre."""
        # Drawing is far cheaper than casting, so rays go only where there is something to hit.
        rows, columns = np.nonzero(self._scene.look(camera).elements != NOTHING)
        rays = camera.rays(np.column_stack([columns, rows]) + 0.5).astype(np.float32)
        eye = np.tile(camera.centre.astype(np.float32), (len(rays), 1))
        hits = self._tracer.run(eye, rays, output=1)
        hit = hits["primID"] >= 0
        faces, second, third = (hits[key][hit] for key in ("primID", "u", "v"))
        weights = np.column_stack([1 - second - third, second, third])
        colours = self.colours(faces, weights, -rays[hit], light)
        picture = np.zeros((camera.lens.height, camera.lens.width, 3), np.uint8)
        mask = np.zeros(picture.shape[:2], np.uint8)
        grain = _SENSOR_NOISE * rng.standard_normal(colours.shape, np.float32)
        picture[rows[hit], columns[hit]] = (colours + grain).clip(0, 255)
        mask[rows[hit], columns[hit]] = self.labels[faces]
        return cv2.GaussianBlur(picture, (3, 3), _LENS_BLUR), mask

    def colours(
        self, faces: np.ndarray, weights: np.ndarray, to_eye: np.ndarray, light: Light
    ) -> np.ndarray:
        """sRGB (N, 3) in 0..255 at barycentric `weights` (N, 3), seen from `to_eye` (N, 3) unit."""
        values = np.einsum("nc,ncv->nv", weights, self._at_corners.take(faces, axis=0))
        points, normals, texels = np.hsplit(values, [3, 6])
        normals = unit(normals) * np.sign(dot(normals, to_eye))[:, None]
        sun = light.sun.astype(np.float32)
        sunlight = (normals @ sun).clip(0)
        lit = np.flatnonzero(sunlight)
        sunlight[lit] *= self.is_clear(points[lit] + _LIFT * normals[lit], sun)
        glow = light.glow_strength * (1 + 0.6 * normals @ light.glow.astype(np.float32))
        piece = self._piece[faces]
        across, down = np.floor(texels).astype(int).T % SIDE
        glint = self._gloss[piece] * dot(normals, unit(to_eye + sun)).clip(0.5) ** 60 * sunlight
        albedo = self._albedo[piece, down, across]
        radiance = albedo * (sunlight + glow + glint)[:, None] + 0.15 * glint[:, None]
        return 255 * (light.exposure * radiance).clip(0, 1) ** (1 / _GAMMA)

    def is_clear(self, points: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """(N,) whether rays from `points` (N, 3) along `directions` (N, 3) or (3,) get away."""
        rays = np.broadcast_to(directions, points.shape).astype(np.float32, order="C")
        origins = points.astype(np.float32) + _LIFT * rays
        return self._tracer.run(origins, rays, query="OCCLUDED") < 0
