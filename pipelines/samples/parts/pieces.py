"""Simple shapes as loose triangles, and the object that is assembled from them."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from pipelines.projection.surface import unit
from pipelines.samples.paints import boxed
from pipelines.samples.parts.finishes import Finish

# A shape with more sides than this is shaded as a round one.
_MOST_FLAT_SIDES = 8


@dataclass(frozen=True, eq=False)
class Shape:
    corners: np.ndarray  # (F, 3, 3)
    normals: np.ndarray  # (F, 3, 3) unit; either side of a triangle may show
    uvs: np.ndarray  # (F, 3, 2) in the shape's own units

    def __add__(self, other: "Shape") -> "Shape":
        return joined([self, other])

    def moved(self, offset: ArrayLike) -> "Shape":
        return replace(self, corners=self.corners + np.asarray(offset))

    def turned(self, axis: str, degrees: float) -> "Shape":
        return self._rotated(Rotation.from_euler(axis, degrees, degrees=True).as_matrix())

    def aimed(self, direction: ArrayLike) -> "Shape":
        """Turned so that its z axis is along `direction`, with its x axis level."""
        x, y, z = np.asarray(direction)
        tilt, heading = np.arctan2(np.hypot(x, y), z), np.arctan2(x, -y)
        return self._rotated(Rotation.from_euler("xz", (tilt, heading)).as_matrix())

    def _rotated(self, matrix: np.ndarray) -> "Shape":
        return replace(self, corners=self.corners @ matrix.T, normals=self.normals @ matrix.T)


@dataclass(eq=False)
class Assembly:
    """An object under construction. `classes` are its parts' names, after "background"."""

    classes: tuple[str, ...]
    shapes: list[Shape] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    finishes: list[Finish] = field(default_factory=list)

    def add(self, part: str, shape: Shape, finish: Finish) -> None:
        self.shapes.append(shape)
        self.labels.append(self.classes.index(part))
        self.finishes.append(finish)


def joined(shapes: list[Shape]) -> Shape:
    return Shape(*(np.vstack([vars(s)[name] for s in shapes]) for name in vars(shapes[0])))


def revolved(profile: ArrayLike, sides: int = 28, stretch: ArrayLike = (1, 1)) -> Shape:
    """Radii and heights (K, 2), spun about z. A side faces along x, at that radius."""
    radii, heights = np.asarray(profile, dtype=float).T
    angles = (np.arange(sides + 1) - 0.5) * 2 * np.pi / sides
    outward = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides + 1)])
    scale, up = np.append(stretch, 1), np.array([0, 0, 1])
    nodes = radii[:, None, None] * outward / np.cos(np.pi / sides) + heights[:, None, None] * up
    band, side = np.indices((len(radii) - 1, sides)).reshape(2, -1, 1, 1)
    rows = (band + np.array([[0, 0, 1], [0, 1, 1]])).reshape(-1, 3)
    columns = (side + np.array([[0, 1, 1], [0, 1, 0]])).reshape(-1, 3)
    facing = outward[columns]
    if sides <= _MOST_FLAT_SIDES:
        middles = unit(outward[:-1] + outward[1:])
        facing = middles[columns.min(axis=1)][:, None].repeat(3, axis=1)
    rise, run = (np.diff(values)[rows[:, 0], None, None] for values in (heights, radii))
    corners = nodes[rows, columns] * scale
    normals = unit(((rise * facing - run * up) / scale).reshape(-1, 3)).reshape(corners.shape)
    return Shape(corners, normals, boxed(1)(corners, normals[:, 0]))


def drum(radius: float, height: float, sides: int = 28, stretch: ArrayLike = (1, 1)) -> Shape:
    """A closed cylinder or prism that stands on the origin."""
    return revolved([(0, 0), (radius, 0), (radius, height), (0, height)], sides, stretch)


def block(width: float, depth: float, height: float) -> Shape:
    """A box that stands on the origin."""
    return drum(0.5, height, 4, (width, depth))


def ball(radius: float) -> Shape:
    angles = np.linspace(0, np.pi, 11)
    return revolved(radius * np.column_stack([np.sin(angles), -np.cos(angles)]), 16)


def rod(start: ArrayLike, end: ArrayLike, radius: float, sides: int = 6) -> Shape:
    span = np.subtract(end, start)
    return drum(radius, float(np.linalg.norm(span)), sides).aimed(span).moved(start)


def hoop(radius: float, thickness: float) -> Shape:
    """A torus about z."""
    angles = np.linspace(0, 2 * np.pi, 11)
    return revolved(thickness * np.column_stack([np.cos(angles), np.sin(angles)]) + (radius, 0))
