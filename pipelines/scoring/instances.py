"""Pairing found objects with true ones, by their overlap."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np

from pipelines.scoring.overlap import Overlap, ratio

# Above a half, no object can match two others, so the pairs need no search.
LEAST_IOU = 0.5


@dataclass(frozen=True, eq=False)
class Side:
    """The N objects of one instance map, each with the other map's object that fits it best."""

    ids: np.ndarray  # (N,) their values in the map, ascending
    areas: np.ndarray  # (N,) pixels
    partners: np.ndarray  # (N,) the id of the other with the highest IoU; 0 where none overlaps
    partner_areas: np.ndarray  # (N,)
    shared: np.ndarray  # (N,) pixels in common with that partner
    is_matched: np.ndarray  # (N,) bool: one of a pair at `LEAST_IOU` or more

    @property
    def iou(self) -> np.ndarray:
        return self.shared / (self.areas + self.partner_areas - self.shared)

    @property
    def covered(self) -> np.ndarray:
        """(N,) the share of each one's area that its partner covers."""
        return self.shared / self.areas

    def matched_share(self, chosen: np.ndarray) -> float:
        """Of the objects that `chosen` (N,) bool picks."""
        return ratio(int(self.is_matched[chosen].sum()), int(chosen.sum()))


@dataclass(frozen=True, eq=False)
class Matching:
    found: Side
    true: Side

    @property
    def counts(self) -> Overlap:
        """In objects. It has their precision, recall and F1."""
        pairs = int(self.true.is_matched.sum())
        return Overlap(pairs, len(self.found.ids) - pairs, len(self.true.ids) - pairs)

    @property
    def largest_fifth_found(self) -> float:
        """The share of the largest fifth of the true objects, by area, that were matched."""
        areas = self.true.areas
        return self.true.matched_share(areas >= (np.quantile(areas, 0.8) if len(areas) else 0))


def match_instances(
    found: np.ndarray, true: np.ndarray, unsure: np.ndarray | None = None
) -> Matching:
    """Two instance maps of one shape, where 0 is no object.

    A found object that matches none, and lies mostly where `unsure` is true, is left out.
    """
    base = int(true.max(initial=0)) + 1
    both = (found > 0) & (true > 0)
    codes, shared = np.unique(found[both].astype(np.int64) * base + true[both], return_counts=True)
    ours, theirs = np.divmod(codes, base)
    found_areas, true_areas = (np.bincount(ids.ravel(), minlength=1) for ids in (found, true))
    iou = shared / (found_areas[ours] + true_areas[theirs] - shared)
    is_pair = iou >= LEAST_IOU
    for ids in (ours, theirs):  # An exact half can tie.
        is_pair[is_pair] = _is_first(ids[is_pair])
    doubted = found.ravel()[:0] if unsure is None else found[unsure]
    is_excused = 2 * np.bincount(doubted, minlength=len(found_areas)) > found_areas
    is_excused[ours[is_pair]] = False
    order = np.lexsort((-iou, ~is_pair))
    ours, theirs, shared, is_pair = ours[order], theirs[order], shared[order], is_pair[order]
    return Matching(
        _side(found_areas * ~is_excused, true_areas, ours, theirs, shared, is_pair),
        _side(true_areas, found_areas, theirs, ours, shared, is_pair),
    )


def pooled(matchings: Iterable[Matching]) -> Matching:
    """The objects of many photos together. Their ids then repeat."""
    nothing = np.zeros(0, np.uint16)
    every = [match_instances(nothing, nothing), *matchings]

    def joined(sides: list[Side]) -> Side:
        return Side(*(np.concatenate([getattr(s, f.name) for s in sides]) for f in fields(Side)))

    return Matching(joined([m.found for m in every]), joined([m.true for m in every]))


def _side(
    areas: np.ndarray,
    other_areas: np.ndarray,
    own: np.ndarray,
    other: np.ndarray,
    shared: np.ndarray,
    is_pair: np.ndarray,
) -> Side:
    """Areas are by id. The rest list the overlaps (K,), the best first."""
    ids, best = np.flatnonzero(areas[1:]) + 1, _is_first(own)

    def by_object(values: np.ndarray) -> np.ndarray:
        by_id = np.zeros(len(areas), values.dtype)
        by_id[own[best]] = values[best]
        return by_id[ids]

    return Side(ids, areas[ids], *map(by_object, (other, other_areas[other], shared, is_pair)))


def _is_first(values: np.ndarray) -> np.ndarray:
    is_first = np.zeros(len(values), bool)
    is_first[np.unique(values, return_index=True)[1]] = True
    return is_first
