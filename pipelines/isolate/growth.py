"""Parts that the network leaves out although they belong: a base, a rim, a handle, a thin leg."""

from dataclasses import dataclass

import numpy as np

from pipelines.isolate.clicks import natural_pieces
from pipelines.isolate.planes import Plane
from pipelines.isolate.spec import BaseChoice
from pipelines.isolate.support import Footing, base_chance, framing
from pipelines.isolate.tiles import Tiles
from pipelines.projection.surface import group_means, unit

# Areas as shares of the core's. A crumb is only the ragged edge of the vote.
_CRUMB = 0.01
_LIMB = 0.15
_LARGEST = 5.0
# A thing takes a part in if it has this share of it.
_MOST = 0.8
# Parts are one surface where even their best seam has this share of a flat surface's price.
_SEAMLESS = 0.55
# The mean normal of a solid thing is short; that of a rag of table is longer than this.
_SHEET = 0.8
# The verdict on a real part of the object is above this.
_UNANIMOUS = 0.4
# Sheets are in one plane to within this share of the object's radius.
_COPLANAR = 0.03
# A piece carries the core if that is lifted off the support, or if the piece is centred under it,
# by these shares of the core's radius.
_LIFTED = 0.06
_CENTRED = 0.35


@dataclass(frozen=True, eq=False)
class Piece:
    """Something joined to the core and clear of its supports, which the masks leave out.

    A neighbour's piece is the whole neighbour, with whatever of it the masks hold.
    """

    part: np.ndarray
    chance: float  # that it belongs to the object
    is_base: bool = False
    is_apart: bool = False  # it goes even where the masks hold it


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
    stands = np.bincount(numbers + 1, tiles.surface.graph.grown(~footing.body))[1:] > 0
    crumbs = (shares < _CRUMB) & (stands | ~_are_sheets(tiles, numbers))
    return pieces, np.isin(numbers, np.flatnonzero(crumbs))


def rags(tiles: Tiles, detached: np.ndarray, radius: float) -> np.ndarray:
    """The flat `detached` scraps that masks hold only because they hang before the object."""
    numbers = tiles.surface.graph.components(detached)
    verdicts = group_means(numbers + 1, tiles.verdicts[:, None], tiles.surface.areas)[1:, 0]
    sheets = np.flatnonzero(_are_sheets(tiles, numbers))
    torn = [
        n for n in sheets if verdicts[n] < _UNANIMOUS or _is_backdrop(tiles, numbers == n, radius)
    ]
    return np.isin(numbers, torn)


def _is_backdrop(tiles: Tiles, sheet: np.ndarray, radius: float) -> bool:
    """Whether far more background than this lies in the sheet's own plane."""
    surface = tiles.surface
    normal = unit(tiles.mean(surface.normals, sheet)[None])[0]
    plane = Plane(normal, float(tiles.mean(surface.centres, sheet) @ normal), _COPLANAR * radius)
    return tiles.area(plane.holds(surface) & (tiles.verdicts < 0)) > 3 * tiles.area(sheet)


def _are_sheets(tiles: Tiles, numbers: np.ndarray) -> np.ndarray:
    """For each numbered component (-1 is none), whether it is flat and open."""
    normals = group_means(numbers + 1, tiles.surface.normals, tiles.surface.areas)[1:]
    return np.linalg.norm(normals, axis=1) >= _SHEET


def _judge(
    tiles: Tiles, core: np.ndarray, footing: Footing, part: np.ndarray, base: BaseChoice
) -> Piece:
    for level in footing.bases:
        if tiles.area(level.top & part) > 0.2 * tiles.area(level.top):
            return Piece(part, level.chance, is_base=True)
    share = tiles.area(part) / tiles.area(core)
    seamless = _seam(tiles, core, part) > _SEAMLESS and share < _LARGEST
    alike = 1 - tiles.colour_gap(core, part)
    stands = tiles.surface.graph.cost_between(part, ~footing.body) > 0
    solid = stands or not _are_sheets(tiles, np.where(part, 0, -1))[0]
    if seamless and stands and (neighbour := _neighbour(tiles, core, footing, part)):
        return neighbour
    if seamless and solid:
        # The larger it is, the more its colour and its place in the frame must speak for it too.
        out_of_frame = 0 if stands else max(0.8 - framing(tiles, part, core), 0)
        against = min(0.2 + 1.4 * (max(0.5 - alike, 0) + out_of_frame), 0.9)
        return Piece(part, 0.95 - min(share, 1) * against)
    if _carries(tiles, core, footing, part):
        chance = {"with": float(share < _LARGEST), "without": 0.0}.get(base)
        if chance is None:
            # A mount's rod shares the fate of its foot.
            feet = [level.chance for level in footing.supports if (level.rod & part).any()]
            chance = min([base_chance(tiles, core, part, rests=True), *feet])
        return Piece(part, chance, is_base=True)
    if solid and not stands and share < _LIMB:
        return Piece(part, 0.8)
    # Most likely a neighbour, the more so if it is of another colour.
    return Piece(part, 0.25 * alike)


def _neighbour(tiles: Tiles, core: np.ndarray, footing: Footing, part: np.ndarray) -> Piece | None:
    """The whole of another thing, where the masks hold some of it and `part` is the rest."""
    patches, ground = np.flatnonzero(part), ~footing.body
    offsets = tiles.surface.centres[patches] - tiles.mean(tiles.surface.centres, core)
    farthest = int(patches[np.linalg.norm(offsets, axis=1).argmax()])
    for thing in natural_pieces(tiles, farthest, core | part):
        rest = core & ~thing
        if 2 * tiles.area(rest) < tiles.area(core):
            break
        is_whole = tiles.area(thing & part) > _MOST * tiles.area(part)
        is_large = tiles.area(thing) > _LIMB * tiles.area(rest)
        if is_whole and is_large and tiles.prices.cost_between(rest, ground):
            return Piece(thing, 1 - tiles.colour_gap(rest, thing), is_apart=True)
    return None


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
