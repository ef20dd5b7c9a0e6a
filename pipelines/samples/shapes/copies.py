"""The same part in another file."""

import numpy as np
from scipy.spatial.transform import Rotation

from pipelines.files.geometry import Geometry

_REMESHED_FACES = 3000


def turned(mesh: Geometry, draw: np.random.Generator) -> Geometry:
    """Turned, scaled and moved, with its faces in another order."""
    assert mesh.faces is not None
    vertices = Rotation.random(rng=draw).apply(mesh.vertices) * np.exp(draw.uniform(-2, 2))
    return Geometry(vertices + draw.normal(size=3) * np.ptp(vertices), draw.permutation(mesh.faces))


def remeshed(mesh: Geometry, draw: np.random.Generator, noise: float = 0) -> Geometry:
    """Turned, with other triangles, of which a third face inwards and one in 200 is missing.

    Vertices stray by `noise`, a share of the part's length.
    """
    from trimesh.remesh import subdivide

    vertices, faces = subdivide(mesh.vertices, mesh.faces)
    while len(faces) < _REMESHED_FACES:
        vertices, faces = subdivide(vertices, faces)
    vertices = vertices + draw.normal(size=vertices.shape) * noise * np.ptp(vertices, axis=0).max()
    faces = faces[draw.random(len(faces)) > 1 / 200].astype(np.int32)
    faces = np.where(draw.random((len(faces), 1)) < 1 / 3, faces[:, ::-1], faces)
    return turned(Geometry(vertices, faces), draw)


def regridded(mesh: Geometry, draw: np.random.Generator, cells: int = 200) -> Geometry:
    """Turned, and simplified by merging the vertices in each cell of a grid along its length."""
    fine = remeshed(mesh, draw)
    assert fine.faces is not None
    places = np.floor(fine.vertices / np.ptp(fine.vertices, axis=0).max() * cells)
    _, merged, counts = np.unique(places, axis=0, return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(merged, column) for column in fine.vertices.T])
    return Geometry(sums / counts[:, None], merged[fine.faces].astype(np.int32))
