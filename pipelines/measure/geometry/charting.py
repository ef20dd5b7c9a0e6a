"""A solved plane made visible: as a grid over the photo, and as a picture to scale."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipelines.core.arithmetic import round_up
from pipelines.measure.geometry.adjoining import beyond_edge
from pipelines.measure.geometry.choosing import spots_on
from pipelines.measure.geometry.method import Solution
from pipelines.measure.geometry.scene import Plane
from pipelines.measure.upright import Upright

# A plane is shown out to this many times the depth of its farthest mark.
_REACH = 1.6
_PROBES, _CELLS, _POINTS_A_LINE = 80, 16, 120
_LONGEST_SIDE = 4096
# The picture's map is worked out at every so many pixels, between which it is as good as linear.
_MAP_STEP = 8
_BLANK = (255, 255, 255)


@dataclass(frozen=True)
class Chart:
    solution: Solution
    name: str  # The plane's.
    size: tuple[int, int]  # The photo's.

    @cached_property
    def plane(self) -> Plane:
        """With axes that run to the right and down, as the camera sees it."""
        plane = self.solution.scene.planes[self.name]
        origin, normal = plane.origin, plane.axes[2] * np.sign(plane.axes[2] @ plane.origin)
        choices = np.concatenate([plane.axes[:2], -plane.axes[:2]])
        across, down = (choices[:, :2] - choices[:, 2:] * origin[:2] / origin[2]).T
        # Its rows should lie level, which on the ground matters more than upright columns.
        right = choices[np.argmax(across / np.hypot(across, down))]
        return Plane(origin, np.array([right, np.cross(normal, right), normal]))

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 2): the least and the greatest of the plane's coordinates that are shown."""
        probes = np.stack(
            np.meshgrid(*np.linspace(0.5, np.subtract(self.size, 0.5), _PROBES).T), -1
        )
        pixels = np.concatenate([probes.reshape(-1, 2), self._spots])
        points = self.solution.scene.locate(pixels, self.name)
        is_shown = self._shows(points)
        is_shown[-len(self._spots) :] = True
        flat = self.plane.flatten(points[is_shown & (points[:, 2] > 0)])
        return np.array([flat.min(axis=0), flat.max(axis=0)])

    def grid(self) -> tuple[float, list[np.ndarray]]:
        """A round side for its squares, and its lines as polylines (N, 2) in pixels."""
        step, lines = round_up(np.ptp(self.bounds, axis=0).max() / _CELLS / 1.5), []
        for axis in range(2):
            low, high = self.bounds[:, axis] / step
            for level in step * np.arange(math.ceil(low), high):
                flat = np.linspace(self.bounds[0], self.bounds[1], _POINTS_A_LINE)
                flat[:, axis] = level
                points = self.plane.lift(flat)
                changes = np.flatnonzero(np.diff(self._shows(points), prepend=False, append=False))
                lines += [
                    self.solution.scene.lens.pixels(points[[*range(start, stop - 1, 8), stop - 1]])
                    for start, stop in changes.reshape(-1, 2)
                ]
        return step, lines

    def rectify(self, photo: Upright) -> tuple[np.ndarray, float]:
        """The plane seen square on, and the round length that each of its pixels covers."""
        lens, extent = self.solution.scene.lens, np.ptp(self.bounds, axis=0)
        finest = 0.7 * self._depths.min() / lens.focal / photo.zoom[0]
        pitch = round_up(max(finest, extent.max() / _LONGEST_SIDE))
        # One cell more on each side, since enlarging the map is inexact in its outermost ones.
        cells = np.ceil(extent / pitch / _MAP_STEP).astype(int) + 2
        steps = np.meshgrid(*((np.arange(count) - 0.5) * _MAP_STEP * pitch for count in cells))
        points = self.plane.lift(self.bounds[0] + np.stack(steps, axis=-1))
        points[..., 2] = np.maximum(points[..., 2], 1e-3 * self._depths.min())
        coarse = np.float32(lens.pixels(points) * photo.zoom - 0.5)
        fine = cv2.resize(coarse, None, fx=_MAP_STEP, fy=_MAP_STEP)[
            _MAP_STEP:-_MAP_STEP, _MAP_STEP:-_MAP_STEP
        ]
        return cv2.remap(photo.picture, fine, None, cv2.INTER_LINEAR, borderValue=_BLANK), pitch

    @cached_property
    def _spots(self) -> np.ndarray:
        return spots_on(self.solution.markup, self.name)

    @cached_property
    def _depths(self) -> np.ndarray:
        depths = self.solution.scene.locate(self._spots, self.name)[:, 2]
        return np.append(depths[depths > 0], self.plane.origin[2])

    def _shows(self, points: np.ndarray) -> np.ndarray:
        """(N,): which of the plane's points (N, 3) are in the photo, and within its edges."""
        markup, pixels = self.solution.markup, self.solution.scene.lens.pixels(points)
        is_shown = (points[:, 2] > 0) & (points[:, 2] < _REACH * self._depths.max())
        is_shown &= np.all((pixels >= 0) & (pixels <= self.size), axis=1)
        for other in markup.planes:
            if self.name in (other.name, other.joins):
                is_shown &= (beyond_edge(markup, other, pixels) > 0) == (self.name == other.name)
        return is_shown


def charts_of(solution: Solution, size: tuple[int, int]) -> list[Chart]:
    return [Chart(solution, name, size) for name in solution.scene.planes]
