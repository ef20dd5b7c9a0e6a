"""A library as searches see it: one row of numbers for each part, and its class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipelines.scoring.retrieval import NO_CLASS
from pipelines.shapes.layout import FINGERPRINT, SIZE
from pipelines.shapes.spec import SearchSettings

# Sides are compared with this much slack, in shares of the longest, since a sheet has no thickness.
_SIZE_SLACK = 1e-4


@dataclass(frozen=True, eq=False)
class Library:
    rows: np.ndarray  # (N, K) float32
    classes: list[str]
    labels: np.ndarray  # (N,) indices into `classes`, or NO_CLASS

    @classmethod
    def of(cls, rows: np.ndarray, class_names: Sequence[str]) -> "Library":
        """`class_names` has each part's, which is empty where it has none."""
        classes = sorted(set(class_names) - {""})
        numbers = {"": NO_CLASS} | {name: number for number, name in enumerate(classes)}
        return cls(rows, classes, np.array([numbers[name] for name in class_names]))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows[:, SIZE])

    @cached_property
    def fingerprints(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows[:, FINGERPRINT])

    @cached_property
    def keys(self) -> np.ndarray:
        """(N,) uint64: a hash of each part's shape and size, whatever its name and place."""
        bits = np.hstack([self.sizes, self.fingerprints]).view(np.uint32).astype(np.uint64)
        return bits @ (np.random.default_rng(0).integers(2**63, size=13, dtype=np.uint64) | 1)

    def counts(self) -> np.ndarray:
        """(C,) parts in each class."""
        return np.bincount(self.labels[self.labels != NO_CLASS], minlength=len(self.classes))

    def fitting(self, size: np.ndarray, settings: SearchSettings) -> np.ndarray:
        """(N,) whether each part passes the filters, for a query of `size` (3,)."""
        longest = self.sizes[:, 0]
        fits = (longest >= (settings.min_size or 0) * (1 - _SIZE_SLACK)) & (
            longest <= np.float64(settings.max_size or np.inf) * (1 + _SIZE_SLACK)
        )
        if settings.size_within:
            slack = np.float64(settings.size_within) / 100 * size + _SIZE_SLACK * size[0]
            for theirs, side, allowed in zip(self.sizes.T, size, slack, strict=True):
                fits &= np.abs(theirs - side) <= allowed
        return fits


@dataclass(frozen=True, eq=False)
class Answer:
    """What a method says of one query."""

    # The best guess, even where it is unknown. None only in a library without classes.
    class_name: str | None
    is_unknown: bool
    scores: np.ndarray  # (N,) for each part of the library, from 0 to 1

    def ranking(self, is_allowed: np.ndarray) -> np.ndarray:
        """The parts that are allowed (N,), the best first."""
        order = np.argsort(-self.scores)
        return order[is_allowed[order]]


def places_in(known: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each of `wanted` (N,) lies in `known` (K,), if anywhere, and whether it does."""
    order = np.argsort(known)
    places = order[np.searchsorted(known[order], wanted).clip(max=len(known) - 1)]
    return places, known[places] == wanted
