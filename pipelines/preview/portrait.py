"""A result from three sides, for the review gallery.

What was cut away shows as a ghost, so that a lost part is as plain as a kept plinth.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from pipelines.preview.pictures import BACKDROP
from pipelines.projection.raster import draw_discs, draw_triangles

# Each view is drawn at twice its size, to smooth its edges.
_SIDE, _DRAWN_SIDE = 320, 640
# Around the vertical and above the horizon, in degrees. The low one shows where the cut runs.
_VIEWS = ((0, 18), (120, 30), (240, 4))
# In radii of the object: how far away the eye is, and how much of the background is drawn.
_DISTANCE, _GHOST_REACH = 5.0, 1.5
_FOCAL = 0.46 * _DRAWN_SIDE * _DISTANCE
_GHOST_COLOUR, _GHOST_STRENGTH = np.array([86, 180, 233]), 0.22
_CLAY = 215


def portrait(
    preview: Mapping[str, np.ndarray],
    labels: np.ndarray,
    up: np.ndarray,
    colours: np.ndarray | None = None,
) -> np.ndarray:
    """(H, 3H, 3) uint8, from the arrays that `packing` writes and a label for each element.

    `colours` (N, 3) take the place of the model's own.
    """
    kept, (centres, normals, own_colours) = labels > 0, _elements(preview)
    colours = own_colours if colours is None else colours
    subject = centres[kept] if kept.any() else centres
    middle = np.quantile(subject, [0.002, 0.998], axis=0).mean(axis=0)
    radius = np.quantile(np.linalg.norm(subject - middle, axis=1), 0.998) or 1.0
    ghosts = ~kept & (np.linalg.norm(centres - middle, axis=1) < _GHOST_REACH * radius)
    pictures = []
    for turn, rise in np.radians(_VIEWS):
        axes = _camera_axes(preview["centres"][0] - middle, up, turn, rise)
        projection = _projection(axes, middle - _DISTANCE * radius * axes[2])
        light = 0.45 + 0.55 * np.abs(normals @ axes[2])[:, None]
        picture = np.full((_DRAWN_SIDE, _DRAWN_SIDE, 3), BACKDROP)
        ghostly = BACKDROP + _GHOST_STRENGTH * light * (_GHOST_COLOUR - BACKDROP)
        for shown, paint in ((ghosts, ghostly), (kept, colours * light)):
            seen = _draw(preview, shown, projection)
            picture[seen >= 0] = paint[seen[seen >= 0]]
        pictures.append(cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA))
    return np.hstack(pictures).astype(np.uint8)


def _elements(preview: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Centres, unit normals and colours, each (N, 3)."""
    positions = preview["positions"]
    colours = preview.get("colours", np.full(positions.shape, _CLAY))
    if "faces" not in preview:
        return positions, preview["normals"] / 127, colours
    first, second, third = positions[preview["faces"].T]
    normals = np.cross(second - first, third - first)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    return (first + second + third) / 3, normals, colours[preview["faces"][:, 0]]


def _camera_axes(towards: np.ndarray, up: np.ndarray, turn: float, rise: float) -> np.ndarray:
    """(3, 3) rows right, down and forward, `turn` round from the side of `towards`."""
    across = np.linalg.qr(np.column_stack([up, towards, (1, 2, 3)]))[0][:, 1]
    across *= np.sign(across @ towards) or 1
    level = np.cos(turn) * across + np.sin(turn) * np.cross(up, across)
    forward, right = -(np.cos(rise) * level + np.sin(rise) * up), np.cross(up, level)
    return np.array([right, np.cross(forward, right), forward])


def _projection(axes: np.ndarray, eye: np.ndarray) -> np.ndarray:
    half = _DRAWN_SIDE / 2
    lens = np.array([[_FOCAL, 0, half], [0, _FOCAL, half], [0, 0, 1]])
    return lens @ np.column_stack([axes, -axes @ eye])


def _draw(
    preview: Mapping[str, np.ndarray], shown: np.ndarray, projection: np.ndarray
) -> np.ndarray:
    """(H, W) int32: which of the `shown` elements is seen in each pixel, or -1."""
    positions = preview["positions"].astype(np.float64)
    seen = np.full((_DRAWN_SIDE, _DRAWN_SIDE), -1, np.int32)
    nearness = np.zeros(seen.shape, np.float32)
    if "faces" in preview:
        draw_triangles(positions, preview["faces"], shown, projection, seen, nearness)
    else:
        radii = preview["spacings"].astype(np.float64) * _FOCAL
        draw_discs(positions, radii, shown, projection, seen, nearness)
    return seen
