"""Sorting lines into families that are parallel in the world, and so meet at a vanishing point.

Vanishing points are homogeneous pixels (x, y, w), so that they can lie at infinity.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipelines.measure.geometry.lines import Lines

_MOST_FAMILIES, _JUDGES, _PAIRS = 7, 700, 8000
# A quick search, and a thorough one where that finds nothing.
_TRIALS = (300, 1500)
# Allowed on top of a line's own error, for a lens that bends it.
_SLACK = np.radians(0.35)
# Minus the log of the chance that so many lines meet anywhere by accident.
_LEAST_SURPRISE = 1.0
_FEWEST_MEMBERS = 4
# Lines are one edge within this angle and this share of the spread of all lines.
_SAME_ANGLE, _SAME_EDGE = np.radians(2), 0.02
# Pieces of one edge meet everywhere. A family is at least this wide for its length.
_LEAST_BREADTH = 0.03


@dataclass(frozen=True)
class Family:
    point: np.ndarray  # (3,)
    lines: Lines


def misses(ends: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(..., N): the sine of the angle by which lines (N, 2, 2) miss `points` (..., 3)."""
    (x, y), (dx, dy) = (ends[:, 0] + ends[:, 1]).T / 2, (ends[:, 1] - ends[:, 0]).T
    to_x = points[..., :1] - points[..., 2:] * x
    to_y = points[..., 1:2] - points[..., 2:] * y
    return (dx * to_y - dy * to_x) / np.sqrt((dx**2 + dy**2) * (to_x**2 + to_y**2) + 1e-300)


def tolerances(lines: Lines) -> np.ndarray:
    return 2 * lines.errors + _SLACK


def aims_at(lines: Lines, point: np.ndarray) -> np.ndarray:
    return np.abs(misses(lines.ends, point)) < tolerances(lines)


def find_families(lines: Lines) -> list[Family]:
    """The strongest first. A line that suits two families belongs to both."""
    families, rest = [], lines
    for _ in range(_MOST_FAMILIES):
        if (point := strongest_point(rest)) is None:
            break
        if _is_broad(rest[aims_at(rest, point)], point):
            families.append(Family(point, lines[aims_at(lines, point)]))
        rest = rest[np.abs(misses(rest.ends, point)) > 2 * tolerances(rest)]
    return families


def strongest_point(
    lines: Lines, is_possible: Callable[[np.ndarray], np.ndarray] | None = None
) -> np.ndarray | None:
    """Where most lines meet, of the points (M, 3) that are possible; None if chance explains it."""
    if len(lines) < _FEWEST_MEMBERS or len(judges := _distinct(lines)) < _FEWEST_MEMBERS:
        return None
    weights = 1 / judges.errors**2
    pairs = np.random.default_rng(0).choice(len(judges), (2, _PAIRS), p=weights / weights.sum())
    points = np.cross(*equations_of(judges.ends)[pairs[:, pairs[0] != pairs[1]]])
    if is_possible:
        points = points[is_possible(points)]
    # The more crossings there are to choose from, the more one of them has to stand out.
    crossings = len(judges) ** 2 / 2 * len(points) / _PAIRS
    for trials in _TRIALS if len(points) else ():
        closeness = 1 - (misses(judges.ends, points[:trials]) / tolerances(judges)) ** 2
        point = points[np.argmax(np.maximum(closeness, 0) @ (1 / judges.errors))]
        for _ in range(3):
            if len(members := lines[aims_at(lines, point)]) >= _FEWEST_MEMBERS:
                point = meeting_point(members, point)
        if _surprise(judges, point) > np.log(1 + crossings) + _LEAST_SURPRISE:
            return point
    return None


def meeting_point(lines: Lines, near: np.ndarray | None = None) -> np.ndarray:
    """(3,) by least squares. Given a point that is `near` it, the lines' angles are what counts."""
    centre, size = lines.middles.mean(axis=0), lines.ends.std(axis=(0, 1)).max()
    equations = equations_of((lines.ends - centre) / size)
    if near is not None:
        distances = np.linalg.norm(near[:2] - near[2] * lines.middles, axis=1)
        strays = misses(lines.ends, near) / tolerances(lines)
        equations /= (lines.errors * (distances + 0.1 * distances.mean()) * (1 + strays**2))[
            :, None
        ]
    x, y, w = np.linalg.eigh(equations.T @ equations)[1][:, 0]
    return np.array([size * x + centre[0] * w, size * y + centre[1] * w, w])


def equations_of(ends: np.ndarray) -> np.ndarray:
    """(N, 3): each line as the a, b and c of ax + by + c = 0, with a unit normal."""
    points = np.concatenate([ends, np.ones_like(ends[..., :1])], axis=2)
    equations = np.cross(points[:, 0], points[:, 1])
    return equations / np.linalg.norm(equations[:, :2], axis=1, keepdims=True)


def _distinct(lines: Lines) -> Lines:
    """The truest piece of each edge, since a broken branch or wire is only one witness."""
    truest = lines[:_JUDGES]
    (a, b, c), size = equations_of(truest.ends).T, truest.ends.std(axis=(0, 1)).max()
    gaps = np.abs(
        np.outer(a, truest.middles[:, 0]) + np.outer(b, truest.middles[:, 1]) + c[:, None]
    )
    is_same = (gaps < _SAME_EDGE * size) & (np.abs(np.outer(a, b) - np.outer(b, a)) < _SAME_ANGLE)
    return truest[~np.triu(is_same, 1).any(axis=0)]


def _surprise(lines: Lines, point: np.ndarray) -> float:
    """By Chernoff's bound, for lines of random direction, and for the truest few as for all."""
    chances, hits = np.cumsum(2 * tolerances(lines) / np.pi), np.cumsum(aims_at(lines, point))
    hits = np.maximum(hits - 2, chances)  # Any two lines meet.
    return float(np.max(hits * np.log(hits / chances) - hits + chances))


def _is_broad(lines: Lines, point: np.ndarray) -> bool:
    middles = lines.middles - lines.middles.mean(axis=0)
    towards = point[:2] - point[2] * lines.middles.mean(axis=0)
    sideways = middles @ [-towards[1], towards[0]] / np.linalg.norm(towards)
    return bool(sideways.std() > _LEAST_BREADTH * lines.ends.std(axis=(0, 1)).max())
