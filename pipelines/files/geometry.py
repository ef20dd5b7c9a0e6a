"""A mesh or a point cloud, with everything that an export has to carry over."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class TextureMap:
    role: str  # its MTL keyword, such as "map_Bump"
    name: str
    image: bytes
    options: str = ""  # MTL's, such as "-bm 0.5"


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    # Red, green, blue and alpha in 0..1.
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    # The encoded image as it was stored, so that exports lose nothing to recompression.
    texture: bytes | None = None
    texture_name: str = ""
    # Normal maps and the like, and each format's own further settings. They are only passed on.
    other_maps: tuple[TextureMap, ...] = ()
    mtl_lines: tuple[str, ...] = ()
    gltf_fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Geometry:
    """Triangles or points in file order and in the file's own coordinates.

    An *element* is what carries a label: a triangle of a mesh, or a point of a cloud.
    """

    vertices: np.ndarray  # (V, 3) float64
    faces: np.ndarray | None = None  # (F, 3) int32; None for a cloud
    colours: np.ndarray | None = None  # (V, 3) uint8, sRGB
    normals: np.ndarray | None = None  # (V, 3) float32
    uvs: np.ndarray | None = None  # (F, 3, 2) float32, origin at the texture's bottom left
    face_materials: np.ndarray | None = None  # (F,) int32, indices into `materials`
    materials: tuple[Material, ...] = ()
    # (F, 3, 3) float32, beside `normals`, where faces disagree about a vertex's normal.
    corner_normals: np.ndarray | None = None
    # (V,) structured: a PLY file's further properties, such as confidence.
    scalars: np.ndarray | None = None
    # A LAS file's laspy.LasData, with the coordinate system, intensities and classes.
    las: Any = None

    @property
    def element_count(self) -> int:
        return len(self.vertices if self.faces is None else self.faces)

    def element_centres(self) -> np.ndarray:
        """(N, 3) float64."""
        if self.faces is None:
            return self.vertices
        first, second, third = self.faces.T
        return (self.vertices[first] + self.vertices[second] + self.vertices[third]) / 3

    def select(self, keep: np.ndarray) -> "Geometry":
        """The elements where `keep` (N,) is true, in their order, without unused vertices."""
        keep = np.asarray(keep, dtype=bool)
        if self.faces is None:
            return self._with_vertices(keep)
        faces = self.faces.compress(keep, axis=0)
        used = np.zeros(len(self.vertices), dtype=bool)
        used[faces] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return replace(
            self._with_vertices(used),
            faces=renumbered[faces],
            uvs=_rows(self.uvs, keep),
            face_materials=_rows(self.face_materials, keep),
            corner_normals=_rows(self.corner_normals, keep),
        )

    def _with_vertices(self, keep: np.ndarray) -> "Geometry":
        return replace(
            self,
            vertices=self.vertices.compress(keep, axis=0),
            colours=_rows(self.colours, keep),
            normals=_rows(self.normals, keep),
            scalars=_rows(self.scalars, keep),
            las=None if self.las is None else self.las[keep],
        )


def concatenate(pieces: Sequence[Geometry]) -> Geometry:
    """Join meshes, or clouds, whose `face_materials` all index the first one's `materials`."""
    if len(pieces) == 1:
        return pieces[0]

    def joined(name: str, rows: str, filler: int = 0) -> Any:
        columns = [getattr(piece, name) for piece in pieces]
        like = next((column for column in columns if column is not None), None)
        if like is None:
            return None
        shapes = [(len(getattr(piece, rows)), *like.shape[1:]) for piece in pieces]
        return np.concatenate(
            [
                np.full(shape, filler, like.dtype) if column is None else column
                for column, shape in zip(columns, shapes, strict=True)
            ]
        )

    faces = joined("faces", "faces")
    if faces is not None:
        starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces[:-1])], dtype=np.int32)
        faces += np.repeat(starts, [piece.element_count for piece in pieces])[:, None]
    return Geometry(
        vertices=joined("vertices", "vertices"),
        faces=faces,
        colours=joined("colours", "vertices", 255),
        normals=joined("normals", "vertices"),
        uvs=joined("uvs", "faces"),
        face_materials=joined("face_materials", "faces"),
        materials=pieces[0].materials,
        corner_normals=joined("corner_normals", "faces"),
        scalars=joined("scalars", "vertices"),
    )


def _rows(values: np.ndarray | None, keep: np.ndarray) -> np.ndarray | None:
    return None if values is None else values.compress(keep, axis=0)
