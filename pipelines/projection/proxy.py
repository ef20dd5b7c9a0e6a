"""A light stand-in for a large geometry, finest near the origin."""

from dataclasses import dataclass

import numpy as np

from pipelines.files.geometry import Geometry
from pipelines.projection.surface import group_means

_BITS_PER_AXIS = 20


@dataclass(frozen=True, eq=False)
class Proxy:
    geometry: Geometry
    # (N,) a proxy element at the place of each full element; None where nothing was reduced.
    stand_ins: np.ndarray | None = None

    def to_full(self, values: np.ndarray) -> np.ndarray:
        return values if self.stand_ins is None else values[self.stand_ins]


def make_proxy(geometry: Geometry, elements: int, detailed_radius: float) -> Proxy:
    """Merge vertices on a grid until about `elements` are left.

    Cells widen beyond `detailed_radius` from the origin, so that a room does not crowd out the
    object in it.
    """
    if geometry.element_count <= 1.5 * elements:
        return Proxy(geometry)
    distances = np.linalg.norm(geometry.vertices, axis=1, keepdims=True) / detailed_radius + 1e-12
    warped = geometry.vertices * (np.arcsinh(distances) / distances)
    # A mesh has two faces to each vertex.
    cells = elements if geometry.faces is None else elements // 2
    groups = _cells(warped, _cell_size(warped, cells)).astype(np.int32)
    vertices = group_means(groups, geometry.vertices, np.ones(len(groups)))
    if geometry.faces is None:
        return Proxy(Geometry(vertices), groups)
    return _merge_faces(vertices, groups[geometry.faces])


def _merge_faces(vertices: np.ndarray, corners: np.ndarray) -> Proxy:
    first, second, third = corners.T
    whole = corners[(first != second) & (second != third) & (third != first)]
    low, middle, high = np.sort(whole, axis=1).astype(np.int64).T
    faces = whole[np.unique((low * len(vertices) + middle) * len(vertices) + high, True)[1]]
    # A speck that fell into one or two cells stays as a face with no extent.
    lonely = np.setdiff1d(np.flatnonzero(np.bincount(first)), faces).astype(np.int32)
    faces = np.vstack([faces, np.repeat(lonely[:, None], 3, axis=1)])
    face_at = np.empty(len(vertices), np.int32)
    face_at[faces] = np.arange(len(faces), dtype=np.int32)[:, None]
    return Proxy(Geometry(vertices, faces), face_at[first])


def _cell_size(points: np.ndarray, cells: int) -> float:
    """The width at which about `cells` are occupied; on a surface they go as its inverse square."""
    sample = points[np.random.default_rng(0).integers(len(points), size=4 * cells)]
    extent = float(np.ptp(points, axis=0).max()) or 1.0
    size = extent / np.sqrt(cells)
    for _ in range(4):
        size *= np.sqrt((_cells(sample, size).max() + 1) / cells)
        size = max(size, extent / (2**_BITS_PER_AXIS - 1))
    return size


def _cells(points: np.ndarray, size: float) -> np.ndarray:
    """(N,) each point's cell, numbered without gaps."""
    x, y, z = ((points - points.min(axis=0)) / size).astype(np.int64).T
    return np.unique((x << 2 * _BITS_PER_AXIS) | (y << _BITS_PER_AXIS) | z, return_inverse=True)[1]
