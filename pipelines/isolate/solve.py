"""From evidence to labels."""

from dataclasses import dataclass

import numpy as np

from pipelines.isolate.evidence import Evidence
from pipelines.isolate.hints import Hints, piece_at
from pipelines.isolate.support import Footing, base_chance, find_footing
from pipelines.isolate.tiles import Tiles, verdicts

# A cut across a flat surface costs as much as a strip this wide, as a share of the object's radius.
_SMOOTHING = 0.06
_UNSEEN = -0.01


@dataclass(frozen=True, eq=False)
class Solution:
    labels: np.ndarray  # (N,) bool
    kept: np.ndarray  # (P,) bool
    core: np.ndarray
    tiles: Tiles
    footing: Footing


def solve(evidence: Evidence, hints: Hints) -> Solution:
    tiles = Tiles.of(evidence)
    graph, areas = tiles.surface.graph, tiles.surface.areas
    radius = tiles.radius(tiles.verdicts > 0.2)
    strip = _SMOOTHING * radius
    core = graph.cut((tiles.verdicts + _UNSEEN) * areas / strip)
    footing = find_footing(tiles, core)
    floor = np.full(len(core), -1.0)
    ceiling = np.where(footing.ground & (tiles.verdicts < 0.6), -0.5, 1.0)
    extra = graph.components(footing.body & ~core)
    for number in np.unique(extra[extra >= 0]):
        piece = extra == number
        share = tiles.area(piece) / tiles.area(core)
        if share < 0.02:
            floor[piece] = -0.05
            continue
        carries = False
        for plane in footing.supports[-1:]:
            heights = plane.heights(tiles.surface.centres)
            rest = ~footing.body
            carries = graph.cost_between(piece, rest) > 3 * graph.cost_between(
                core & footing.body, rest
            ) and heights[piece].mean() < np.quantile(heights[core], 0.25)
            carries = carries and base_chance(tiles, plane, core, piece) > 0.5
        floor[piece] = 0.4 if carries else (-0.05 if share < 0.1 else -1)
    gains = np.clip(tiles.verdicts + _UNSEEN, floor, ceiling)
    kept = graph.cut(gains * areas / strip)
    surface, patches = evidence.surface, evidence.patches
    for spot in hints.keep:
        piece = piece_at(tiles.surface, patches[spot], ~kept)
        kept, floor[piece] = kept | piece, 0.4
    for spot in hints.remove:
        kept = kept & ~piece_at(tiles.surface, patches[spot], kept)
    fine = np.clip(verdicts(evidence.inside, evidence.seen) + _UNSEEN, floor[patches], 1)
    band = graph.border(kept)[patches]
    for plane in footing.supports:
        heights = plane.heights(surface.centres)
        flat = (heights < plane.roughness) & plane.aligned(surface.normals) & (fine < 0.6)
        fine[flat] = -1
    labels = surface.graph.recut(kept[patches], band, fine * surface.areas / strip)
    return Solution(labels, kept, core, tiles, footing)
