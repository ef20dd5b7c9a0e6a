"""A camera and the planes in front of it. Space is the camera's: x right, y down, z forward."""

from dataclasses import dataclass, field

import numpy as np

from pipelines.measure.markup import WALL
from pipelines.measure.sizes import variance_from

# How far points lie off their plane, as a standard deviation and a share of the wall's distance.
_USUAL_RELIEF = 0.001


@dataclass(frozen=True)
class Lens:
    focal: float
    centre: np.ndarray  # (2,)
    # The division model's coefficient, per square pixel. A barrel's is negative.
    bend: float = 0.0
    # Kept apart from the principal point, which slight faults of the lines would otherwise drag.
    bend_centre: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def straighten(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2): where a lens without distortion would have drawn them."""
        offsets = pixels - self.bend_centre
        squares = offsets[..., :1] ** 2 + offsets[..., 1:] ** 2
        return self.bend_centre + offsets / (1 + self.bend * squares)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 3) with a z of 1, from (..., 2)."""
        rays = np.ones((*pixels.shape[:-1], 3))
        rays[..., :2] = (self.straighten(pixels) - self.centre) / self.focal
        return rays

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) from (..., 3) in front of the camera."""
        offsets = self.focal * points[..., :2] / points[..., 2:] + self.centre - self.bend_centre
        squares = offsets[..., :1] ** 2 + offsets[..., 1:] ** 2
        roots = np.sqrt(np.maximum(1 - 4 * self.bend * squares, 0))
        return self.bend_centre + 2 * offsets / (1 + roots)

    def vanishing_point(self, direction: np.ndarray) -> np.ndarray:
        """Homogeneous, among straightened pixels."""
        x, y, z = direction
        return np.array(
            [self.focal * x + self.centre[0] * z, self.focal * y + self.centre[1] * z, z]
        )

    def directions(self, points: np.ndarray) -> np.ndarray:
        """Unit vectors from vanishing points, both (..., 3)."""
        sideways = (points[..., :2] - self.centre * points[..., 2:]) / self.focal
        return unit(np.concatenate([sideways, points[..., 2:]], axis=-1))


@dataclass(frozen=True)
class Plane:
    origin: np.ndarray  # (3,)
    axes: np.ndarray  # (3, 3): two unit rows in the plane, then its normal

    def meet(self, rays: np.ndarray) -> np.ndarray:
        """(..., 3) from (..., 3). Beyond the plane's horizon, z comes out negative."""
        return rays * (self.origin @ self.axes[2] / (rays @ self.axes[2]))[..., None]

    def flatten(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ self.axes[:2].T

    def lift(self, flat: np.ndarray) -> np.ndarray:
        return self.origin + flat @ self.axes[:2]


@dataclass(frozen=True)
class Scene:
    lens: Lens
    planes: dict[str, Plane]
    # Of each family of parallel lines.
    directions: dict[str, np.ndarray]

    def locate(self, pixels: np.ndarray, plane: str) -> np.ndarray:
        return self.planes[plane].meet(self.lens.rays(pixels))

    def relief_error(self, points: np.ndarray, plane: str, relief: float | None) -> np.ndarray:
        """(N, 3): how far along their rays `points` (N, 3) may lie from where the plane is."""
        off = relief or _USUAL_RELIEF * np.linalg.norm(self.planes[WALL].origin)
        return points * off / (points[0] @ self.planes[plane].axes[2])

    def own_variance(
        self, pixels: np.ndarray, plane: str, click: float, relief: float | None, is_area: bool
    ) -> float:
        """What a size's own points (N, 2) add to its variance, were this scene exact."""
        points = self.locate(pixels, plane)
        slips = self.locate(pixels + click * np.eye(2)[:, None], plane) - points
        errors = np.concatenate([slips, self.relief_error(points, plane, relief)[None]])
        return variance_from(points, errors, is_area)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors**2).sum(axis=-1, keepdims=True))


def frame(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(3, 3) right-handed unit rows: `first`, then `second` made square to it, then the third."""
    (a, b, c) = first = unit(first)
    (d, e, f) = second = unit(second - (second @ first) * first)
    return np.array([first, second, [b * f - c * e, c * d - a * f, a * e - b * d]])
