"""The user's corrections, and the piece of the surface that a click means."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from pipelines.core.errors import InputError
from pipelines.isolate.site import Frame
from pipelines.isolate.spec import BaseChoice, IsolateSettings
from pipelines.isolate.tiles import Tiles
from pipelines.projection.surface import Surface

# A spot further from the surface than this share of the cameras' distance was not picked on it.
_FURTHEST_SPOT = 0.1
# Pieces are looked for at sizes that grow by this factor.
_SIZE_STEP = 1.5
_PULL = 1.0
# A piece's price is that of its border over the root of its area: 3.5 for a disc cut from a plane.
_NATURAL = 0.6
# A whole thing has at most this many times the area of its first natural piece.
_WHOLE_GROWTH = 12.0


@dataclass(frozen=True)
class Hints:
    """Spots are indices of elements."""

    keep: tuple[int, ...] = ()
    remove: tuple[int, ...] = ()
    subject: int | None = None
    base: BaseChoice = "auto"

    @classmethod
    def of(cls, settings: IsolateSettings, frame: Frame, surface: Surface) -> "Hints":
        def element(spot: list[float]) -> int:
            distances = np.linalg.norm(surface.centres - frame.points(np.array(spot)), axis=1)
            nearest = int(distances.argmin())
            if distances[nearest] > _FURTHEST_SPOT + np.sqrt(surface.areas[nearest]):
                raise InputError(
                    f"The spot {spot} is not on the model.",
                    mend="Give it in the coordinates of the geometry file.",
                )
            return nearest

        return cls(
            keep=tuple(map(element, settings.keep)),
            remove=tuple(map(element, settings.remove)),
            subject=None if settings.subject is None else element(settings.subject),
            base=settings.base,
        )


def piece_at(tiles: Tiles, patch: int, allowed: np.ndarray, *, whole: bool = False) -> np.ndarray:
    """The natural piece of the part `allowed` around a patch.

    That is the smallest which comes away along creases or a narrow neck, or for a `whole` thing the
    one that comes away best. Its border with what is not allowed is already cut, and so is free.
    """
    clicked = np.arange(len(allowed)) == patch
    joined = tiles.prices.reach(clicked, allowed | clicked)
    # Taking all there is would cost nothing, which makes it no piece.
    is_all = tiles.area(joined) > tiles.area(allowed & ~joined)
    best, lowest = clicked, np.inf
    for piece in _growing_pieces(tiles, patch, joined):
        area, rest = tiles.area(piece), tiles.area(joined & ~piece)
        if is_all and not rest:
            break
        if lowest < _NATURAL and area > (_WHOLE_GROWTH if whole else _SIZE_STEP) * tiles.area(best):
            break
        price = tiles.prices.cost_between(piece, joined & ~piece)
        price /= np.sqrt(min(area, rest) if is_all else area)
        if price < lowest:
            best, lowest = piece, price
    return best


def _growing_pieces(tiles: Tiles, patch: int, joined: np.ndarray) -> Iterator[np.ndarray]:
    """The cheapest piece around the patch within ever longer walks from it, and at last all."""
    surface = tiles.surface
    first, second = surface.graph.edges
    steps = np.linalg.norm(surface.centres[first] - surface.centres[second], axis=1)
    walks = replace(surface.graph, costs=steps + 1e-12).within(joined).matrix()
    distances = dijkstra(walks, indices=int(joined[:patch].sum()))
    graph, areas = tiles.prices.within(joined), surface.areas[joined]
    reach = max(np.sqrt(surface.areas[patch]), distances.max() / 1000)
    while reach < distances.max():
        # A slight pull outwards, or the cheapest cut would always hug the click.
        gains = np.where(distances > reach, -np.inf, _PULL * areas / reach)
        gains[distances == 0] = np.inf
        piece = np.zeros_like(joined)
        piece[joined] = graph.cut(gains)
        yield piece
        reach *= _SIZE_STEP
    yield joined
