"""The object's border, element by element."""

import numpy as np
from scipy.spatial import KDTree

from pipelines.isolate.evidence import Evidence
from pipelines.isolate.leanings import Leanings
from pipelines.isolate.planes import Plane
from pipelines.isolate.strays import without_strays
from pipelines.isolate.tiles import HIDDEN, verdicts
from pipelines.projection.graph import Graph
from pipelines.projection.surface import dot

# Deleting object is worse than keeping background.
_BENEFIT_OF_THE_DOUBT = 0.1
# Masks blur the line of contact over about this share of the object's radius.
_CONTACT = 0.03
# How far behind the object's seen surface its hidden faces are looked for, in the same unit.
_DEPTH = 0.5


def settle_border(
    evidence: Evidence,
    prices: Graph,
    leanings: Leanings,
    kept: np.ndarray,
    supports: list[Plane],
) -> np.ndarray:
    """(N,) bool: the part `kept`, with the patches along its border cut afresh."""
    surface, patches = evidence.surface, evidence.patches
    tiles, radius = leanings.tiles, leanings.radius
    leaning = leanings.limit(verdicts(evidence.inside, evidence.seen), patches)
    leaning += _BENEFIT_OF_THE_DOUBT * np.minimum(evidence.seen, 1)
    undecided = ~leanings.decided[patches]
    for plane in supports:
        heights, overruled = plane.heights(surface.centres), leanings.overruled_by(plane)
        rising = (heights > plane.roughness) & (heights < plane.roughness + _CONTACT * radius)
        leaning = np.where(undecided & rising, np.maximum(leaning, min(overruled - 1, 0)), leaning)
        level = (heights < plane.roughness) & plane.aligned(surface.normals)
        leaning[undecided & level & (leaning < overruled)] = -1
    undersides = undecided & _undersides(evidence, kept, supports, radius)
    leaning[undersides] = 1
    gains = leanings.gains(leaning, surface.areas)
    band = tiles.prices.border(kept)
    band |= tiles.prices.grown(band) & ~kept & (tiles.verdicts > 0)
    band[patches[undersides]] = True
    labels = prices.recut(kept[patches], band[patches], gains)
    return without_strays(surface, labels, undersides | (leanings.decided & kept)[patches], radius)


def _undersides(
    evidence: Evidence, kept: np.ndarray, supports: list[Plane], radius: float
) -> np.ndarray:
    """(N,) bool: what no photo sees, between the object's seen surface and its supports."""
    surface, hidden = evidence.surface, evidence.seen < HIDDEN
    candidates = hidden & bool(supports)
    for plane in supports:
        facing_it = surface.normals @ plane.normal < 0
        candidates &= plane.heights(surface.centres) > np.where(facing_it, 0, plane.roughness)
    # Every few elements of the skin will do.
    skin = np.flatnonzero(kept[evidence.patches] & ~hidden)[::4]
    if not (len(skin) and candidates.any()):
        return np.zeros_like(hidden)
    points = surface.centres[candidates]
    distances, nearest = KDTree(surface.centres[skin]).query(
        points, distance_upper_bound=_DEPTH * radius
    )
    nearest = skin[nearest % len(skin)]
    behind = dot(points - surface.centres[nearest], surface.normals[nearest]) < 0
    candidates[candidates] = np.isfinite(distances) & behind
    return candidates
