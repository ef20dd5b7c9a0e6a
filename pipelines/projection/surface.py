"""A mesh or a cloud as one kind of thing: small oriented elements, joined to their neighbours."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from pipelines.files.geometry import Geometry
from pipelines.projection.graph import Graph

_CLOUD_LINKS = 7
_NORMAL_NEIGHBOURS = 12
# Points further apart than this many usual spacings are not neighbours.
_LONGEST_LINK = 4.0
# A concave bend of this angle (radians) between neighbours brings a cut to a third of its price.
_CREASE_ANGLE = 0.2
# The price of a cut along the sharpest crease, as a share of that across a flat surface.
_CREASE_PRICE = 0.05
# A step of this size in 0..255 colour, between neighbours, halves the price of a cut.
_COLOUR_STEP = 20.0


@dataclass(frozen=True, eq=False)
class Surface:
    centres: np.ndarray  # (N, 3)
    normals: np.ndarray  # (N, 3) unit, or zero for an element with no extent
    areas: np.ndarray  # (N,)
    graph: Graph  # an edge's cost is the length of the border between its elements

    def merged(self, groups: np.ndarray) -> "Surface":
        """One element for each value in `groups` (N,). Its normal is shorter the more it curves."""
        return Surface(
            group_means(groups, self.centres, self.areas),
            group_means(groups, self.normals, self.areas),
            np.bincount(groups, self.areas),
            self.graph.merged(groups),
        )

    def flipped(self, flip: np.ndarray) -> "Surface":
        return replace(self, normals=np.where(flip[:, None], -self.normals, self.normals))

    def crease_prices(self) -> np.ndarray:
        """(E,) 1 where the surface is flat or convex, down to nearly 0 in a concave crease.

        Things meet in concave creases, so that is where a cut should run.
        """
        first, second = self.graph.edges
        weighted = self.normals * self.areas[:, None]
        links = replace(self.graph, costs=np.ones(len(first))).matrix()
        normals = unit(weighted + 0.5 * (links @ weighted))
        along = unit(self.centres[second] - self.centres[first])
        concavity = np.maximum(dot(normals[first] - normals[second], along), 0)
        return _CREASE_PRICE + (1 - _CREASE_PRICE) * np.exp(-concavity / _CREASE_ANGLE)

    def colour_prices(self, colours: np.ndarray) -> np.ndarray:
        """(E,) 1 between equal or unknown (NaN) `colours` (N, 3), and less the more they differ."""
        first, second = self.graph.edges
        steps = np.linalg.norm(colours[first] - colours[second], axis=1)
        return 1 / (1 + np.nan_to_num(steps) / _COLOUR_STEP)


def surface_of(geometry: Geometry) -> Surface:
    """A cloud's normals point either way until they are `flipped` towards the cameras."""
    if geometry.faces is None:
        return _cloud_surface(geometry.vertices)
    first, second, third = geometry.vertices[geometry.faces.T]
    doubled = np.cross(second - first, third - first)
    areas = np.linalg.norm(doubled, axis=1) / 2 + 1e-30
    return Surface((first + second + third) / 3, unit(doubled), areas, _face_graph(geometry))


def group_means(groups: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(G, C) the weighted mean of `values` (N, C) in each of `groups` (N,)."""
    members = csr_array((weights, (groups, np.arange(len(groups)))))
    return (members @ values) / np.maximum(members.sum(axis=1), 1e-30)[:, None]


def dot(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Row by row."""
    return np.einsum("ij,ij->i", these, those)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows at length 1; zero rows stay zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-30)[:, None]


def _face_graph(mesh: Geometry) -> Graph:
    """Faces that share an edge, by position: textured meshes repeat their vertices at seams."""
    assert mesh.faces is not None
    order = np.lexsort(mesh.vertices.T)
    welded = np.empty(len(order), np.int64)
    welded[order] = np.cumsum(np.diff(mesh.vertices[order], axis=0, prepend=np.inf).any(axis=1))
    starts, ends = mesh.faces.ravel(), np.roll(mesh.faces, -1, axis=1).ravel()
    low, high = np.minimum(welded[starts], welded[ends]), np.maximum(welded[starts], welded[ends])
    keys = low * (len(order) + 1) + high
    by_key = np.argsort(keys)
    shared = np.flatnonzero(np.diff(keys[by_key]) == 0)
    sides = by_key[shared]
    lengths = np.linalg.norm(mesh.vertices[starts[sides]] - mesh.vertices[ends[sides]], axis=1)
    edges = np.array([sides // 3, by_key[shared + 1] // 3], np.int32)
    return Graph(len(mesh.faces), edges, lengths)


def _cloud_surface(points: np.ndarray) -> Surface:
    count = len(points)
    ranks = np.arange(1, min(_NORMAL_NEIGHBOURS, count) + 1)
    distances, neighbours = KDTree(points).query(points, ranks, workers=-1)
    offsets = points[neighbours] - points[neighbours].mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(offsets.mT @ offsets)[1][:, :, 0]
    reach = distances[:, -1]
    # A stray point is far from neighbours that are near each other; it stands for little area.
    reach = np.minimum(reach, 1.5 * np.median(reach[neighbours], axis=1))
    reach = np.minimum(reach, _LONGEST_LINK * np.median(reach)) + 1e-15
    spacing = reach * np.sqrt(np.pi / len(ranks))
    ends = neighbours[:, 1 : _CLOUD_LINKS + 1]
    starts = np.broadcast_to(np.arange(count)[:, None], ends.shape)
    near = distances[:, 1 : _CLOUD_LINKS + 1] <= _LONGEST_LINK * spacing[ends]
    edges = np.array([starts[near], ends[near]], np.int32)
    # About four directed links cross each spacing's length of a border.
    links = Graph(count, edges, spacing[edges].min(axis=0) / 4)
    return Surface(points, normals, spacing**2, links.merged(np.arange(count, dtype=np.int32)))
