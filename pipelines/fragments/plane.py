"""The plane in which lumps lie: how a photo maps onto it, and how much of it is in view."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.formats.polygons import fill
from pipelines.files.masks import same_proportions
from pipelines.fragments.spec import Sizing

# Towards the horizon a pixel covers any area at all. So what is more than this many times as far
# from a tilted camera as its rectangle is left out.
FARTHEST = 4
# Outlines often stop a little short of the edge that cuts them. In pixels, and by the photo's size.
_LEAST_RIM, _RIM_SHARE = 2, 0.002
# The side of the map on which a lump is moved about the view.
_CELLS = 128


@dataclass(frozen=True, eq=False)
class Plane:
    # (3, 3) from pixels to millimetres, or to pixels. Its last row gives 1 at the scale's points.
    homography: np.ndarray
    inside: np.ndarray  # (H, W) bool: the pixels that are sized
    reaches_horizon: bool

    @property
    def plain_scale(self) -> float | None:
        """The size of a pixel, where that is the same everywhere."""
        scale = float(self.homography[0, 0])
        return scale if np.array_equal(self.homography, np.diag([scale, scale, 1])) else None

    def place(self, points: np.ndarray) -> np.ndarray:
        """Points (N, 2) of the photo, on the plane."""
        return _transform(points, self.homography)

    def strip_areas(self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The area on the plane of each strip (N,) of pixels within a row."""
        across, down, constant = self.homography[2]
        first, last = (across * x + down * (rows + 0.5) + constant for x in (starts, ends))
        # A homography scales areas by its determinant over w cubed; this is that, integrated.
        mean = (first + last) / (2 * (first * last) ** 2)
        return abs(np.linalg.det(self.homography)) * (ends - starts) * mean

    @cached_property
    def area(self) -> float:
        return float(self.strip_areas(*strips_of(self.inside)[1:]).sum())

    @cached_property
    def rim(self) -> np.ndarray:
        """(H, W) bool. A lump that reaches these pixels counts as cut."""
        depth = max(_LEAST_RIM, round(_RIM_SHARE * max(self.inside.shape)))
        return self.inside & ~_eroded(self.inside, np.ones((2 * depth + 1,) * 2, np.uint8), depth)

    def room_for(self, hull: np.ndarray) -> float:
        """The share of the view's places at which a lump with this hull (K, 2) is not cut."""
        view, cell = self._map
        columns, rows = np.rint((hull - hull.min(axis=0)) / cell).astype(int).T
        corners = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
        corners[rows, columns] = 1
        return float(np.count_nonzero(_eroded(view, corners, 0)) / (np.count_nonzero(view) or 1))

    @cached_property
    def _map(self) -> tuple[np.ndarray, np.ndarray]:
        """The view within its rim as seen from straight above (C, C), and a cell's sides (2,)."""
        clear = self.inside & ~self.rim
        _, rows, starts, ends = strips_of(clear)
        outline = self.place(np.c_[np.r_[starts, ends], np.r_[rows, rows + 1]])
        low, cell = outline.min(axis=0), np.ptp(outline, axis=0) / _CELLS
        centres = low + cell * (np.mgrid[:_CELLS, :_CELLS][::-1].reshape(2, -1).T + 0.5)
        pixels = _transform(centres, np.linalg.inv(self.homography))
        # One pixel of padding stands for all that lies outside the photo.
        x, y = (np.floor(pixels).clip(-1, clear.shape[::-1]).astype(int) + 1).T
        return np.pad(clear, 1)[y, x].reshape(_CELLS, _CELLS), cell


@lru_cache(4)
def plane_of(sizing: Sizing, width: int, height: int) -> Plane:
    """For an upright photo of this size."""
    own_width, own_height = sizing.photo_size or (width, height)
    if not same_proportions((width, height), (own_width, own_height)):
        raise InputError(
            f"This photo is {width} x {height} pixels, and the scale and region were set on one of "
            f"{own_width} x {own_height}.",
            mend="Set them again on a photo of this shape.",
        )
    shrink = own_width / width
    homography = np.eye(3)
    if sizing.unit == "mm":
        homography = _homography(sizing) @ np.diag([shrink, shrink, 1])
    inside = np.ones((height, width), bool)
    if sizing.region:
        polygon = fill([np.reshape(sizing.region, (-1, 2)) / shrink], (width, height))
        inside[:] = False
        inside[polygon.window] = polygon.mask
    across, down, constant = homography[2]
    is_near = across * np.arange(width) > (1 / FARTHEST - constant - down * np.c_[:height])
    plane = Plane(homography, inside & is_near, bool((inside & ~is_near).any()))
    if np.array_equal(plane.rim, plane.inside):
        raise InputError(
            f"Next to nothing of this photo of {width} x {height} pixels is left to size.",
            mend="Check the region and the scale's points.",
        )
    return plane


def strips_of(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The number, row, start and end (N,) of each strip of one number but 0, sorted by number."""
    flat = np.pad(numbers, ((0, 0), (1, 1))).ravel()
    changes = np.flatnonzero(flat[1:] != flat[:-1])
    values = flat[changes + 1]
    order = np.argsort(values, kind="stable")[np.count_nonzero(values == 0) :]
    rows, starts = np.divmod(changes[order], numbers.shape[1] + 2)
    return values[order], rows, starts, starts + changes[order + 1] - changes[order]


def _homography(sizing: Sizing) -> np.ndarray:
    if sizing.corners and sizing.corners_mm:
        corners = np.reshape(sizing.corners, (4, 2))
        rectangle = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * sizing.corners_mm
        # The solver fixes w at the origin, so that must not be a point on the horizon.
        centre, shift = corners.mean(axis=0), np.eye(3)
        shift[:2, 2] = -centre
        pairs = np.array([corners - centre, rectangle], np.float32)
        return cv2.getPerspectiveTransform(*pairs) @ shift
    scale = sizing.mm_per_px
    if sizing.line and sizing.line_mm:
        scale = sizing.line_mm / math.dist(sizing.line[:2], sizing.line[2:])
    return np.diag(np.array([scale, scale, 1]))


def _transform(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def _eroded(mask: np.ndarray, shape: np.ndarray, anchor: int) -> np.ndarray:
    """Where `shape` lies wholly within `mask` (H, W) bool."""
    edge = {"borderType": cv2.BORDER_CONSTANT, "borderValue": 0}
    return cv2.erode(mask.view(np.uint8), shape, anchor=(anchor, anchor), **edge).view(bool)
