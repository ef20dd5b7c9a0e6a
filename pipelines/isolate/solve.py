"""From evidence to labels: whole things are decided on patches, and their border on elements."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.core.errors import InputError
from pipelines.isolate.border import settle_border
from pipelines.isolate.evidence import Evidence
from pipelines.isolate.growth import Piece, attached_pieces
from pipelines.isolate.hints import Hints, piece_at
from pipelines.isolate.leanings import Leanings
from pipelines.isolate.support import Footing, find_footing
from pipelines.isolate.tiles import HIDDEN, Tiles, cut_prices

# A detached piece with this share of the evidence that the largest has is part of the core.
_MAIN_PIECE = 0.2


@dataclass(frozen=True, eq=False)
class Solution:
    labels: np.ndarray  # (N,) bool
    tiles: Tiles
    core: np.ndarray  # the part that the masks alone hold
    kept: np.ndarray  # the part that is object
    hinted: np.ndarray  # the part that the user has decided
    footing: Footing
    pieces: list[Piece]


def solve(evidence: Evidence, hints: Hints) -> Solution:
    prices = cut_prices(evidence)
    tiles = Tiles.of(evidence, prices)
    patch = evidence.patches
    leanings = Leanings(tiles)
    if hints.subject is not None and not leanings.cut()[patch[hints.subject]]:
        tiles, leanings = _other_subject(tiles, leanings.cut(), patch[hints.subject])
    core = _main_pieces(tiles, leanings.cut())
    if not core.any():
        raise InputError(
            "No object was found in the middle of the photos.",
            mend="Give a spot on it as the subject, or masks of your own.",
        )
    footing = find_footing(tiles, core, hints.base)
    pieces, crumbs = attached_pieces(tiles, core, footing, hints.base)
    if evidence.masks_rule:
        pieces = [piece for piece in pieces if piece.is_base and hints.base == "with"]
    _heed_structure(leanings, core, footing, pieces, evidence.masks_rule and hints.base == "auto")
    leanings.forgive(crumbs)
    kept = leanings.cut()
    hinted = np.zeros_like(kept)
    for spots, label in ((hints.keep, True), (hints.remove, False)):
        for spot in spots:
            if kept[patch[spot]] != label:
                piece = piece_at(tiles, patch[spot], kept != label)
                leanings.settle(piece, label)
                kept, hinted = np.where(piece, label, kept), hinted | piece
    leanings.decided |= hinted
    planes = [level.plane for level in footing.supports]
    labels = settle_border(evidence, prices, leanings, kept, planes, hints)
    return Solution(labels, tiles, core, kept, hinted, footing, pieces)


def _main_pieces(tiles: Tiles, voted: np.ndarray) -> np.ndarray:
    """Without the scraps, and what the masks took in only through holes in the object."""
    numbers = tiles.prices.components(voted) + 1
    weights = np.bincount(numbers, tiles.surface.areas * tiles.seen * voted)
    return voted & (weights >= _MAIN_PIECE * weights.max())[numbers]


def _heed_structure(
    leanings: Leanings, core: np.ndarray, footing: Footing, pieces: list[Piece], masks_rule: bool
) -> None:
    tiles = leanings.tiles
    for piece in pieces:
        if piece.chance > 0.5:
            leanings.settle(piece.part, True)
        elif tiles.mean(tiles.seen, piece.part) > HIDDEN:
            leanings.decided |= piece.part
    if masks_rule:
        return
    for level in footing.supports:
        if tiles.area(level.top & core) > 0.2 * tiles.area(level.top):
            leanings.settle(level.below, False)
        behind = level.plane.heights(tiles.surface.centres) < -3 * level.plane.roughness
        leanings.settle(behind & ~tiles.prices.reach(core & footing.body, core), False)
        overruled = tiles.verdicts < leanings.overruled_by(level.plane)
        leanings.settle(level.plane.holds(tiles.surface) & overruled, False)
    for level in footing.supports[-1:]:
        if level.rod.any():
            rod = piece_at(tiles, int(level.rod.argmax()), footing.body)
            if tiles.colour_gap(level.below, rod) < tiles.colour_gap(
                core & footing.body & ~rod, rod
            ):
                leanings.settle(rod, False)


def _other_subject(tiles: Tiles, voted: np.ndarray, patch: int) -> tuple[Tiles, Leanings]:
    """The masks are of something else, so the shape alone has to say where this thing ends."""
    thing = piece_at(tiles, patch, ~voted, whole=True)
    verdicts = np.where(thing, 0.6, -0.6)
    tiles = replace(tiles, verdicts=verdicts, unprompted=verdicts)
    leanings = Leanings(tiles)
    leanings.settle(thing, True)
    leanings.settle(voted, False)
    return tiles, leanings
