"""How far a result can be trusted, where it is unsure, and why."""

from dataclasses import dataclass

import numpy as np

from pipelines.isolate.evidence import Evidence
from pipelines.isolate.growth import rags
from pipelines.isolate.solve import Solution
from pipelines.isolate.tiles import HIDDEN
from pipelines.projection.surface import group_means

_WHICH = "The photos disagree about what the object is."
_WHERE = "The photos disagree about where the object ends."
_PIECES = "The object is in several separate pieces."
_POSES = "The poses fit the model only loosely."
_BASE = "It is not clear whether what the object stands on is part of it."
_NEIGHBOUR = "Something that touches the object may be part of it."
_ADDED = "A large part was kept for its shape, although the photos leave it out."
_NO_CREASE = "The cut runs across smooth surface, away from any crease."
_UNSEEN = "No photo shows where the object meets its support."

_CONFIDENT = 0.5
_WORTH_SAYING = 0.25
# A photo whose mask overlaps the result less than this disagrees with it.
_AGREEING = 0.75
# A wrong call on less than this share of the object's area is no reason for a look.
_NOTICEABLE = 0.03
# The width of the strip along the border that should have been seen, in radii of the object.
_STRIP = 0.09


@dataclass(frozen=True, eq=False)
class Assessment:
    confidence: float
    doubts: list[str]  # the gravest first
    disagreeing: list[tuple[str, float]]  # photo and agreement, the worst first
    uncertainty: np.ndarray  # (N,) 0..1

    @property
    def needs_look(self) -> bool:
        return self.confidence < _CONFIDENT


@dataclass(frozen=True, eq=False)
class _Call:
    """A decision on a whole part, made on other grounds than the masks."""

    part: np.ndarray
    doubt: float  # 0 for a clear case, 1 for a toss-up
    is_base: bool
    explains: bool  # the masks often err on such a part


def assess(evidence: Evidence, solution: Solution, pose_doubt: float = 0.0) -> Assessment:
    """A `pose_doubt` above 1 calls for a look by itself."""
    calls = _calls(solution)
    explained = _explained(solution, calls)
    agreements = _agreements(evidence, solution.kept, explained)
    against = _votes_against(evidence, solution.labels) * ~explained[evidence.patches]
    # Each sign of trouble is divided by the value at which it alone calls for a look.
    signs = {
        _WHICH: _discord(agreements),
        _WHERE: _contested(evidence, solution, against) / 0.08,
        _PIECES: _detached(evidence, solution) / 0.15,
        _POSES: pose_doubt,
    }
    if not evidence.masks_rule:
        signs |= {
            _BASE: _closest(solution, [call for call in calls if call.is_base]) / 0.55,
            _NEIGHBOUR: _closest(solution, [call for call in calls if not call.is_base]) / 0.55,
            _ADDED: _added(solution) / 0.25,
            _NO_CREASE: _loose_border(evidence, solution) / 1.2,
            _UNSEEN: _hidden_border(evidence, solution) / 0.08,
        }
    uncertainty = _uncertainty(evidence, solution, calls, against)
    return _weigh(signs, evidence.photos.tolist(), agreements, uncertainty)


def assess_vote(
    photos: list[str], agreements: np.ndarray, uncertainty: np.ndarray, pose_doubt: float
) -> Assessment:
    """For a plain vote, of which nothing is known but how well each photo agrees with it."""
    signs = {_WHICH: _discord(agreements), _POSES: pose_doubt}
    return _weigh(signs, photos, agreements, uncertainty)


def _discord(agreements: np.ndarray) -> float:
    return float(1 - np.median(agreements)) / (1 - _AGREEING)


def _weigh(
    signs: dict[str, float], photos: list[str], agreements: np.ndarray, uncertainty: np.ndarray
) -> Assessment:
    risks = {doubt: 1 - 0.5 ** (sign**4) for doubt, sign in signs.items()}
    doubts = [doubt for doubt, risk in risks.items() if risk > _WORTH_SAYING]
    confidence = float(np.prod([1 - risk for risk in risks.values()]))
    if confidence < _CONFIDENT:
        doubts = doubts or [max(risks, key=risks.__getitem__)]
    return Assessment(
        confidence=confidence,
        doubts=sorted(doubts, key=risks.__getitem__, reverse=True),
        disagreeing=_disagreeing(photos, agreements.tolist()),
        uncertainty=uncertainty,
    )


def _calls(solution: Solution) -> list[_Call]:
    tiles, footing = solution.tiles, solution.footing

    def call(part: np.ndarray, chance: float, is_base: bool, explains: bool) -> _Call:
        return _Call(part & ~solution.hinted, 1 - abs(2 * chance - 1), is_base, explains)

    stands = footing.stands(tiles)
    return [
        *(
            call(level.below, level.chance, True, level in stands)
            for level in footing.supports + footing.bases
        ),
        *(
            call(piece.part, piece.chance, piece.is_base, piece.is_base or piece.chance > 0.5)
            for piece in solution.pieces
        ),
    ]


def _explained(solution: Solution, calls: list[_Call]) -> np.ndarray:
    """The part on which the masks' dissent is expected, and so no sign of trouble."""
    tiles, kept = solution.tiles, solution.kept
    parts = [
        solution.hinted,
        rags(tiles, ~tiles.prices.reach(kept, np.ones_like(kept)), tiles.radius(kept)),
    ]
    parts += [call.part for call in calls if call.explains]
    # A support shows through the holes in a thin object.
    for plane in (level.plane for level in solution.footing.supports):
        parts.append(~kept & (plane.heights(tiles.surface.centres) <= plane.roughness))
    return np.any(parts, axis=0)


def _closest(solution: Solution, calls: list[_Call]) -> float:
    """The greatest doubt among the calls, less for those on small parts."""
    noticeable = _NOTICEABLE * solution.tiles.area(solution.kept)
    weighed = (call.doubt * min(solution.tiles.area(call.part) / noticeable, 1) for call in calls)
    return max(weighed, default=0.0)


def _agreements(evidence: Evidence, kept: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """(M,) each mask's IoU with the result, on the patches that were left to the masks."""
    shared = evidence.mask_inside @ (kept & ~explained)
    either = evidence.mask_seen @ (kept & ~explained) + evidence.mask_inside @ (~kept & ~explained)
    return np.divide(shared, either, out=np.ones(len(shared)), where=either > 0)


def _disagreeing(photos: list[str], agreements: list[float]) -> list[tuple[str, float]]:
    last_word = dict(zip(photos, agreements, strict=True))
    return sorted((p for p in last_word.items() if p[1] < _AGREEING), key=lambda pair: pair[1])


def _votes_against(evidence: Evidence, labels: np.ndarray) -> np.ndarray:
    """(N,) the share of the masks that give an element the other label."""
    against = np.where(labels, evidence.seen - evidence.inside, evidence.inside)
    return against / (evidence.seen + 0.5)


def _contested(evidence: Evidence, solution: Solution, against: np.ndarray) -> float:
    """The area that a good many masks would label otherwise, as a share of the object's.

    It is taken over whole patches, so that the blur along every mask's outline does not count.
    """
    by_patch = group_means(evidence.patches, against[:, None], evidence.surface.areas)[:, 0]
    contested = np.clip((by_patch - 0.2) / 0.3, 0, 1) @ solution.tiles.surface.areas
    return float(contested) / solution.tiles.area(solution.kept)


def _added(solution: Solution) -> float:
    """The share of the object, other than its base, that was kept against the masks."""
    tiles, kept = solution.tiles, solution.kept & ~solution.hinted
    added = sum(tiles.area(piece.part & kept) for piece in solution.pieces if not piece.is_base)
    return added / tiles.area(solution.kept)


def _loose_border(evidence: Evidence, solution: Solution) -> float:
    """The length of the border that follows no crease, in radii of the object."""
    free = ~solution.hinted[evidence.patches]
    smooth = evidence.surface.graph.scaled(evidence.creases**2)
    length = smooth.cost_between(solution.labels & free, ~solution.labels & free)
    return length / solution.tiles.radius(solution.kept)


def _hidden_border(evidence: Evidence, solution: Solution) -> float:
    """The unseen area along the border, as a share of the object's."""
    graph, areas, labels = evidence.surface.graph, evidence.surface.areas, solution.labels
    steps = _STRIP * solution.tiles.radius(solution.kept) / np.sqrt(np.median(areas[labels]))
    unseen = graph.grown(graph.border(labels), round(min(steps, 10))) & (evidence.seen < HIDDEN)
    return float(areas[unseen & ~solution.hinted[evidence.patches]].sum() / areas[labels].sum())


def _detached(evidence: Evidence, solution: Solution) -> float:
    """The share of the object that lies outside its largest piece, not counting the user's."""
    surface, labels = evidence.surface, solution.labels
    areas = (surface.areas * ~solution.hinted[evidence.patches])[labels]
    pieces = np.bincount(surface.graph.within(labels).components(), areas)
    return float(1 - pieces.max() / pieces.sum()) if pieces.any() else 0.0


def _uncertainty(
    evidence: Evidence, solution: Solution, calls: list[_Call], against: np.ndarray
) -> np.ndarray:
    graph, patches = evidence.surface.graph, evidence.patches
    by_patch = np.max([np.zeros(len(solution.kept)), *(c.doubt * c.part for c in calls)], axis=0)
    # What no photo sees has its label from its neighbours alone, which matters at the border.
    at_border = solution.tiles.prices.border(solution.kept)[patches]
    guessed = np.where(at_border, 0.6, 0.25 * solution.labels) * np.exp(-4 * evidence.seen)
    split = np.clip(2.5 * against - 0.25, 0, 1)
    return np.max([split, by_patch[patches], guessed, 0.4 * graph.border(solution.labels)], axis=0)
