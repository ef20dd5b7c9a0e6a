"""Depth-buffer kernels. They release the GIL, so threads can draw several views at once.

Both draw the elements that are `shown` (N,) through a pinhole `projection` (3, 4) into `elements`
(H, W) int32 and `nearness` (H, W) float32, which holds 1 / depth and starts at zero.
"""

import math

import numba
import numpy as np


@numba.njit(cache=True, nogil=True)
def draw_triangles(
    vertices: np.ndarray,
    faces: np.ndarray,
    shown: np.ndarray,
    projection: np.ndarray,
    elements: np.ndarray,
    nearness: np.ndarray,
) -> None:
    """Edge functions are homogeneous, so triangles that pass behind the camera need no clipping."""
    height, width = elements.shape
    placed = np.empty((len(vertices), 5))
    outside = np.empty(len(vertices), np.uint8)
    for index in range(len(vertices)):
        x, y, z = _transform(projection, vertices[index])
        placed[index, 0], placed[index, 1], placed[index, 2] = x, y, z
        if z > 0:
            placed[index, 3], placed[index, 4] = x / z - 0.5, y / z - 0.5
        outside[index] = (
            (x < 0) + 2 * (x > width * z) + 4 * (y < 0) + 8 * (y > height * z) + 16 * (z <= 0)
        )
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        if not shown[face] or outside[a] & outside[b] & outside[c]:
            continue
        left, right, top, bottom = 0, width, 0, height
        if not (outside[a] | outside[b] | outside[c]) & 16:
            left, right = _span(placed[a, 3], placed[b, 3], placed[c, 3], width)
            top, bottom = _span(placed[a, 4], placed[b, 4], placed[c, 4], height)
            if left >= right or top >= bottom:
                continue
        ax, ay, a0 = _cross(placed, b, c)
        bx, by, b0 = _cross(placed, c, a)
        cx, cy, c0 = _cross(placed, a, b)
        volume = placed[a, 0] * ax + placed[a, 1] * ay + placed[a, 2] * a0
        if volume == 0:
            continue
        scale = 1 / volume
        for row in range(top, bottom):
            v = row + 0.5
            a_row, b_row, c_row = ay * v + a0, by * v + b0, cy * v + c0
            for column in range(left, right):
                u = column + 0.5
                first = (ax * u + a_row) * scale
                second = (bx * u + b_row) * scale
                third = (cx * u + c_row) * scale
                near = first + second + third
                if min(first, second, third) >= 0 and near > nearness[row, column]:
                    nearness[row, column] = near
                    elements[row, column] = face


@numba.njit(cache=True, nogil=True)
def draw_discs(
    points: np.ndarray,
    radii: np.ndarray,
    shown: np.ndarray,
    projection: np.ndarray,
    elements: np.ndarray,
    nearness: np.ndarray,
) -> None:
    """`radii` (N,) are in pixels at depth 1. Every point in the frame covers its own pixel."""
    height, width = elements.shape
    for index in range(len(points)):
        x, y, z = _transform(projection, points[index])
        if z <= 0 or not shown[index]:
            continue
        u, v = x / z - 0.5, y / z - 0.5
        # A stray point right before the lens must not blot out the view.
        radius = min(max(radii[index] / z, math.sqrt(0.5)), max(width, height) / 16)
        left, right = _span(u - radius, u, u + radius, width)
        top, bottom = _span(v - radius, v, v + radius, height)
        near = 1 / z
        for row in range(top, bottom):
            for column in range(left, right):
                inside = (column - u) ** 2 + (row - v) ** 2 <= radius**2
                if inside and near > nearness[row, column]:
                    nearness[row, column] = near
                    elements[row, column] = index


@numba.njit(inline="always")
def _transform(matrix: np.ndarray, point: np.ndarray) -> tuple[float, float, float]:
    x, y, z = point[0], point[1], point[2]
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
    )


@numba.njit(inline="always")
def _cross(rows: np.ndarray, i: int, j: int) -> tuple[float, float, float]:
    return (
        rows[i, 1] * rows[j, 2] - rows[i, 2] * rows[j, 1],
        rows[i, 2] * rows[j, 0] - rows[i, 0] * rows[j, 2],
        rows[i, 0] * rows[j, 1] - rows[i, 1] * rows[j, 0],
    )


@numba.njit(inline="always")
def _span(a: float, b: float, c: float, size: int) -> tuple[int, int]:
    """The range of pixel indices that lie between the least and the greatest of three."""
    low, high = min(max(min(a, b, c), 0.0), size), max(min(max(a, b, c), size - 1.0), -1.0)
    return math.ceil(low), math.floor(high) + 1
