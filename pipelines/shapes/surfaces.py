"""Points that stand for a surface, however it is cut into triangles and whichever way they face."""

from dataclasses import dataclass

import numpy as np

from pipelines.projection.surface import unit

_SAMPLES = 16_384
# Steps of the R2 sequence, which covers a square evenly from any start.
_EVEN_STEPS = np.array([0.7548776662466927, 0.5698402909980532])
# Dunavant's six points, which integrate any polynomial up to degree 4 over a triangle exactly.
_NODES = np.vstack([a + (1 - 3 * a) * np.eye(3) for a in (0.445948490915965, 0.091576213509771)])
_NODE_WEIGHTS = np.repeat([0.223381589678011, 0.109951743655322], 3)
# Past this count, triangles are small enough for their centres to do as well.
_MOST_FACES_WITH_NODES = 100_000


@dataclass(frozen=True, eq=False)
class Points:
    positions: np.ndarray  # (N, 3)
    normals: np.ndarray  # (N, 3) unit, to either side
    weights: np.ndarray  # (N,) shares of the area

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the surface, of `values` (N, K) or (N,)."""
        return self.weights @ values

    def spread(self, vectors: np.ndarray) -> np.ndarray:
        """(3, 3): the mean outer product of `vectors` (N, 3)."""
        return (vectors.T * self.weights) @ vectors


@dataclass(frozen=True, eq=False)
class Triangles:
    corners: np.ndarray  # (F, 3, 3)
    normals: np.ndarray  # (F, 3)
    areas: np.ndarray  # (F,)

    @classmethod
    def of(cls, corners: np.ndarray) -> "Triangles":
        doubled = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        return cls(corners, unit(doubled), np.linalg.norm(doubled, axis=1) / 2)

    def nodes(self) -> Points:
        """Weighted points whose moments, up to the fourth, are exactly the surface's."""
        shares = self.areas / self.areas.sum()
        if len(shares) > _MOST_FACES_WITH_NODES:
            return Points(self.corners.mean(axis=1), self.normals, shares)
        return Points(
            (_NODES @ self.corners).reshape(-1, 3),
            self.normals.repeat(len(_NODES), axis=0),
            np.outer(shares, _NODE_WEIGHTS).ravel(),
        )

    def samples(self) -> Points:
        """Evenly spread points of equal weight."""
        steps, ends = np.arange(_SAMPLES), np.cumsum(self.areas)
        faces = np.searchsorted(ends, (steps + 0.5) / _SAMPLES * ends[-1])
        along, across = (np.outer(steps, _EVEN_STEPS) % 1).T
        along = np.sqrt(along)
        mixes = np.column_stack([1 - along, along * (1 - across), along * across])
        positions = np.einsum("nk,nki->ni", mixes, self.corners[faces])
        return Points(positions, self.normals[faces], np.full(_SAMPLES, 1 / _SAMPLES))
