"""Parts that the network leaves out although they belong: a base, a rim, a handle, a thin leg."""

from dataclasses import dataclass

import numpy as np

from pipelines.isolate.spec import BaseChoice
from pipelines.isolate.support import Footing, base_chance
from pipelines.isolate.tiles import Tiles
from pipelines.projection.surface import group_means

# Areas as shares of the core's. A crumb is only the ragged edge of the vote.
_CRUMB = 0.01
_LIMB = 0.15
_LARGEST = 2.0
# Parts are one surface where even their best seam has this share of a flat surface's price.
_SEAMLESS = 0.55
# The mean normal of a solid thing is short; that of a rag of table is longer than this.
_SHEET = 0.8
# A piece carries the core if that is lifted off the support, or if the piece is centred under it,
# by these shares of the core's radius.
_LIFTED = 0.06
_CENTRED = 0.35


@dataclass(frozen=True, eq=False)
class Piece:
    """Something joined to the core and clear of its supports, which the masks do not hold."""

    part: np.ndarray
    chance: float  # that it belongs to the object
    is_base: bool = False


def attached_pieces(
    tiles: Tiles, core: np.ndarray, footing: Footing, base: BaseChoice
) -> tuple[list[Piece], np.ndarray]:
    """The pieces, and one part that holds all those too small to judge."""
    core = core & footing.body
    numbers = tiles.surface.graph.components(footing.body & ~core)
    shares = np.bincount(numbers + 1, tiles.surface.areas)[1:] / tiles.area(core)
    pieces = [
        _judge(tiles, core, footing, numbers == number, base)
        for number in np.flatnonzero(shares >= _CRUMB)
    ]
    surface = tiles.surface
    flatness = np.linalg.norm(group_means(numbers + 1, surface.normals, surface.areas), axis=1)[1:]
    stands = np.bincount(numbers + 1, surface.graph.grown(~footing.body))[1:] > 0
    return pieces, np.isin(
        numbers, np.flatnonzero((shares < _CRUMB) & (stands | (flatness < _SHEET)))
    )


def _judge(
    tiles: Tiles, core: np.ndarray, footing: Footing, part: np.ndarray, base: BaseChoice
) -> Piece:
    for level in footing.bases:
        if tiles.area(level.top & part) > 0.2 * tiles.area(level.top):
            return Piece(part, level.chance, is_base=True)
    share = tiles.area(part) / tiles.area(core)
    seamless = _seam(tiles, core, part) > _SEAMLESS and share < _LARGEST
    stands = tiles.surface.graph.cost_between(part, ~footing.body) > 0
    solid = stands or np.linalg.norm(tiles.mean(tiles.surface.normals, part)) < _SHEET
    if seamless and solid:
        return Piece(part, 0.95 - 0.3 * min(share, 1))
    if _carries(tiles, core, footing, part):
        chance = {"with": float(share < _LARGEST), "without": 0.0}.get(base)
        if chance is None:
            chance = base_chance(tiles, core, part, rests=True)
        return Piece(part, chance, is_base=True)
    if solid and not stands and share < _LIMB:
        return Piece(part, 0.8)
    # Most likely a neighbour, the more so if it is of another colour.
    return Piece(part, 0.25 * (1 - tiles.colour_gap(core, part)))


def _carries(tiles: Tiles, core: np.ndarray, footing: Footing, part: np.ndarray) -> bool:
    """Whether the part comes between the core and a support."""
    centres, radius = tiles.surface.centres, tiles.radius(core)
    offset = tiles.mean(centres, part) - tiles.mean(centres, core)
    for level in footing.supports:
        plane, heights = level.plane, level.plane.heights(centres)
        touches = tiles.surface.graph.cost_between(part, level.below) > 0
        if touches and tiles.mean(heights, part) < np.quantile(heights[core], 0.25):
            lifted = heights[core].min() > plane.roughness + _LIFTED * radius
            if lifted or np.linalg.norm(np.cross(offset, plane.normal)) < _CENTRED * radius:
                return True
    return False


def _seam(tiles: Tiles, core: np.ndarray, part: np.ndarray) -> float:
    """The mean crease price along the best seam near where the two meet."""
    graph, both = tiles.surface.graph, core | part
    meeting = both & graph.grown(core) & graph.grown(part)
    # The vote's border may lie a patch or two off the crease.
    band = graph.grown(meeting) & both
    if not (part & ~band).any():
        band = meeting & core
    side = core.copy()
    side[both] = tiles.creases.within(both).cut(
        np.where(band, 0, np.where(core, np.inf, -np.inf))[both]
    )
    length = graph.cost_between(side, both & ~side)
    return tiles.creases.cost_between(side, both & ~side) / length if length else 0.0
