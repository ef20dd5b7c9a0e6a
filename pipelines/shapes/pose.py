"""The standard pose: the axes that a part was designed on, found from its surface alone.

Principal axes will not do. A square tube has no preferred ones across it, and an angle's run
askew. So flat and turned faces decide where there are any, and the spread of the surface
settles the rest.
"""

from itertools import product

import numpy as np

from pipelines.shapes.surfaces import Points

# A face counts as square to an axis within about this many radians.
SQUARE = np.radians(4)
# Shares of the area. Less than the first is no sign of design; the second is as good as a tie.
_TELLING_SHARE, _TIED_SHARE = 0.08, 0.02
_AXIS_TRIALS, _POINTS_FOR_TRIALS = 96, 2048
_TURNS = 720
_CORNERS = np.array(list(product((1, -1), repeat=3)))


def standard_axes(samples: Points, nodes: Points) -> np.ndarray:
    """(3, 3) orthonormal rows, the longest first. Mirror images get mirrored axes."""
    middle = nodes.mean(nodes.positions)
    main = _main_axis(samples.normals, _principal_axes(nodes.spread(nodes.positions - middle)))
    plane = np.linalg.svd(main[None])[2][1:]
    second = _best_turn((samples.positions - middle) @ plane.T, samples.normals @ plane.T) @ plane
    axes = np.array([main, second, np.cross(main, second)])
    placed = (nodes.positions - middle) @ axes.T
    spreads = np.sqrt(nodes.mean(placed**2)) + 1e-9
    # All three signs at once, since a Z or a helix is lopsided along no single axis.
    leanings = nodes.mean(_reach(placed / spreads, _CORNERS / 2))
    axes *= _CORNERS[leanings.argmax(), :, None]
    # Spread alone cannot tell a hexagon's corners from its flats, nor extent a cube's sides.
    return axes[np.argsort(-spreads * np.ptp(samples.positions @ axes.T, axis=0))]


def squareness(cosines: np.ndarray) -> np.ndarray:
    """Near 1 where an angle is a multiple of a right angle, and otherwise near 0."""
    squares = cosines**2
    return np.exp(-squares * (1 - squares) / SQUARE**2)


def _principal_axes(spread: np.ndarray) -> np.ndarray:
    """(3, 3) rows, from a covariance. The first is the one that differs most from the others."""
    (least, middle, most), axes = np.linalg.eigh(spread)
    return axes.T if middle**2 > least * most else axes.T[::-1]


def _main_axis(normals: np.ndarray, principal: np.ndarray) -> np.ndarray:
    """(3,) the direction that most of the surface faces or runs along."""
    few = normals[:: len(normals) // _POINTS_FOR_TRIALS]
    facing = normals[:: len(normals) // _AXIS_TRIALS]
    # The ends of a long bar may be too small to be sampled, but its sides cross along it.
    along = np.linalg.eigh(normals.T @ normals)[1].T[:1]
    trials = np.vstack([principal, along, facing])
    support = squareness(few @ trials.T).mean(axis=0)
    # A ball has about 1.5 x SQUARE of its area square to any axis.
    if support.max() < 1.5 * SQUARE + _TELLING_SHARE:
        return principal[0]
    axis = trials[np.argmax(support >= support.max() - _TIED_SHARE / 4)]
    for _ in range(3):  # Towards the faces that face it, and away from those that run along it.
        cosines = normals @ axis
        pull = (normals.T * squareness(cosines) * np.where(cosines**2 > 0.5, 1, -1)) @ normals
        pull += 1e-3 * len(normals) * np.outer(axis, axis)
        axis = np.linalg.eigh(pull)[1][:, -1]
    return axis


def _best_turn(positions: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(2,) the second axis, from positions and normals (N, 2) as seen along the first."""
    turns = np.arange(_TURNS) * 2 * np.pi / _TURNS
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    facing, weights = np.arctan2(normals[:, 1], normals[:, 0]), np.square(normals).sum(axis=1) ** 2
    counts = np.bincount(np.rint(facing / turns[1]).astype(int) % _TURNS, weights, _TURNS)
    kernel = np.fft.rfft(squareness(np.cos(turns)))
    support = np.fft.irfft(np.fft.rfft(counts) * kernel) / len(normals)
    has_flats = support.max() > support.mean() + _TELLING_SHARE
    if has_flats:
        is_peak = (support >= np.roll(support, 1)) & (support >= np.roll(support, -1))
        directions = directions[is_peak & (support >= support.max() - _TIED_SHARE)]
        reach = _reach(positions / (positions.std() or 1), directions).mean(axis=0)
        turn = np.arctan2(*directions[reach.argmax(), ::-1])
        weights = weights * squareness(np.cos(facing - turn))
        turn += np.angle(weights @ np.exp(4j * (facing - turn))) / 4
    else:
        turn = _harmonic_turn(positions @ (1, 1j))
    return np.array([np.cos(turn), np.sin(turn)])


def _harmonic_turn(positions: np.ndarray) -> float:
    """Where the strongest of a round part's lobes points, from complex positions (N,)."""
    lobes = np.arange(2, 9)
    radii = np.abs(positions)
    waves = np.cumprod(np.tile(positions / np.maximum(radii, 1e-30), (lobes[-1], 1)), axis=0)
    strengths = waves[1:] @ radii**2
    best = np.argmax(np.abs(strengths) / lobes)
    return np.angle(strengths[best]) / lobes[best]


def _reach(positions: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """(N, D): how far points (N, K) reach in `directions` (D, K); the outermost count most."""
    return np.exp(np.minimum(positions @ directions.T, 30))
