"""Shapes as signed distance functions: negative inside, and never more than the true distance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation
from skimage.measure import points_in_poly

# Samples along each side of the table that holds an outline's distances.
_OUTLINE_SAMPLES = 160
# The step of the differences that give normals: about one sample of that table.
_NORMAL_STEP = 0.005


@dataclass(frozen=True)
class Solid:
    # Points (3, N) float32 -> (N,). Coordinates come first because that is fastest in numpy.
    distance: Callable[[np.ndarray], np.ndarray]

    def __or__(self, other: "Solid") -> "Solid":
        return Solid(lambda p: np.minimum(self.distance(p), other.distance(p)))

    def __and__(self, other: "Solid") -> "Solid":
        return Solid(lambda p: np.maximum(self.distance(p), other.distance(p)))

    def __sub__(self, other: "Solid") -> "Solid":
        return Solid(lambda p: np.maximum(self.distance(p), -other.distance(p)))

    def at(self, points: np.ndarray) -> np.ndarray:
        """Points (N, 3) -> distances (N,)."""
        return self.distance(np.ascontiguousarray(points.T, dtype=np.float32))

    def normals(self, points: np.ndarray) -> np.ndarray:
        """Points (N, 3) -> outward unit vectors (N, 3)."""
        corners = np.array([[1, -1, -1], [-1, -1, 1], [-1, 1, -1], [1, 1, 1]], dtype=np.float32)
        slopes = np.column_stack([self.at(points + _NORMAL_STEP * c) for c in corners]) @ corners
        return slopes / np.linalg.norm(slopes, axis=1, keepdims=True).clip(1e-12)

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Solid":
        offset = _column((x, y, z))
        return Solid(lambda p: self.distance(p - offset))

    def turned(self, axis: str, degrees: float) -> "Solid":
        inverse = Rotation.from_euler(axis, -degrees, degrees=True).as_matrix().astype(np.float32)
        return Solid(lambda p: self.distance(inverse @ p))

    def scaled(self, factors: ArrayLike) -> "Solid":
        """Stretched by one factor, or by one for each axis."""
        column = _column(factors)
        return Solid(lambda p: self.distance(p / column) * column.min())

    def mirrored(self, axis: int) -> "Solid":
        """The half on the positive side of `axis`, and its mirror image."""
        folded = np.arange(3)[:, None] == axis
        return Solid(lambda p: self.distance(np.where(folded, np.abs(p), p)))

    def roughened(self, rng: np.random.Generator, height: float, wavelength: float) -> "Solid":
        bumps = waves(rng, wavelength)
        return Solid(lambda p: self.distance(p) + np.float32(height) * bumps(p))


def waves(rng: np.random.Generator, wavelength: float) -> Callable[[np.ndarray], np.ndarray]:
    """Smooth noise in space: points (3, N) -> (N,), with a standard deviation of about one."""
    count = 8
    directions = rng.normal(0, 3.6 / wavelength, (count, 3)).astype(np.float32)
    phases = _column(rng.uniform(0, 2 * np.pi, count))
    return lambda p: np.sin(directions @ p + phases).sum(axis=0) / 2


def blend(*solids: Solid, fillet: float) -> Solid:
    """A union whose creases are filled in, as a potter or a founder would leave them."""
    width = np.float32(fillet)

    def soft_minimum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.minimum(a, b) - np.maximum(width - np.abs(a - b), 0) ** 2 / (4 * width)

    return Solid(lambda p: reduce(soft_minimum, (solid.distance(p) for solid in solids)))


def ball(radii: ArrayLike) -> Solid:
    """A sphere or an ellipsoid about the origin."""
    return Solid(lambda p: _length(p) - 1).scaled(radii)


def box(low: ArrayLike, high: ArrayLike, rounding: float = 0.015) -> Solid:
    centre = (_column(low) + _column(high)) / 2
    half = _column(high) - centre
    radius = min(np.float32(rounding), half.min())
    return Solid(lambda p: _corner(np.abs(p - centre) - (half - radius)) - radius)


def disc(radius: float, bottom: float, top: float, rounding: float = 0.012) -> Solid:
    """A cylinder about the z axis."""
    return _extruded(lambda xy: _length(xy) - np.float32(radius), bottom, top, rounding)


def slab(outline: ArrayLike, bottom: float, top: float, rounding: float = 0.01) -> Solid:
    """The polygon (K, 2) in x and y, given a thickness."""
    return _extruded(_outline_distance(np.asarray(outline)), bottom, top, rounding)


def lathe(profile: ArrayLike) -> Solid:
    """A smoothed profile (K, 2) of radii and heights, from the axis to the axis, spun about z."""
    outline = _smoothed(np.asarray(profile, dtype=float))
    # Closed beyond the axis, which would otherwise count as surface.
    distance = _outline_distance(np.vstack([outline, outline[[-1, 0]] - (0.15, 0)]))
    return Solid(lambda p: distance(np.stack([_length(p[:2]), p[2]])))


def tube(knots: ArrayLike, smooth: bool = False) -> Solid:
    """A rod through knots (K, 4): x, y, z and the radius there."""
    path = np.asarray(knots, dtype=float)
    rods = [_rod(*ends) for ends in pairwise(_smoothed(path) if smooth else path)]
    return reduce(Solid.__or__, rods)


def _rod(first: np.ndarray, last: np.ndarray) -> Solid:
    start, span = _column(first), _column(last - first)
    direction = span[:3, 0] / max(float(np.square(span[:3]).sum()), 1e-12)

    def distance(p: np.ndarray) -> np.ndarray:
        offset = p - start[:3]
        along = (direction @ offset).clip(0, 1)
        return _length(offset - span[:3] * along) - (start[3] + span[3] * along)

    return Solid(distance)


def _extruded(
    outline: Callable[[np.ndarray], np.ndarray], bottom: float, top: float, rounding: float
) -> Solid:
    middle, half, radius = np.array([(top + bottom) / 2, (top - bottom) / 2, rounding], np.float32)
    return Solid(
        lambda p: (
            _corner(np.stack([outline(p[:2]), np.abs(p[2] - middle) - half]) + radius) - radius
        )
    )


def _outline_distance(polygon: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The signed distance to a polygon (K, 2), tabulated once: points (2, N) -> (N,)."""
    low, high = _column(polygon.min(axis=0) - 0.05), _column(polygon.max(axis=0) + 0.05)
    step = (high - low) / (_OUTLINE_SAMPLES - 1)
    nodes = low + step * np.indices((_OUTLINE_SAMPLES,) * 2, dtype=np.float32).reshape(2, -1)
    edges = tube(np.pad(np.vstack([polygon, polygon[:1]]), ((0, 0), (0, 2))))
    table = edges.distance(np.pad(nodes, ((0, 1), (0, 0))))
    table[points_in_poly(nodes.T, polygon)] *= -1
    table = table.reshape(_OUTLINE_SAMPLES, _OUTLINE_SAMPLES)

    def distance(xy: np.ndarray) -> np.ndarray:
        nearest = xy.clip(low, high)
        inside = map_coordinates(table, (nearest - low) / step, order=1, mode="nearest")
        return np.copysign(np.hypot(inside, _length(xy - nearest)), inside)

    return distance


def _smoothed(path: np.ndarray) -> np.ndarray:
    """Chaikin's corner cutting, twice, keeping both ends."""
    for _ in range(2):
        cuts = np.stack([3 * path[:-1] + path[1:], path[:-1] + 3 * path[1:]], axis=1) / 4
        path = np.vstack([path[0], *cuts, path[-1]])
    return path


def _corner(excess: np.ndarray) -> np.ndarray:
    """The distance to a box, from how far (D, N) points lie past its sides."""
    return _length(np.maximum(excess, 0)) + np.minimum(excess.max(axis=0), 0)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(vectors).sum(axis=0))


def _column(values: ArrayLike) -> np.ndarray:
    return np.asarray(values, dtype=np.float32).reshape(-1, 1)
