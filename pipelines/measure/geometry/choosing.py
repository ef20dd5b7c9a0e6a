"""Which lines belong to the wall that is meant. The user's own marks tell: they lie on it."""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from pipelines.measure.geometry.cameras import lens_of
from pipelines.measure.geometry.lines import Lines
from pipelines.measure.geometry.scene import Lens, frame
from pipelines.measure.geometry.vanishing import Family, aims_at, find_families, tolerances
from pipelines.measure.markup import WALL, Markup
from pipelines.measure.optics import Optics

_SPOTS_A_SIDE, _MOST_SIDES = 5, 30
# Lines this near, in shares of the photo's longer side, are all as good as on the spot.
_NEAR = 0.02
# Walls stand side by side, so what is above or below a spot is nearer than it looks.
_STRETCH = np.array([1.0, 0.5])
# Most planes that people measure are walls, and most photos are upright.
_UPRIGHT_ODDS, _MOST_ROLL, _MOST_PITCH = 3.0, np.radians(25), np.radians(55)
# How far from square a wall's two directions may look, in a whole photo and in a cropped one.
_SKEW_WHOLE, _SKEW_CROPPED = np.radians(6), np.radians(14)
# Around the marks, a wall's lines are this many times as common as lines of any one direction.
_LOCAL_ODDS = 2.5
# A wall's family has this many lines, most of them farther from its middle than this share of the
# photo's longer side. The lines of one small sign meet almost anywhere, and so with any stray.
_FEWEST_LINES, _LEAST_SPREAD = 8, 0.025
_NEARBY_SHARE = 0.3
_ZOOMS = np.geomspace(0.3, 4, 25)


@dataclass(frozen=True)
class Pair:
    across: Family
    down: Family
    lens: Lens  # One that shows the two at a right angle.
    score: float
    # Whether its level lines, which tell walls apart, are seen around the marks.
    is_local: bool

    @property
    def axes(self) -> np.ndarray:
        return frame(*self.lens.directions(np.array([self.across.point, self.down.point])))


def spots_on(markup: Markup, plane: str = WALL) -> np.ndarray:
    """(M, 2) pixels that lie on a plane: along its marks, or else along its edges."""
    references = [r.points for r in markup.references if r.plane == plane]
    wanted = [mark.points for mark in markup.wanted if mark.plane == plane]
    edges = [list(p.edge) for p in markup.planes if plane in (p.name, p.joins)]
    # A reference counts twice, so that a few stray segments do not outvote it.
    sides = [side for points in 2 * references + wanted or edges for side in pairwise(points)]
    starts, ends = np.array(sides[:: 1 + len(sides) // _MOST_SIDES]).transpose(1, 0, 2)
    return np.linspace(starts, ends, _SPOTS_A_SIDE).reshape(-1, 2)


def nearness(lines: Lines, spots: np.ndarray, optics: Optics) -> np.ndarray:
    """(N,), which sums to 1: each line's share in what is seen around the spots (M, 2)."""
    offsets = (lines.middles - spots[:, None]) * _STRETCH / max(optics.width, optics.height)
    weights = ((offsets**2).sum(axis=2) + _NEAR**2) ** -1.5 / lines.errors
    return (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)


def likely_pairs(lines: Lines, spots: np.ndarray, optics: Optics) -> list[Pair]:
    """Pairs of families that could be the wall's two directions, the likeliest first."""
    pairs = _rank(families := find_families(lines), lines, spots, optics)
    if not families or (pairs and pairs[0].is_local):
        return [pair for pair in pairs if pair.is_local]
    # A plain wall's few lines may stand out only where it is.
    shares = nearness(lines, spots, optics)
    nearby = find_families(lines[shares >= np.quantile(shares, 1 - _NEARBY_SHARE)])
    return [pair for pair in _rank(families + nearby, lines, spots, optics) if pair.is_local]


def _rank(families: list[Family], lines: Lines, spots: np.ndarray, optics: Optics) -> list[Pair]:
    families = [family for family in families if _is_spread(family.lines, optics)]
    if len(families) < 2:
        return []
    shares, usual, pairs = nearness(lines, spots, optics), lens_of(optics), []
    chance = shares @ tolerances(lines) * 2 / np.pi
    for two in combinations(families, 2):
        across, down = sorted(two, key=lambda family: abs(usual.directions(family.point)[1]))
        lens, squareness = _squarest_lens(across, down, optics)
        first, second = aims_at(lines, across.point), aims_at(lines, down.point)
        own = shares @ (first & ~second), shares @ (second & ~first)
        x, y, z = np.abs(lens.directions(down.point))
        is_upright = np.arctan2(x, y) < _MOST_ROLL and np.arcsin(z) < _MOST_PITCH
        score = np.sqrt(np.prod(own)) * (_UPRIGHT_ODDS if is_upright else 1) * squareness
        if squareness > np.exp(-2) and score > 0:
            pairs.append(Pair(across, down, lens, score, own[0] > _LOCAL_ODDS * chance))
    return sorted(pairs, key=lambda pair: -pair.score)


def _is_spread(lines: Lines, optics: Optics) -> bool:
    distances = np.linalg.norm(lines.middles - np.median(lines.middles, axis=0), axis=1)
    least = _LEAST_SPREAD * max(optics.width, optics.height)
    return len(lines) >= _FEWEST_LINES and bool(np.median(distances) > least)


def _squarest_lens(across: Family, down: Family, optics: Optics) -> tuple[Lens, float]:
    """With how well it does, from 0 to 1."""
    # Millimetres mislead after a crop or a resizing, so then every usual lens is tried as well.
    usual, plain = lens_of(optics), lens_of(replace(optics, focal=None))
    points = np.array([across.point, down.point])
    zooms = np.ones(1) if optics.is_focal_exact else np.append(1, _ZOOMS)
    lenses = [usual, *(Lens(plain.focal * zoom, usual.centre) for zoom in zooms[1:])]
    skews = np.arcsin([np.clip(np.dot(*lens.directions(points)), -1, 1) for lens in lenses])
    allowed = _SKEW_CROPPED if optics.crop_chance > 0.5 else _SKEW_WHOLE
    merits = np.exp(-((skews / allowed) ** 2 + np.log(zooms) ** 2) / 2)
    return lenses[merits.argmax()], float(merits.max())
