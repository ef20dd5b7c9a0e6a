"""The piece of the surface that a click means."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from pipelines.isolate.support import Level
from pipelines.isolate.tiles import Tiles

# Pieces are looked for at sizes that grow by this factor.
_SIZE_STEP = 1.5
# A piece's price is that of its border over the root of its area: 3.5 for a disc cut from a plane.
_NATURAL = 0.6
# Failing that, a smooth neck will do up to this price, not counting changes of colour.
_NECK = 1.8
# Separate things meet where the mean crease price is below this.
_CREASED = 0.4
# A stand takes along a neck or a rod with up to this share of its area.
_TRIMMING = 0.4


def clicked_piece(tiles: Tiles, patch: int, kept: np.ndarray, stands: list[Level]) -> np.ndarray:
    """The piece whose label a click on the patch turns over. One of the `stands` goes whole."""
    allowed = kept == kept[patch]
    # Removing all there is costs nothing, which makes it no piece.
    is_main = kept[patch] and 2 * tiles.area(
        tiles.prices.reach(_only(tiles, patch), kept)
    ) > tiles.area(kept)
    piece = piece_at(tiles, patch, allowed, leave_some=is_main)
    for level in reversed(stands):
        height = level.plane.heights(tiles.surface.centres[patch])
        if level.below[patch] and height <= level.plane.roughness:
            stand = level.below & allowed
            return stand | (piece & (tiles.area(piece & ~stand) < _TRIMMING * tiles.area(stand)))
    return piece


def piece_at(tiles: Tiles, patch: int, allowed: np.ndarray, *, leave_some: bool) -> np.ndarray:
    """The smallest piece of `allowed` at a patch that comes away along creases or at a neck.

    It is empty where nothing does, as in the middle of a smooth surface.
    """
    best, lowest = np.zeros_like(allowed), np.inf
    for piece, _, price in _growing_pieces(tiles, patch, allowed, leave_some):
        if lowest < _NATURAL and tiles.area(piece) > _SIZE_STEP * tiles.area(best):
            break
        if price < lowest:
            best, lowest = piece, price
    border = tiles.creases.cost_between(best, allowed & ~best)
    return best & (lowest < _NATURAL or border < _NECK * np.sqrt(tiles.area(best)))


def thing_at(tiles: Tiles, patch: int, allowed: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The whole thing at a patch: it stands on the ground itself, and meets others in creases."""
    best, lowest = _only(tiles, patch), np.inf
    for piece, rest, price in _growing_pieces(tiles, patch, allowed & ~ground, leave_some=False):
        seam = tiles.surface.graph.cost_between(piece, rest)
        is_apart = price < _NATURAL and tiles.creases.cost_between(piece, rest) <= _CREASED * seam
        if is_apart and tiles.prices.cost_between(piece, ground):
            return piece
        if price < lowest:
            best, lowest = piece, price
    return best


def natural_pieces(tiles: Tiles, patch: int, allowed: np.ndarray) -> Iterator[np.ndarray]:
    """Ever larger pieces of `allowed` at a patch that come away along creases or at a neck."""
    pieces = _growing_pieces(tiles, patch, allowed, leave_some=False)
    return (piece for piece, _, price in pieces if price < _NATURAL)


def _only(tiles: Tiles, patch: int) -> np.ndarray:
    return np.arange(len(tiles.verdicts)) == patch


def _growing_pieces(
    tiles: Tiles, patch: int, allowed: np.ndarray, leave_some: bool
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Ever larger pieces around the patch, each with the rest that it is cut from, and its price.

    A piece's border with what is not allowed is already cut, and so is free.
    """
    surface, clicked = tiles.surface, _only(tiles, patch)
    joined = surface.graph.reach(clicked, allowed | clicked)
    first, second = surface.graph.edges
    steps = np.linalg.norm(surface.centres[first] - surface.centres[second], axis=1)
    walks = replace(surface.graph, costs=steps + 1e-12).within(joined).matrix()
    distances = dijkstra(walks, indices=int(joined[:patch].sum()))
    graph, areas = tiles.prices.within(joined), surface.areas[joined]
    reach = max(np.sqrt(surface.areas[patch]), distances.max() / 1000)
    while reach < distances.max():
        # A slight pull outwards, or the cheapest cut would always hug the click.
        gains = np.where(distances > reach, -np.inf, areas / reach)
        gains[distances == 0] = np.inf
        piece = np.zeros_like(joined)
        piece[joined] = graph.cut(gains)
        rest = joined & ~piece
        area = min(tiles.area(piece), tiles.area(rest) if leave_some else np.inf)
        yield piece, rest, tiles.prices.cost_between(piece, rest) / np.sqrt(area)
        reach *= _SIZE_STEP
    if not leave_some:
        yield joined, np.zeros_like(joined), 0.0
