"""The user's corrections, and the piece of the surface that a click means."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from pipelines.core.errors import InputError
from pipelines.isolate.site import Frame
from pipelines.isolate.spec import BaseChoice, IsolateSettings
from pipelines.projection.graph import Graph
from pipelines.projection.surface import Surface

# A spot further from the surface than this share of the cameras' distance was not picked on it.
_FURTHEST_SPOT = 0.1
# Pieces are looked for at sizes that grow by this factor.
_SIZE_STEP = 1.5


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


def piece_at(patches: Surface, start: int, allowed: np.ndarray) -> np.ndarray:
    """(P,) bool: the part of `allowed` (P,) at `start` that comes away most easily for its size.

    Its border with what is not allowed is already cut, and so is free.
    """
    first, second = patches.graph.edges
    steps = np.linalg.norm(patches.centres[first] - patches.centres[second], axis=1)
    clicked = np.arange(len(allowed)) == start
    allowed = patches.graph.reach(clicked, allowed | clicked)
    graph, areas = patches.graph.within(allowed), patches.areas[allowed]
    walks = Graph(len(allowed), patches.graph.edges, steps).within(allowed).matrix()
    distances = dijkstra(walks, indices=int(allowed[:start].sum()))
    best, lowest = distances == 0, np.inf
    reach = np.sqrt(patches.areas[start])
    while reach < distances.max():
        # A slight pull outwards, or the cheapest cut would always hug the click.
        gains = np.where(distances > reach, -np.inf, 0.6 * areas / reach)
        gains[distances == 0] = np.inf
        piece = graph.cut(gains)
        price = graph.cost_between(piece, ~piece) / np.sqrt(areas[piece].sum())
        if price < lowest:
            best, lowest = piece, price
        reach *= _SIZE_STEP
    piece = np.zeros_like(allowed)
    piece[allowed] = best
    return piece
