"""From evidence to labels: whole things are decided on patches, and their border on elements."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.core.errors import InputError
from pipelines.isolate.border import settle_border
from pipelines.isolate.clicks import clicked_piece, piece_at, thing_at
from pipelines.isolate.evidence import Evidence
from pipelines.isolate.growth import Piece, attached_pieces, rags
from pipelines.isolate.hints import Hints
from pipelines.isolate.leanings import Leanings
from pipelines.isolate.support import Footing, Level, find_footing
from pipelines.isolate.tiles import HIDDEN, Tiles, cut_prices

# A detached piece with this share of the evidence that the largest has is part of the core.
_MAIN_PIECE = 0.2
# Where the masks hold this share of a support's top, they have taken all of it for the object.
_TAKEN_IN = 0.2


@dataclass(frozen=True, eq=False)
class Solution:
    labels: np.ndarray  # (N,) bool
    tiles: Tiles
    core: np.ndarray  # the part that the masks alone hold
    kept: np.ndarray  # the part that is object
    hinted: np.ndarray  # the part that the user has decided
    footing: Footing
    pieces: list[Piece]

    def has_base(self) -> bool:
        """Whether anything was found that a choice of base can apply to."""
        return bool(self.footing.stands(self.tiles)) or any(piece.is_base for piece in self.pieces)


def solve(evidence: Evidence, hints: Hints) -> Solution:
    prices = cut_prices(evidence)
    leanings = Leanings(Tiles.of(evidence, prices))
    if hints.subject is not None:
        leanings = _with_subject(leanings, evidence.patches[hints.subject])
    tiles, core = leanings.tiles, _core(leanings)
    if not core.any():
        raise InputError(
            "No object was found in the photos.",
            mend="Give a spot on it as the subject, or masks in which it is white.",
        )
    footing = find_footing(tiles, core, hints.base)
    pieces, crumbs = attached_pieces(tiles, core, footing, hints.base)
    if not evidence.masks_rule or hints.base != "auto":
        _take_pieces(leanings, [p for p in pieces if p.is_base or not evidence.masks_rule])
        _drop_supports(leanings, core, footing)
    leanings.settle(
        rags(
            tiles, leanings.cut() & ~tiles.prices.reach(core, np.ones_like(core)), leanings.radius
        ),
        False,
    )
    leanings.forgive(crumbs)
    kept = leanings.cut()
    kept, hinted = _click(leanings, kept, footing.stands(tiles), evidence.patches, hints)
    planes = [level.plane for level in footing.supports]
    labels = settle_border(evidence, prices, leanings, kept, planes)
    return Solution(labels, tiles, core, kept, hinted, footing, pieces)


def _core(leanings: Leanings) -> np.ndarray:
    """What the masks hold, less scraps and what they took in only through holes in the object."""
    tiles, voted = leanings.tiles, leanings.cut()
    numbers = tiles.prices.components(voted) + 1
    weights = np.bincount(numbers, tiles.surface.areas * (tiles.seen + HIDDEN) * voted)
    return voted & (weights >= _MAIN_PIECE * weights.max())[numbers]


def _with_subject(leanings: Leanings, patch: int) -> Leanings:
    """Where the masks are of something else, the shape alone says where the subject ends."""
    tiles, core = leanings.tiles, _core(leanings)
    ground = np.zeros_like(core)
    if core.any():
        footing = find_footing(tiles, core, "auto")
        pieces, _ = attached_pieces(tiles, core, footing, "auto")
        if core[patch] or any(piece.part[patch] and piece.chance > 0.5 for piece in pieces):
            leanings.settle(
                core & ~tiles.prices.reach(np.arange(len(core)) == patch, footing.body), False
            )
            return leanings
        for level in footing.supports:
            ground |= np.abs(level.plane.heights(tiles.surface.centres)) <= level.plane.roughness
    thing = thing_at(tiles, patch, ~core, ground)
    # The masks' own voice stays against it, so that they lend a stand under it no support.
    leanings = Leanings(replace(tiles, verdicts=np.where(thing, 0.6, -0.6)))
    leanings.settle(thing, True)
    leanings.settle(core, False)
    return leanings


def _take_pieces(leanings: Leanings, pieces: list[Piece]) -> None:
    tiles = leanings.tiles
    for piece in pieces:
        if piece.chance > 0.5:
            leanings.settle(piece.part, True)
        elif piece.is_apart:
            leanings.settle(piece.part, False)
        elif tiles.mean(tiles.seen, piece.part) > HIDDEN:
            leanings.decided |= piece.part


def _drop_supports(leanings: Leanings, core: np.ndarray, footing: Footing) -> None:
    tiles = leanings.tiles
    detached = ~tiles.prices.reach(core & footing.body, core)
    for level in footing.supports:
        plane = level.plane
        if tiles.area(level.top & core) > _TAKEN_IN * tiles.area(level.top):
            leanings.settle(level.below, False)
        behind = plane.heights(tiles.surface.centres) < -3 * plane.roughness
        overruled = plane.holds(tiles.surface) & (tiles.verdicts < leanings.overruled_by(plane))
        leanings.settle(overruled | (behind & detached), False)
    if footing.supports:
        leanings.settle(_mount_rod(tiles, core, footing.supports[-1]), False)


def _mount_rod(tiles: Tiles, core: np.ndarray, level: Level) -> np.ndarray:
    """The rod that rises from the level, if it is of the level's colour and not the object's."""
    if not level.rod.any():
        return level.rod
    rod = piece_at(tiles, int(level.rod.argmax()), level.above, leave_some=True)
    return rod & (
        tiles.colour_gap(level.below, rod) < tiles.colour_gap(core & level.above & ~rod, rod)
    )


def _click(
    leanings: Leanings, kept: np.ndarray, stands: list[Level], patches: np.ndarray, hints: Hints
) -> tuple[np.ndarray, np.ndarray]:
    """The part that is kept after the user's clicks, and the part that they changed."""
    hinted = np.zeros_like(kept)
    # Keeping comes again at the end, because deleting object is the worse mistake.
    for spots, label in ((hints.keep, True), (hints.remove, False), (hints.keep, True)):
        for patch in patches[list(spots)]:
            if kept[patch] != label:
                piece = clicked_piece(leanings.tiles, patch, kept, stands)
                if label and hinted[patch]:
                    piece = leanings.tiles.prices.reach(
                        np.arange(len(kept)) == patch, hinted & ~kept
                    )
                leanings.settle(piece, label)
                kept, hinted = np.where(piece, label, kept), hinted | piece
    leanings.decided |= hinted
    return kept, hinted
