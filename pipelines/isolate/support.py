"""Where the object ends: what it stands on, and whether a block under it is its base."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from pipelines.isolate.planes import Plane, planes_behind
from pipelines.isolate.spec import BaseChoice
from pipelines.isolate.tiles import HIDDEN, Tiles

# A flat spot smaller than this share of what is above or below it is only part of a curve.
_LEAST_TOP = 0.2
# A top may be a mere ledge if it is centred under the object, to this share of its radius.
_LEAST_LEDGE = 0.05
_CENTRED = 0.25
# At least this share of what the masks hold stands clear of its support; less where they hold the
# support too.
_LEAST_STANDING, _LEAST_CARRIED = 0.3, 0.05
# At least this share of the object's outline at a top's height meets that top.
_LEAST_ON_TOP = 0.7
# Tops within about 15 degrees of each other are stacked.
_PARALLEL = 0.96
# Even on request, nothing with more than this many times the object's area is its base.
_LARGEST_STAND = 3.5
# Shares of the object's radius: the height of its foot, and the width below which that is a rod.
_FOOT = 0.15
_ROD = 0.2
# The best chance of a base that rests on nothing: it is kept, as a close call.
_UNGROUNDED = 0.65


@dataclass(frozen=True, eq=False)
class Level:
    """A flat top that carries the object. Arrays are parts."""

    plane: Plane
    top: np.ndarray
    above: np.ndarray  # what stands on the top, with the object
    below: np.ndarray  # the top and the rest of the body
    rod: np.ndarray  # the foot of a mount's rod, where one rises from the top
    chance: float  # that `below` is part of the object


@dataclass(frozen=True, eq=False)
class Footing:
    body: np.ndarray  # all that is joined to the object and clear of its supports
    # Both from the outside in.
    supports: list[Level] = field(default_factory=list)
    bases: list[Level] = field(default_factory=list)

    def stands(self, tiles: Tiles) -> list[Level]:
        """The levels that are of the object's own size, whichever way they were called."""
        return [level for level in self.supports + self.bases if _is_stand(tiles, level)]


def find_footing(tiles: Tiles, core: np.ndarray, base: BaseChoice) -> Footing:
    """Peel off floor, table and plinth, from the outside in, and stop at the object's own base."""
    surface = tiles.surface
    radius, middle = tiles.radius(core), tiles.mean(surface.centres, core)
    gaps = KDTree(surface.centres[core]).query(surface.centres)[0]
    nearness = np.exp(-gaps / (0.4 * radius))
    planes = planes_behind(surface, core, tiles.seen > HIDDEN, nearness, radius)
    footing = Footing(surface.graph.reach(core, np.ones_like(core)))
    for plane in sorted(planes, key=lambda plane: -plane.heights(middle)):
        if not (level := _level_at(tiles, core, footing, plane)):
            continue
        if base == "without" and tiles.area(level.below) < tiles.area(level.above):
            level = replace(level, chance=0.0)
        if level.chance < 0.5:
            footing = Footing(level.above, [*footing.supports, level])
        else:
            footing = replace(footing, bases=[*footing.bases, level])
    return _with_base(tiles, footing) if base == "with" else footing


def base_chance(
    tiles: Tiles, upper: np.ndarray, under: np.ndarray, *, rests: bool, on_rod: bool = False
) -> float:
    """How likely it is that `under` belongs to the `upper` part that it carries.

    It `rests` if what carries it in turn is in the model.
    """
    size = np.log(tiles.area(under) / tiles.area(upper))
    width = np.log(tiles.radius(under) / tiles.radius(upper))
    framed = framing(tiles, under, upper)
    sheet = np.linalg.norm(tiles.mean(tiles.surface.normals, under))
    voted = float(tiles.mean(tiles.unprompted, under))
    other_material = tiles.colour_gap(upper, under)
    log_odds = [
        # A base is narrower and smaller than the object.
        min(-6 * (width + 0.1), 2),
        -np.clip(1.5 * (size + 0.8), 0, 3),
        # It is made of the same stuff.
        -5 * (other_material - 0.35),
        # A rod gives a mount away, where the colours or the network set it apart at all.
        -on_rod * max(5 * other_material, -9 * voted),
        # The photographer kept all of it in the frame, down to whatever it stands on.
        2.5 if rests else 0.7 - 8 * max(sheet - 0.55, 0),
        (2 if rests else 6) * min(framed - 0.9, 0),
        # The network leaves most bases out, so only its taking one in says much.
        2 * (voted + 0.7) + 12 * max(voted, 0) * (1 - other_material),
    ]
    chance = float(expit(sum(log_odds)))
    # With nothing seen under it and the network against it, it may as well be the top of a plinth.
    return chance if rests or voted > 0 else min(chance, _UNGROUNDED)


def framing(tiles: Tiles, part: np.ndarray, core: np.ndarray) -> float:
    """How often the frame holds even the far ends of a part, as a share of that for the core."""
    ours, cores = (float(np.quantile(tiles.framed[each], 0.1)) for each in (part, core))
    return ours / max(cores, 0.1)


def _level_at(tiles: Tiles, core: np.ndarray, footing: Footing, plane: Plane) -> Level | None:
    surface, graph = tiles.surface, tiles.surface.graph
    heights = plane.heights(surface.centres)
    clear = (heights > plane.roughness) & footing.body
    above = graph.reach(core & clear, clear)
    below, upper = footing.body & ~above, above & core
    top = plane.holds(surface) & footing.body
    if not (top & graph.grown(above, 2)).any() or not _is_wide_enough(
        tiles, plane, top, core, above, below
    ):
        return None
    radius = tiles.radius(upper)
    foot = above & (heights <= heights[above].min() + _FOOT * radius)
    footprint = tiles.radius(foot, seen_along=plane.normal)
    is_voted = tiles.area(top & core) > tiles.area(top & ~core)
    # The floor of a bowl lies within what rises from it, where a base's top lies around.
    if is_voted and tiles.radius(top, seen_along=plane.normal) < footprint:
        return None
    # A sheet of paper or cloth lies in its support's plane, where only the masks can find it.
    if tiles.area(upper) < (_LEAST_CARRIED if is_voted else _LEAST_STANDING) * tiles.area(core):
        return None
    on_rod = footprint < _ROD * radius
    rests = any(
        lower.plane.normal @ plane.normal > _PARALLEL and graph.cost_between(below, lower.below)
        for lower in footing.supports
    )
    # Beside a low neighbour, the object passes through the plane on its way to the ground.
    on_top = graph.cost_between(above, below & graph.grown(top))
    if rests and on_top < _LEAST_ON_TOP * graph.cost_between(above, below):
        return None
    # Where the masks hold the top itself, only what they hold is in question.
    under = below & core if is_voted else below
    chance = base_chance(tiles, upper, under, rests=rests, on_rod=on_rod)
    return Level(plane, top, above, below, foot & on_rod, chance)


def _is_wide_enough(
    tiles: Tiles,
    plane: Plane,
    top: np.ndarray,
    core: np.ndarray,
    above: np.ndarray,
    below: np.ndarray,
) -> bool:
    centres, upper = tiles.surface.centres, above & core
    reach = _CENTRED * tiles.radius(upper)
    offset = np.cross(tiles.mean(centres, top) - tiles.mean(centres, upper), plane.normal)
    is_under = np.linalg.norm(offset) < reach and (plane.heights(centres[core]) > -reach).all()
    least = _LEAST_LEDGE if is_under else _LEAST_TOP
    return tiles.area(top) >= least * min(tiles.area(below), tiles.area(upper))


def _is_stand(tiles: Tiles, level: Level) -> bool:
    return tiles.area(level.below) <= _LARGEST_STAND * tiles.area(level.above)


def _with_base(tiles: Tiles, footing: Footing) -> Footing:
    """Make sure of the bases that were found, or else take the nearest support for one."""
    if footing.bases or not footing.supports:
        return replace(footing, bases=[replace(level, chance=1.0) for level in footing.bases])
    *outer, level = footing.supports
    if not _is_stand(tiles, level):
        return footing
    return Footing(level.above | level.below, outer, [replace(level, chance=1.0)])
