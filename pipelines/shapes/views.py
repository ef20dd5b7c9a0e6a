"""Pictures of a part in its standard pose: for the network, for measuring, and for people."""

from dataclasses import dataclass

import cv2
import numpy as np
from safetensors.numpy import save

from pipelines.files.geometry import Geometry
from pipelines.preview.reduction import reduce
from pipelines.projection.raster import draw_triangles
from pipelines.projection.surface import unit
from pipelines.shapes.part import Part

# So far off that a view is as good as parallel, and near enough for float32 to order its depths.
_EYE_DISTANCE = 1000
_MARGIN = 1.08
_LAMP = unit(np.array([[0.35, 0.55, 0.76]]))[0]
# A pixel that lies this far behind its neighbours is in full shadow.
_STEP = 0.12
_PICTURE_SIDE = 160
_STEEL = np.array([205, 190, 178])  # Blue, green, red.


@dataclass(frozen=True, eq=False)
class View:
    """Arrays are (side, side)."""

    covered: np.ndarray
    # From -1 at the back of the part to 1 at its front.
    nearness: np.ndarray
    # From 0 to 1, whichever way the triangles face.
    light: np.ndarray

    def shaded(self) -> np.ndarray:
        """Grey from 0 to 1. Depth shows too, or a step that is seen from the front would vanish."""
        steps = cv2.Laplacian(self.nearness, -1).clip(0, _STEP) / _STEP
        lit = (0.3 + 0.7 * self.light) * (0.72 + 0.28 * self.nearness)
        return self.covered * lit * (1 - 0.7 * steps)


def look(vertices: np.ndarray, faces: np.ndarray, towards: tuple[float, ...], side: int) -> View:
    """From the direction `towards`, with the part filling the picture."""
    forward = -unit(np.array([towards], float))[0]
    right = unit(np.cross(forward, [(0, 1, 0) if abs(forward[2]) > 0.99 else (0, 0, 1)]))[0]
    seen = vertices @ np.array([right, np.cross(forward, right), forward]).T
    low, high = seen.min(axis=0), seen.max(axis=0)
    seen = (seen - (low + high) / 2) / (_MARGIN * max((high - low)[:2].max() / 2, 1e-9))
    seen[:, 2] = seen[:, 2].clip(-_EYE_DISTANCE / 2, _EYE_DISTANCE / 2)
    # Each vertex is moved along its ray, which undoes the rasteriser's perspective.
    depths = seen[:, 2:] + _EYE_DISTANCE
    placed = np.hstack([(seen[:, :2] + 1) * side / 2 * depths, depths])
    hits, inverse = np.full((side, side), -1, np.int32), np.zeros((side, side), np.float32)
    draw_triangles(placed, faces, np.ones(len(faces), bool), np.eye(3, 4), hits, inverse)
    covered = hits >= 0
    shown, places = np.unique(hits[covered], return_inverse=True)
    first, second, third = seen[faces[shown].T]
    normals = unit(np.cross(second - first, third - first))
    light, nearness = np.zeros_like(inverse), np.full_like(inverse, -1)
    light[covered] = (np.sign(normals[:, 2]) * (normals @ _LAMP)).clip(0, 1)[places]
    nearness[covered] = (_EYE_DISTANCE - 1 / inverse[covered]) / max(seen[:, 2].max(), 1e-2)
    return View(covered, nearness.clip(-1, 1), light)


def picture(part: Part) -> bytes:
    """A small WebP with a clear background, for galleries."""
    view = look(part.true_vertices(), part.faces, (0.7, -1, 0.8), 2 * _PICTURE_SIDE)
    grey, cover = (shrunk(layer, _PICTURE_SIDE) for layer in (view.shaded(), view.covered))
    colour = (0.25 + grey / np.maximum(cover, 1e-6))[..., None] * _STEEL
    layers = np.dstack([colour, 255 * cover]).clip(0, 255).astype(np.uint8)
    return cv2.imencode(".webp", layers, (cv2.IMWRITE_WEBP_QUALITY, 80))[1].tobytes()


def mesh_file(part: Part) -> bytes:
    """Safetensors with `positions` and `faces`, which static/compare/parts.ts reads."""
    mesh = reduce(Geometry(part.true_vertices(), part.faces))[0]
    assert mesh.faces is not None
    positions = np.ascontiguousarray(mesh.vertices, np.float32)
    return save({"positions": positions, "faces": np.ascontiguousarray(mesh.faces, np.int32)})


def shrunk(layer: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(layer.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
