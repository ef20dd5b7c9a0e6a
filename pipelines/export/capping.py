"""Closing the openings that a cut leaves in a mesh."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipelines.export.triangulation import triangulate
from pipelines.files.arrays import distinct_rows
from pipelines.files.geometry import Geometry, Material
from pipelines.projection.surface import unit

_CAP_MATERIAL = Material("cut", colour=(0.6, 0.6, 0.6, 1.0))


def close_cut(mesh: Geometry, keep: np.ndarray, least_share: float = 0) -> Geometry:
    """The faces in `keep` (F,), followed by caps that use only the vertices of the rim.

    An opening is capped where the cut made more than `least_share` of its rim. That is often
    little, since a scan has a gap in the shadow under an object.
    """
    assert mesh.faces is not None
    # Textured meshes repeat their vertices at seams, so edges are matched by position.
    chosen, places = distinct_rows(mesh.vertices + 0.0)
    points, faces = mesh.vertices[chosen], places[mesh.faces]
    kept_edges = _edges(faces[keep])
    rim = _unpaired(kept_edges)
    on_rim = np.zeros(len(points), dtype=bool)
    on_rim[rim] = True
    cut, existing = (_pairs_among(edges, on_rim) for edges in (_edges(faces[~keep]), kept_edges))

    def is_cut(loop: np.ndarray) -> bool:
        following = np.roll(loop, -1)
        lengths = np.linalg.norm(points[following] - points[loop], axis=1)
        made = [(b, a) in cut for a, b in zip(loop.tolist(), following.tolist(), strict=True)]
        return lengths[made].sum() > least_share * lengths.sum()

    # A cap runs along each rim edge the other way, as a neighbouring face would.
    caps = triangulate(points, [loop[::-1] for loop in _loops(rim) if is_cut(loop)], existing)
    kept_vertex = np.zeros(len(points), np.int32)
    kept_vertex[faces[keep]] = mesh.faces[keep]
    capped = _with_faces(mesh, kept_vertex[caps])
    return capped.select(np.concatenate([keep, np.ones(len(caps), dtype=bool)]))


def _edges(faces: np.ndarray) -> np.ndarray:
    """(3F, 2), each in its face's direction."""
    return faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def _pairs_among(edges: np.ndarray, wanted: np.ndarray) -> set[tuple[int, int]]:
    return set(map(tuple, edges[wanted[edges[:, 0]] & wanted[edges[:, 1]]].tolist()))


def _unpaired(edges: np.ndarray) -> np.ndarray:
    """What is left (R, 2) when opposite edges cancel. It forms loops, however broken the mesh."""
    starts, ends = edges[edges[:, 0] != edges[:, 1]].astype(np.int64).T
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    # Each key holds both ends, and in its last bit the direction.
    keys = np.sort(low << 32 | high << 1 | (starts < ends))
    firsts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    surplus = np.add.reduceat(2 * (keys & 1) - 1, firsts)
    left, surplus = keys[firsts[surplus != 0]], surplus[surplus != 0]
    rising = np.column_stack([left >> 32, left >> 1 & 0x7FFFFFFF])
    return np.repeat(np.where(surplus[:, None] > 0, rising, rising[:, ::-1]), abs(surplus), axis=0)


def _loops(edges: np.ndarray) -> Iterator[np.ndarray]:
    """Join directed `edges` (R, 2) into loops of vertices, none of which visits one twice."""
    onward = defaultdict(list)
    for start, end in edges.tolist():
        onward[start].append(end)
    for first in list(onward):
        path, steps = [first], {first: 0}
        while onward[path[-1]]:
            vertex = onward[path[-1]].pop()
            if vertex in steps:
                yield np.array(path[steps[vertex] :])
                while path[-1] != vertex:
                    del steps[path.pop()]
            else:
                steps[vertex] = len(path)
                path.append(vertex)


def _with_faces(mesh: Geometry, caps: np.ndarray) -> Geometry:
    """Add `caps` (C, 3), flat shaded and, where the mesh has materials, in a plain one."""
    assert mesh.faces is not None
    capped = replace(mesh, faces=np.vstack([mesh.faces, caps]))
    if mesh.uvs is not None:
        capped = replace(capped, uvs=np.vstack([mesh.uvs, np.zeros((len(caps), 3, 2), np.float32)]))
    if mesh.face_materials is not None:
        plain = np.full(len(caps), len(mesh.materials), np.int32)
        capped = replace(
            capped,
            face_materials=np.concatenate([mesh.face_materials, plain]),
            materials=(*mesh.materials, _CAP_MATERIAL),
        )
    if mesh.normals is not None:
        first, second, third = mesh.vertices[caps.T]
        flat = unit(np.cross(second - first, third - first)).astype(np.float32)
        smooth = mesh.normals[mesh.faces] if mesh.corner_normals is None else mesh.corner_normals
        capped = replace(
            capped, corner_normals=np.vstack([smooth, flat[:, None].repeat(3, axis=1)])
        )
    return capped
