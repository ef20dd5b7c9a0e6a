"""A part's file, read and brought into its standard pose."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.companions import Companions
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry
from pipelines.preview.reduction import reduce
from pipelines.projection.surface import surface_of, unit
from pipelines.shapes.pose import standard_axes
from pipelines.shapes.surfaces import Points, Triangles

# The other formats state no unit, and are taken to be in millimetres.
_MILLIMETRES = {".glb": 1000, ".gltf": 1000, ".step": 1000, ".stp": 1000}
_CLOUD_POINTS = 30_000
# In proportion to its length, a part with less area is a line, and none counts as thinner.
_LEAST_AREA, THINNEST = 1e-9, 1e-3
_SHORTEST_MM, _LONGEST_MM = 1e-9, 1e12


@dataclass(frozen=True, eq=False)
class Part:
    """Its box is centred on the origin, and its longest side runs from -1 to 1."""

    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3) int32
    samples: Points
    nodes: Points
    area: float
    millimetres: float  # in one unit
    # Whether the standard pose shows its mirror image.
    is_mirrored: bool

    @property
    def reach(self) -> np.ndarray:
        """(3,) half of its box."""
        return np.maximum(self.vertices.max(axis=0), THINNEST)

    @property
    def size(self) -> np.ndarray:
        """(3,) its box in millimetres, the longest side first."""
        return np.sort(2 * self.millimetres * self.vertices.max(axis=0))[::-1]

    def true_vertices(self) -> np.ndarray:
        """(V, 3) in its own hand, for people: mirrored back along the axis where it shows least."""
        if not self.is_mirrored:
            return self.vertices
        places = self.samples.positions / self.reach
        after, before = np.roll(places, 1, axis=1), np.roll(places, -1, axis=1)
        factors = (1, after, before, after**2, before**2, after * before)
        lopsided = sum(np.abs(self.samples.mean(places * factor)) for factor in factors)
        return self.vertices * np.where(np.arange(3) == np.argmin(lopsided), -1, 1)


def read_part(path: Path) -> Part:
    geometry = read_geometry(path, Companions(path.parent, files=()))
    try:
        return pose_part(geometry, _MILLIMETRES.get(path.suffix.lower(), 1))
    except InputError as error:
        error.file = path
        raise


def pose_part(geometry: Geometry, millimetres: float = 1) -> Part:
    """`millimetres` is the geometry's unit."""
    is_cloud = geometry.faces is None
    if not is_cloud:
        geometry = geometry.select(np.ones(geometry.element_count, bool))
    vertices = geometry.vertices - geometry.vertices[0]
    length = np.abs(vertices).max()
    if length and not _SHORTEST_MM < length * millimetres < _LONGEST_MM:
        raise InputError("No part is so large or so small.", mend="Export it again.")
    vertices, faces = vertices / (length or 1), geometry.faces
    if faces is None:
        vertices, faces = _tiled(vertices)
    triangles = Triangles.of(vertices[faces])
    if triangles.areas.sum() < _LEAST_AREA:
        raise InputError("This file holds no surface.", mend="Export the part as a solid.")
    samples, nodes = triangles.samples(), triangles.nodes()
    axes = standard_axes(samples, nodes)
    turned = vertices @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    middle, half = (low + high) / 2, (high - low).max() / 2

    def posed(points: Points) -> Points:
        positions = (points.positions @ axes.T - middle) / half
        return Points(positions, points.normals @ axes.T, points.weights)

    return Part(
        vertices=(turned - middle) / half,
        faces=faces,
        samples=posed(samples),
        nodes=posed(nodes),
        area=triangles.areas.sum() / half**2,
        millimetres=millimetres * length * half,
        is_mirrored=bool(np.linalg.det(axes) < 0),
    )


def _tiled(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces for a cloud (N, 3): a small square that lies flat at each point."""
    surface = surface_of(reduce(Geometry(points), most_points=_CLOUD_POINTS)[0])
    across = unit(np.cross(surface.normals, np.eye(3)[np.abs(surface.normals).argmin(axis=1)]))
    along = np.cross(surface.normals, across)
    spokes = np.stack([across, along, -across, -along], axis=1)
    corners = surface.centres[:, None] + spokes * np.sqrt(surface.areas)[:, None, None]
    faces = 4 * np.arange(len(corners))[:, None, None] + [[0, 1, 2], [0, 2, 3]]
    return corners.reshape(-1, 3), faces.reshape(-1, 3).astype(np.int32)
