"""The object's border, element by element."""

import numpy as np

from pipelines.isolate.evidence import Evidence
from pipelines.isolate.hints import Hints
from pipelines.isolate.leanings import Leanings
from pipelines.isolate.planes import Plane
from pipelines.isolate.tiles import verdicts
from pipelines.projection.graph import Graph

# Deleting object is worse than keeping background.
_BENEFIT_OF_THE_DOUBT = 0.1
# Masks blur the line of contact over about this share of the object's radius.
_CONTACT = 0.03
# Below this weight of masks, an element is as good as unseen.
_HIDDEN = 0.3


def settle_border(
    evidence: Evidence,
    prices: Graph,
    leanings: Leanings,
    kept: np.ndarray,
    supports: list[Plane],
    hints: Hints,
) -> np.ndarray:
    """(N,) bool: the part `kept`, with the patches along its border cut afresh."""
    surface, patches, tiles = evidence.surface, evidence.patches, leanings.tiles
    border = tiles.prices.border(kept)
    # Where no photo sees the border, as under a sherd, it may lie anywhere in the hidden stretch.
    hidden = tiles.prices.grown(border, 6) & (tiles.seen < 1)
    band = (border | tiles.prices.reach(tiles.prices.grown(border), hidden))[patches]
    leaning = leanings.limit(verdicts(evidence.inside, evidence.seen), patches)
    leaning += _BENEFIT_OF_THE_DOUBT * np.minimum(evidence.seen, 1)
    undecided = ~leanings.decided[patches]
    for plane in supports:
        heights, overruled = plane.heights(surface.centres), leanings.overruled_by(plane)
        rising = (heights > plane.roughness) & (
            heights < plane.roughness + _CONTACT * leanings.radius
        )
        leaning = np.where(undecided & rising, np.maximum(leaning, min(overruled - 1, 0)), leaning)
        overhanging = (heights > 0) & (surface.normals @ plane.normal < -0.3)
        leaning[undecided & overhanging & (evidence.seen < _HIDDEN)] = 1
        level = (heights < plane.roughness) & plane.aligned(surface.normals)
        leaning[undecided & level & (leaning < overruled)] = -1
    gains = leanings.gains(leaning, surface.areas)
    gains[list(hints.keep)], gains[list(hints.remove)] = np.inf, -np.inf
    return prices.recut(kept[patches], band, gains)
