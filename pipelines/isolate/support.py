"""Where the object ends: what it stands on, and whether a block under it is its base."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from pipelines.isolate.planes import Plane, planes_behind
from pipelines.isolate.tiles import Tiles


@dataclass(eq=False)
class Footing:
    """Arrays are (P,) bool."""

    body: np.ndarray  # all that is joined to the object and clear of its supports
    ground: np.ndarray  # the supports' own surfaces
    supports: list[Plane] = field(default_factory=list)  # the nearest last
    # How close the closest call between base and support was: 0 for clear, 1 for a toss-up.
    doubt: float = 0.0


def find_footing(tiles: Tiles, core: np.ndarray) -> Footing:
    """Peel off floor, table and plinth, from the outside in, and stop at the object's own base."""
    surface, graph = tiles.surface, tiles.surface.graph
    radius, middle = tiles.radius(core), tiles.mean(surface.centres, core)
    gaps = KDTree(surface.centres[core]).query(surface.centres)[0]
    planes = planes_behind(surface, core, np.exp(-gaps / (0.4 * radius)), radius)
    footing = Footing(graph.reach(core, np.ones_like(core)), np.zeros_like(core))
    for plane in sorted(planes, key=lambda plane: -plane.heights(middle)):
        heights = plane.heights(surface.centres)
        flat = (np.abs(heights) <= plane.roughness) & plane.aligned(surface.normals)
        clear = (heights > plane.roughness) & footing.body
        standing = graph.reach(core & clear, clear)
        under = footing.body & ~standing
        if not (flat & under & graph.grown(standing, 2)).any():
            continue
        chance = base_chance(tiles, plane, standing & core, under)
        footing.doubt = max(footing.doubt, 1 - abs(2 * chance - 1))
        if chance < 0.5:
            footing.body = standing
            footing.ground |= flat
            footing.supports.append(plane)
    return footing


def base_chance(tiles: Tiles, plane: Plane, top: np.ndarray, under: np.ndarray) -> float:
    """How likely it is that `under` (P,) belongs to the `top` that it carries."""
    size = np.log(tiles.area(under) / tiles.area(top))
    width = np.log(tiles.radius(under) / tiles.radius(top))
    framed = tiles.mean(tiles.framed, under) / max(np.quantile(tiles.framed[top], 0.1), 0.05)
    voted = tiles.mean(tiles.verdicts, under)
    colour = colour_gap(tiles, top, under)
    odds = (
        3.0
        - 1.5 * max(size + 1, 0)
        - 4 * max(width, 0)
        + 6 * min(framed - 0.9, 0)
        + 2 * voted
        + 1
        - 2 * colour
    )
    return float(expit(odds))


def colour_gap(tiles: Tiles, these: np.ndarray, those: np.ndarray) -> float:
    """0 where the colours of `those` (P,) all occur among `these`, up to 1 where none does."""
    these, those = these & (tiles.seen > 0), those & (tiles.seen > 0)
    if not (these.any() and those.any()):
        return 0.5
    rank = max(1, int(these.sum()) // 20)
    gaps = KDTree(tiles.colours[these]).query(tiles.colours[those], [rank])[0][:, 0]
    return float(np.average(1 - np.exp(-((gaps / 25) ** 2)), weights=tiles.surface.areas[those]))
