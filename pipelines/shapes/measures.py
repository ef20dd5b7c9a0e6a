"""Geometric descriptors. None depends on a part's pose, its scale or the way its faces point."""

from itertools import combinations_with_replacement, permutations

import cv2
import numpy as np
from scipy.fft import dctn
from scipy.ndimage import gaussian_filter

from pipelines.projection.surface import dot
from pipelines.shapes.part import THINNEST, Part
from pipelines.shapes.pose import SQUARE
from pipelines.shapes.views import View

# Two sides that differ by less than this share were meant to be equal.
_EQUAL = 0.015
_GRID, _WAVES = 32, 7
_WAVE_TRIPLES = tuple(np.array(list(combinations_with_replacement(range(_WAVES), 3))).T)
_PAIRINGS = 3
# A twist of this size is no accident of meshing. Mirror images then lie twice the weight apart.
_CLEAR_HAND, _HAND_WEIGHT = 7e-4, 0.03


def proportions(part: Part) -> np.ndarray:
    """How long and how flat it is, by its box and by its spread, and how much surface it has."""
    positions = part.nodes.positions - part.nodes.mean(part.nodes.positions)
    spreads = np.sqrt(np.maximum(part.nodes.mean(positions**2), THINNEST**2))
    x, y, z = part.reach
    steps = [np.diff(np.log(np.sort(lengths))) for lengths in (part.reach, spreads)]
    return np.hstack([*steps, 2 * np.log(part.area / (8 * (x * y + y * z + z * x)))])


def distances(part: Part) -> np.ndarray:
    """Histograms of the distance between two points: as it is, and stretched to fill a cube."""
    positions, histograms = part.samples.positions, []
    partners = _partners(len(positions))
    for points in (positions, positions / part.reach):
        lengths = np.sqrt(np.square(points - points[partners]).sum(axis=2)).ravel()
        histograms.append(_histogram(lengths / lengths.mean() / 2.6, 24))
    return np.hstack(histograms)


def angles(part: Part) -> np.ndarray:
    """Histograms of the angle between two faces, and of how squarely each faces the middle."""
    normals, positions = part.samples.normals, part.samples.positions / part.reach
    between = np.abs(np.einsum("ni,kni->kn", normals, normals[_partners(len(normals))])).ravel()
    stretched = normals * part.reach
    offsets = np.abs(dot(positions, stretched)) / np.linalg.norm(stretched, axis=1)
    turns = np.arccos(between.clip(0, 1)) / (np.pi / 2)
    return np.hstack([_histogram(turns, 10), _histogram(offsets / 1.25, 11)])


def occupancy(part: Part) -> np.ndarray:
    """(G, G, G): how much of its surface is near each place in its box."""
    cells = np.rint((part.samples.positions / part.reach + 1) / 2 * (_GRID - 1)).astype(int)
    counts = np.bincount(np.ravel_multi_index(tuple(cells.T), (_GRID,) * 3, "clip"), None, _GRID**3)
    return np.sqrt(gaussian_filter(counts.reshape((_GRID,) * 3) / len(cells), 1.2))


def waves(grid: np.ndarray) -> np.ndarray:
    """The strength of the longest waves in an `occupancy`, along whichever axes they run."""
    power = dctn(grid, norm="ortho")[:_WAVES, :_WAVES, :_WAVES] ** 2
    any_way = np.sum([power.transpose(order) for order in permutations(range(3))], axis=0)
    return any_way[_WAVE_TRIPLES] ** 0.35


def symmetries(part: Part, grid: np.ndarray) -> np.ndarray:
    """How each axis mirrors it, turns it into itself, or runs along it; in order of strength."""
    rows = []
    positions, normals = part.samples.positions, part.samples.normals
    for axis in range(3):
        own, others = np.moveaxis(grid, axis, 0), np.delete(np.arange(3), axis)
        swapped = own.transpose(0, 2, 1)
        is_square = np.exp(-np.square(np.diff(np.log(part.reach[others]))[0] / _EQUAL / 2))
        (x, y), (u, v) = positions[:, others].T, normals[:, others].T
        sideways = (x * v - y * u) / np.maximum(np.hypot(x, y), THINNEST)
        diagonal = max(_likeness(own, swapped), _likeness(own, swapped[:, ::-1, ::-1]))
        rows.append(
            [
                _likeness(own, own[::-1]),
                _likeness(own, own[:, ::-1, ::-1]),
                is_square,
                is_square * diagonal,
                is_square * _likeness(own, swapped[:, ::-1]),
                np.exp(-np.square(sideways / (3 * SQUARE))).mean() ** 2,
                _likeness(own[6:-6], own[6:-6].mean(axis=0, keepdims=True)),
            ]
        )
    return np.sort(rows, axis=0).ravel()


def outlines(views: list[View]) -> np.ndarray:
    """How full, hollow, notched and uneven it looks along each axis; in order of strength."""
    rows = []
    for view in views:
        covered = view.covered.astype(np.uint8)
        contours, family = cv2.findContours(covered, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        if not contours:  # A sheet, seen on edge.
            rows.append([0.0] * 6)
            continue
        areas = np.array([cv2.contourArea(contour) for contour in contours]) / covered.size
        is_hole = family[0, :, 3] >= 0
        hull = cv2.convexHull(np.vstack(contours))
        edge = sum(cv2.arcLength(contours[outer], True) for outer in np.flatnonzero(~is_hole))
        rows.append(
            [
                covered.mean(),
                cv2.contourArea(hull) / covered.size,
                np.sqrt(areas[is_hole].sum()),
                np.log1p(np.minimum(areas[is_hole] / 1e-3, 1).sum()) / 2,
                np.log(max(edge, 1) / max(cv2.arcLength(hull, True), 1)),
                view.nearness[view.covered].std(),
            ]
        )
    return np.sort(rows, axis=0).ravel()


def fingerprint(part: Part) -> np.ndarray:
    """Exact integrals over its surface, which tell one size of a part from the next.

    They need no pose and no sampling, so a copy has the same to five digits. The last changes its
    sign in a mirror.
    """
    nodes = part.nodes
    positions = nodes.positions - nodes.mean(nodes.positions)
    variances, axes = np.linalg.eigh(nodes.spread(positions))
    total = variances.sum()
    variances = np.maximum(variances, 0) + total * THINNEST**2
    even = positions @ axes / np.sqrt(variances)
    squares = dot(even, even)
    tails = np.linalg.eigvalsh(nodes.spread(even * np.sqrt(squares)[:, None])) + 1
    third = np.array([(even.T * nodes.weights * column) @ even for column in even.T])
    skews = np.sqrt(np.linalg.eigvalsh(np.einsum("ijk,ljk->il", third, third)).clip(0))
    stretched = positions @ nodes.spread(positions) / total
    twist = dot(nodes.normals, positions) * dot(nodes.normals, np.cross(positions, stretched))
    hand = nodes.mean(twist) / total**1.5 * (-1 if part.is_mirrored else 1)
    lengths = np.diff(np.log(variances)) / 2
    hand = _HAND_WEIGHT * np.tanh(hand / _CLEAR_HAND)
    return np.hstack([lengths, np.log(part.area / total), np.log(tails), skews / 2, hand])


def _partners(count: int) -> np.ndarray:
    """(K, count): others to pair each sample with."""
    return np.random.default_rng(0).integers(count, size=(_PAIRINGS, count))


def _histogram(values: np.ndarray, bins: int) -> np.ndarray:
    """Roots of the shares from 0 to 1. A value is split between two bins, so no edge matters."""
    places = values.clip(0, 1 - 1e-9) * (bins - 1)
    lower, upper_share = places.astype(int), places % 1
    counts = np.bincount(lower, 1 - upper_share, bins) + np.bincount(lower + 1, upper_share, bins)
    return np.sqrt(counts / len(values))


def _likeness(grid: np.ndarray, other: np.ndarray) -> float:
    """1 for equal grids, falling quickly."""
    return np.exp(-15 * np.square(grid - other).sum() / max(np.square(grid).sum(), 1e-12))
