"""From classes to parts: two solar panels are one class, and two things to grasp."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pipelines.files.labels import BACKGROUND
from pipelines.parts.boxes import Box, oriented_box
from pipelines.projection.canvas import Canvas

# A piece with less than this share of the area of its class's largest is a crumb, and goes with
# the nearest part of that class.
_LEAST_SHARE = 0.03
_MOST_PARTS_OF_A_CLASS = 100
# A cloud is noisy, so this share of its points may lie beyond each side of a box.
_STRAY_SHARE = 0.002


@dataclass(frozen=True, eq=False)
class Part:
    """Measures are in the model's own coordinates, and leave the crumbs out."""

    value: int  # its class
    piece: int  # its rank in that class by area, from 1
    elements: np.ndarray  # indices into the full model
    area: float
    box: Box


def find_parts(canvas: Canvas, labels: np.ndarray, full_labels: np.ndarray) -> list[Part]:
    """Every element of the full model that is not background belongs to one part."""
    surface, site = canvas.surface, canvas.site
    pieces = surface.graph.pieces(labels)
    areas, full_pieces = np.bincount(pieces, surface.areas), site.proxy.to_full(pieces)
    centres, parts = site.geometry.element_centres(), []
    for value in np.setdiff1d(np.flatnonzero(np.bincount(full_labels)), BACKGROUND):
        members = np.flatnonzero(full_labels == value)
        held = np.flatnonzero(np.bincount(full_pieces[members]))
        # A class may be too fine for the canvas, which then has other classes in its place.
        own = np.intersect1d(held, pieces[labels == value])
        main = _largest(own if len(own) else held, areas)
        ranks = np.zeros(len(areas), np.intp)
        ranks[main] = np.arange(1, len(main) + 1)
        found = ranks[full_pieces[members]]
        whole = _with_crumbs(found, centres[members])
        for rank, piece in enumerate(main, 1):
            box = _box(canvas, members[found == rank], surface.normals[pieces == piece])
            area = float(areas[piece]) * site.frame.scale**2
            parts.append(Part(int(value), rank, members[whole == rank], area, box))
    return parts


def _largest(pieces: np.ndarray, areas: np.ndarray) -> np.ndarray:
    pieces = pieces[np.argsort(-areas[pieces])][:_MOST_PARTS_OF_A_CLASS]
    return pieces[areas[pieces] >= _LEAST_SHARE * areas[pieces[0]]]


def _with_crumbs(ranks: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """`ranks` (N,) with each 0 replaced by the nearest other."""
    if ranks.max() == 1 or ranks.all():
        return np.maximum(ranks, 1)
    placed = np.flatnonzero(ranks)
    placed = placed[:: 1 + len(placed) // 20_000]
    whole = ranks.copy()
    whole[ranks == 0] = ranks[placed[KDTree(centres[placed]).query(centres[ranks == 0])[1]]]
    return whole


def _box(canvas: Canvas, elements: np.ndarray, normals: np.ndarray) -> Box:
    geometry, frame = canvas.site.geometry, canvas.site.frame
    if geometry.faces is None:
        box = oriented_box(geometry.vertices[elements], normals, _STRAY_SHARE)
    else:
        corners = np.flatnonzero(np.bincount(geometry.faces[elements].ravel()))
        box = oriented_box(geometry.vertices[corners], normals)
    return Box(box.centre * frame.scale + frame.origin, box.axes, box.size * frame.scale)
