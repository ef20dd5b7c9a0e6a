"""Telling scraps that float near the object from real parts that a hole has cut off."""

import numpy as np
from scipy.spatial import KDTree

from pipelines.projection.surface import Surface, dot

# A detached piece with this share of the object's area is no scrap.
_LARGE = 0.03
# A hole may be this wide, as a share of the object's radius.
_WIDEST_GAP = 0.15
# Across a gap, a surface strays from its own plane by this share of the way, and an element or two.
_BEND = 0.4
_SLACK = 1.5
# A part may be cut off from a part that was itself cut off.
_ROUNDS = 3


def without_strays(
    surface: Surface, labels: np.ndarray, certain: np.ndarray, radius: float
) -> np.ndarray:
    """`labels` (N,) less the small detached pieces that do not continue the object's surface.

    A piece that holds a `certain` (N,) element stays.
    """
    elements = np.flatnonzero(labels)
    pieces = surface.graph.within(labels).components()
    areas = np.bincount(pieces, surface.areas[elements])
    accepted = areas >= min(_LARGE * areas.sum(), areas.max(initial=0))
    accepted[pieces[certain[elements]]] = True
    fresh = accepted.copy()
    for _ in range(_ROUNDS):
        if accepted.all() or not fresh.any():
            break
        open_ = ~accepted[pieces]
        continues = _continues(
            surface, elements[open_], elements[fresh[pieces]], _WIDEST_GAP * radius
        )
        counts = np.bincount(pieces[open_], continues, len(areas))
        fresh = counts > 0.2 * np.bincount(pieces)
        accepted |= fresh
    labels = labels.copy()
    labels[elements] = accepted[pieces]
    return labels


def _continues(surface: Surface, these: np.ndarray, those: np.ndarray, gap: float) -> np.ndarray:
    """Whether each of `these` elements lies near, and in line with, the nearest of `those`."""
    tree = KDTree(surface.centres[those], balanced_tree=False, compact_nodes=False)
    distances, nearest = tree.query(surface.centres[these], distance_upper_bound=gap)
    near = np.isfinite(distances)
    nearest = those[np.where(near, nearest, 0)]
    rise = np.abs(dot(surface.centres[these] - surface.centres[nearest], surface.normals[nearest]))
    return near & (rise <= _BEND * distances + _SLACK * np.sqrt(surface.areas[nearest]))
