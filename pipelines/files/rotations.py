"""Rotation matrices (3, 3) from the forms that files store. SciPy's take half a second to load."""

import numpy as np


def from_quaternion(w: float, x: float, y: float, z: float) -> np.ndarray:
    """The quaternion need not have length 1."""
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], dtype=float)
    return np.eye(3) + 2 * (w * cross + cross @ cross) / (w * w + x * x + y * y + z * z)


def from_angle_axis(vector: np.ndarray) -> np.ndarray:
    """`vector` (3,) lies along the axis, and its length is the angle in radians."""
    half = np.linalg.norm(vector) / 2
    return from_quaternion(np.cos(half), *(vector * np.sinc(half / np.pi) / 2))


def about(axis: str, degrees: float) -> np.ndarray:
    """A right-handed turn about "x", "y" or "z"."""
    return from_angle_axis(np.eye(3)["xyz".index(axis)] * np.radians(degrees))
