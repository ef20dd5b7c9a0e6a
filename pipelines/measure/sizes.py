"""Lengths and areas of points in space, with their intervals. Both methods end here."""

import math
from dataclasses import dataclass

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.units import Unit, format_length
from pipelines.measure.markup import Segment

# Standard deviations to either side that hold 95%.
COVERAGE_FACTOR = 1.96
# Errors are followed through this share of themselves, over which all is linear.
NUDGE = 0.01


@dataclass(frozen=True)
class Reading:
    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, deviation: float) -> "Reading":
        """Errors here are mostly factors, so the interval is even in the logarithm."""
        factor = math.exp(min(COVERAGE_FACTOR * deviation / (value or math.inf), 10))
        return cls(value, value / factor, value * factor)

    def text(self, unit: Unit, is_area: bool = False) -> str:
        return format_length(self.value, unit, (self.high - self.low) / 2, 1 + is_area)


def size_of(points: np.ndarray, is_area: bool = False) -> np.ndarray:
    """(...) from (..., N, 3): a polyline's length, or a flat polygon's area."""
    if not is_area:
        return np.linalg.norm(np.diff(points, axis=-2), axis=-1).sum(axis=-1)
    spokes = points - points[..., :1, :]
    fan = np.cross(spokes[..., :-1, :], spokes[..., 1:, :])
    return np.linalg.norm(fan.sum(axis=-2), axis=-1) / 2


def variance_from(points: np.ndarray, errors: np.ndarray, is_area: bool = False) -> float:
    """Of the size of (N, 3), where each point has its own independent `errors` (E, N, 3)."""
    one_at_a_time = np.eye(len(points))[:, :, None] * errors[:, None]
    changes = size_of(points + NUDGE * one_at_a_time, is_area) - size_of(points, is_area)
    return float(np.sum(changes**2)) / NUDGE**2


def pixels_of(mark: Segment) -> np.ndarray:
    """(N, 2). An outline with loops is refused, since their areas would cancel each other."""
    pixels = np.array(mark.points)
    if mark.is_area and _crosses_itself(pixels):
        raise InputError(
            f"The outline of “{mark.name}” crosses itself.", mend="Give its corners in order."
        )
    return pixels


def _crosses_itself(polygon: np.ndarray) -> bool:
    starts, sides = polygon, np.roll(polygon, -1, axis=0) - polygon
    offsets = starts - starts[:, None]
    turns = sides[:, None, 0] * offsets[..., 1] - sides[:, None, 1] * offsets[..., 0]
    straddles = turns * np.roll(turns, -1, axis=1) < -1e-6
    return bool(np.any(straddles & straddles.T))
