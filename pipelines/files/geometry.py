"""A mesh or a point cloud, with everything that an export has to carry over."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    # Red, green, blue and alpha in 0..1.
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    # The encoded image as it was stored, so that exports lose nothing to recompression.
    texture: bytes | None = None
    texture_name: str = ""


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
        if self.faces is None:
            return self._with_vertices(keep)
        faces = self.faces[keep]
        used = np.zeros(len(self.vertices), dtype=bool)
        used[faces] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return replace(
            self._with_vertices(used),
            faces=renumbered[faces],
            uvs=_rows(self.uvs, keep),
            face_materials=_rows(self.face_materials, keep),
        )

    def _with_vertices(self, keep: np.ndarray) -> "Geometry":
        return replace(
            self,
            vertices=self.vertices[keep],
            colours=_rows(self.colours, keep),
            normals=_rows(self.normals, keep),
        )


def _rows(values: np.ndarray | None, keep: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[keep]
