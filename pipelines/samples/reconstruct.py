"""The mesh that photogrammetry would make of a scene, and its true labels."""

import fast_simplification
import numpy as np
from scipy.spatial import KDTree

from pipelines.capture.camera import Camera
from pipelines.files.geometry import Geometry
from pipelines.files.labels import UNSURE
from pipelines.samples.options import Flaws
from pipelines.samples.render import Frame
from pipelines.samples.scene import Part, Scene
from pipelines.samples.solids import waves
from pipelines.samples.surface import Surface

# The surface's roughness, in cells of the grid that it was fused on.
_ROUGHNESS = 0.06
# A point within this share of the distance that a pixel saw is the point that it saw.
_SAME_DISTANCE = 0.02
# Stereo needs two photos of a point.
_LEAST_SIGHTINGS = 2
# Meshing bridges what the photos missed, up to this far from the object.
_BRIDGED = 0.2


def seen_in(frame: Frame, camera: Camera, points: np.ndarray) -> np.ndarray:
    """Which of the points (N, 3) the photo shows: (N,) bool."""
    pixels, _ = camera.project(points.astype(float))
    x, y = pixels.T
    seen = (x >= 0) & (x < camera.lens.width) & (y >= 0) & (y < camera.lens.height)
    x, y = pixels[seen].astype(int).T
    distance = np.linalg.norm(points[seen] - camera.centre, axis=1)
    seen[seen] = distance < frame.distance[y, x] * (1 + _SAME_DISTANCE)
    return seen


def meshed(
    rng: np.random.Generator, scene: Scene, points: np.ndarray, sightings: np.ndarray
) -> np.ndarray:
    """(N,) bool: which points (N, 3) of the scene's surface, each seen so often, the mesh has."""
    to_object, to_background = _distances(scene.parts, points)
    found = (sightings >= _LEAST_SIGHTINGS) | (to_object < _BRIDGED)
    return (to_object < to_background) | found & patchy(rng, points, scene.background_kept, 0.5)


def true_labels(scene: Scene, mesh: Geometry) -> np.ndarray:
    """(F,) uint8: 1 for object, 0 for background, and UNSURE for a face that touches both."""
    if not scene.background_kept:
        return np.ones(mesh.element_count, dtype=np.uint8)
    corners = np.less(*_distances(scene.parts, mesh.vertices))[mesh.faces].sum(axis=1)
    return np.array([0, UNSURE, UNSURE, 1], dtype=np.uint8)[corners]


def patchy(rng: np.random.Generator, points: np.ndarray, share: float, size: float) -> np.ndarray:
    """(N,) bool: about `share` of the points (N, 3), in patches about `size` across."""
    level = waves(rng, size)(points.T) + 0.4 * waves(rng, size / 4)(points.T)
    return level <= np.quantile(level, share) if share else np.zeros(len(points), dtype=bool)


def roughened(rng: np.random.Generator, mesh: Geometry, cell: float) -> Geometry:
    ripples = np.column_stack([waves(rng, 6 * cell)(mesh.vertices.T) for _ in range(3)])
    noise = _ROUGHNESS * cell * (ripples + rng.normal(0, 0.5, ripples.shape))
    return Geometry(mesh.vertices + noise, mesh.faces)


def with_face_count(mesh: Geometry, count: int) -> Geometry:
    """Simplified, then subdivided where `count` is far more than the mesh has."""
    assert mesh.faces is not None
    ratio = count / len(mesh.faces)
    splits = int(np.ceil(np.log2(ratio) / 2)) if ratio > 3 else 0
    vertices, faces = mesh.vertices, mesh.faces
    if len(faces) > count // 4**splits:
        vertices, faces = fast_simplification.simplify(
            vertices, faces, target_count=count // 4**splits
        )
    for _ in range(splits):
        vertices, faces = _subdivided(vertices, faces)
    return Geometry(vertices, faces.astype(np.int32))


def coloured(mesh: Geometry, surface: Surface) -> Geometry:
    """With the paint and the light of the nearest point of `surface` on each vertex."""
    tree = KDTree(surface.vertices, balanced_tree=False, compact_nodes=False)
    nearest = tree.query(mesh.vertices, eps=0.5)[1]
    patch = surface.vertex_patch[nearest]
    uvs = np.empty((len(patch), 2), dtype=np.float32)
    for index, paint in enumerate(surface.paints):
        own = patch == index
        uvs[own] = paint.chart(mesh.vertices[own, None], surface.normals[nearest[own]])[:, 0]
    colours = surface.albedo(patch, *uvs.T) * surface.light[nearest, None]
    return Geometry(mesh.vertices, mesh.faces, colours.clip(0, 255).astype(np.uint8))


def damaged(
    rng: np.random.Generator, mesh: Geometry, labels: np.ndarray, parts: list[Part], flaws: Flaws
) -> tuple[Geometry, np.ndarray]:
    """With holes cut, and with floaters: scraps of the mesh, copied into the air as background."""
    keep = ~patchy(rng, mesh.element_centres(), flaws.holes, size=0.25)
    pieces, piece_labels = [mesh.select(keep)], [labels[keep]]
    centres = mesh.element_centres()
    for origin in rng.choice(centres[labels == 1], flaws.floaters):
        scrap = mesh.select(np.linalg.norm(centres - origin, axis=1) < rng.uniform(0.02, 0.05))
        vertices = scrap.vertices + rng.normal(0, 0.25, 3)
        if min(part.solid.at(vertices).min() for part in parts) > 0.04:
            pieces.append(Geometry(vertices, scrap.faces, scrap.colours))
            piece_labels.append(np.zeros(scrap.element_count, dtype=np.uint8))
    return _joined(pieces), np.concatenate(piece_labels)


def _distances(parts: list[Part], points: np.ndarray) -> list[np.ndarray]:
    """From points (N, 3) to the object, and to the background."""
    return [
        np.min([part.solid.at(points) for part in parts if part.is_object == side], axis=0)
        for side in (True, False)
    ]


def _joined(pieces: list[Geometry]) -> Geometry:
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces[:-1])], dtype=np.int32)
    return Geometry(
        np.vstack([piece.vertices for piece in pieces]),
        np.vstack([piece.faces + start for piece, start in zip(pieces, starts, strict=True)]),
        np.vstack([np.asarray(piece.colours) for piece in pieces]),
    )


def _subdivided(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from trimesh.remesh import subdivide  # Slow to import, and only large captures need it.

    return subdivide(vertices, faces)
