"""From distance functions to triangles, on a grid that is fine at the object and coarse far off."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import find_objects
from skimage.measure import marching_cubes

from pipelines.samples.solids import Solid

# Distances are first taken once for each block of this many nodes a side.
_BLOCK = 4
# The grid would reach _CORE from its centre if it were even; its outer cells grow to reach _REACH.
_CORE, _REACH, _GROWTH = 0.75, 2.4, 6


@dataclass(frozen=True, eq=False)
class Grid:
    centre: np.ndarray  # (3,)
    nodes: int  # along each side; a multiple of _BLOCK

    @property
    def finest_cell(self) -> float:
        return 2 * _CORE / self.nodes

    def sample(self, solid: Solid) -> np.ndarray:
        """Distances (n, n, n): exact near the surface, and elsewhere only of the right sign."""
        blocks = self.nodes // _BLOCK
        corners = np.indices((blocks,) * 3, dtype=np.float32).reshape(3, -1) * _BLOCK
        middles = corners + (_BLOCK - 1) / 2
        points = self._positions(middles)
        coarse = solid.distance(points)
        outwards = np.sign(middles - self.nodes / 2) * (_BLOCK + 1) / 2
        reach = np.linalg.norm(self._positions(middles + outwards) - points, axis=0)
        near = np.abs(coarse) < reach
        within = np.indices((_BLOCK,) * 3, dtype=np.float32).reshape(3, 1, -1)
        exact = solid.distance(self._positions((corners[:, near, None] + within).reshape(3, -1)))
        field = np.repeat(coarse.astype(np.float32)[:, None], _BLOCK**3, axis=1)
        field[near] = exact.reshape(-1, _BLOCK**3)
        by_block = field.reshape((blocks,) * 3 + (_BLOCK,) * 3)
        return by_block.transpose(0, 3, 1, 4, 2, 5).reshape((self.nodes,) * 3)

    def surface(self, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Vertices (V, 3) float32 and outward faces (F, 3) where `field` is zero."""
        [inside] = find_objects((field < 0).view(np.uint8))
        window = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in inside)
        indices, faces, *_ = marching_cubes(field[window], 0.0)
        indices += [side.start for side in window]
        return np.ascontiguousarray(self._positions(indices.T).T), faces

    def _positions(self, indices: np.ndarray) -> np.ndarray:
        """Node indices (3, N), whole or not -> points (3, N)."""
        even = indices * (2 / (self.nodes - 1)) - 1
        stretch = _CORE + (_REACH - _CORE) * np.abs(even).max(axis=0) ** _GROWTH
        return even * stretch + self.centre.astype(np.float32)[:, None]
