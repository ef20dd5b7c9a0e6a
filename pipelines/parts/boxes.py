"""The oriented box around a part."""

from dataclasses import dataclass

import cv2
import numpy as np

# The box is turned to fit this many of the points, starting from this many of the normals.
_SAMPLE = 2000
_STARTS = 12
_TURNS = 4


@dataclass(frozen=True, eq=False)
class Box:
    centre: np.ndarray  # (3,)
    axes: np.ndarray  # (3, 3): a right-handed frame in rows, the longest side's first
    size: np.ndarray  # (3,) whole lengths


def oriented_box(points: np.ndarray, normals: np.ndarray, stray_share: float = 0.0) -> Box:
    """The box of least surface around `points` (N, 3), less `stray_share` of them on each side.

    Principal axes would be arbitrary for a cube. They are only tried, with some `normals` (M, 3).
    """
    middle = points.mean(axis=0)
    points = points - middle
    sample = points[:: 1 + len(points) // _SAMPLE]
    principal = np.linalg.eigh(sample.T @ sample)[1].T
    sample = sample[_are_within(sample @ principal.T, stray_share)]
    sample = (sample / (np.abs(sample).max() or 1.0)).astype(np.float32)
    starts = [*principal, *(n for n in normals[:: 1 + len(normals) // _STARTS] if n.any())]
    axes = min((_settled(sample, start) for start in starts), key=lambda a: _surface(sample @ a.T))
    low, high = np.quantile(points @ axes.T, [stray_share, 1 - stray_share], axis=0)
    centre, order = middle + (low + high) / 2 @ axes, np.argsort(low - high)
    first, second, _ = axes[order]
    return Box(centre, np.array([first, second, np.cross(first, second)]), (high - low)[order])


def _settled(points: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Axes (3, 3), found by turning to the smallest rectangle about each of them in turn."""
    axes = np.linalg.svd(axis[None])[2]
    for _ in range(_TURNS):
        angle = np.radians(cv2.minAreaRect((points @ axes[1:].T).astype(np.float32))[2])
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        axes = np.vstack([turn @ axes[1:], axes[0]])
    return axes


def _surface(points: np.ndarray) -> float:
    size = np.ptp(points, axis=0)
    return float(size @ np.roll(size, 1))


def _are_within(points: np.ndarray, share: float) -> np.ndarray:
    low, high = np.quantile(points, [share, 1 - share], axis=0, method="nearest")
    return ((points >= low) & (points <= high)).all(axis=1)
