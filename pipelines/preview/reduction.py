"""A copy of a geometry that is small enough for any browser to draw at once."""

import numpy as np
from scipy.spatial import KDTree

from pipelines.core.errors import InputError
from pipelines.files.arrays import distinct_rows
from pipelines.files.geometry import Geometry, Material
from pipelines.files.photos import open_image

MOST_FACES = 400_000
MOST_POINTS = 500_000


def reduce(
    geometry: Geometry, most_faces: int = MOST_FACES, most_points: int = MOST_POINTS
) -> tuple[Geometry, np.ndarray]:
    """The copy, and for each of its elements (N,) the original element that it stands for."""
    count, most = geometry.element_count, most_points if geometry.faces is None else most_faces
    if count <= most:
        return geometry, np.arange(count)
    random = np.random.default_rng(0)
    if geometry.faces is None:
        kept = np.zeros(count, bool)
        kept[random.choice(count, most, replace=False)] = True
        return geometry.select(kept), np.flatnonzero(kept)
    # A closed surface has two faces a vertex; a rough one has a few more.
    seeds = geometry.faces[random.choice(count, int(most / 2.2), replace=False), 0]
    return _collapse(geometry, np.unique(seeds))


def _collapse(mesh: Geometry, seeds: np.ndarray) -> tuple[Geometry, np.ndarray]:
    """Move each vertex to its nearest seed, and keep the faces that still have three corners.

    Seeds are as dense as the mesh is, so a finely made object stays finer than its room, and the
    two sides of a texture seam meet at the same seed.
    """
    assert mesh.faces is not None
    _, nearest = KDTree(mesh.vertices[seeds]).query(mesh.vertices, workers=-1)
    faces = nearest.astype(np.int32)[mesh.faces]
    sources = np.flatnonzero((faces != np.roll(faces, 1, axis=1)).all(axis=1))
    first, _ = distinct_rows(np.sort(faces[sources], axis=1))
    sources = sources[np.sort(first)]
    return Geometry(mesh.vertices[seeds], faces[sources], _colours_at(mesh, seeds)), sources


def _colours_at(mesh: Geometry, vertices: np.ndarray) -> np.ndarray | None:
    """(V, 3) uint8. A texture cannot follow collapsed faces, so it becomes vertex colours."""
    if mesh.faces is None or mesh.uvs is None or mesh.face_materials is None:
        return None if mesh.colours is None else mesh.colours[vertices]
    corners = np.zeros(len(mesh.vertices), np.int64)
    corners[mesh.faces.ravel()] = np.arange(mesh.faces.size)
    uvs = np.nan_to_num(mesh.uvs.reshape(-1, 2)[corners[vertices]]) % 1.0
    materials = mesh.face_materials[corners[vertices] // 3]
    colours = np.full((len(vertices), 3), 200, np.uint8)
    for index, material in enumerate(mesh.materials):
        painted = materials == index
        if (texture := read_texture(material, 2048)) is None:
            colours[painted] = np.multiply(material.colour[:3], 200)
            continue
        height, width = texture.shape[:2]
        columns, rows = (uvs[painted] * (width - 1, height - 1)).round().astype(int).T
        colours[painted] = texture[::-1][rows, columns]
    return colours


def read_texture(material: Material, longest_side: int) -> np.ndarray | None:
    """(H, W, 3) uint8, or None where there is none that can be shown. Exports keep even those."""
    if material.texture is None:
        return None
    try:
        with open_image(material.texture) as image:
            image.thumbnail((longest_side, longest_side))
            return np.asarray(image.convert("RGB"))
    except InputError:
        return None
