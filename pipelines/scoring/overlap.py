"""How well labels on faces, points or pixels match the true ones.

A ratio of nothing to nothing is NaN, never 0 or 1, and means leave it out.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pipelines.files.labels import BACKGROUND, UNSURE

_VALUES = 256


@dataclass(frozen=True)
class Overlap:
    """Counts, or areas, of the scored items."""

    found: float
    excess: float
    missed: float

    @property
    def iou(self) -> float:
        return ratio(self.found, self.found + self.excess + self.missed)

    @property
    def precision(self) -> float:
        return ratio(self.found, self.found + self.excess)

    @property
    def recall(self) -> float:
        return ratio(self.found, self.found + self.missed)

    @property
    def f1(self) -> float:
        return ratio(2 * self.found, 2 * self.found + self.excess + self.missed)


@dataclass(frozen=True, eq=False)
class Confusion:
    """How much of each true class was given each class. `+` pools two."""

    matrix: np.ndarray  # (K, K) float64; a row is a true class, a column a predicted one
    unscored: np.ndarray  # (K,) float64: what was predicted where the truth is UNSURE

    def __add__(self, other: "Confusion") -> "Confusion":
        size = max(len(self.matrix), len(other.matrix))
        first, second = self.padded(size), other.padded(size)
        return Confusion(first.matrix + second.matrix, first.unscored + second.unscored)

    def padded(self, class_count: int) -> "Confusion":
        more = (0, class_count - len(self.matrix))
        return Confusion(np.pad(self.matrix, more), np.pad(self.unscored, more))

    def of(self, value: int) -> Overlap:
        """One class against all others."""
        if value >= len(self.matrix):
            return Overlap(0, 0, 0)
        found = float(self.matrix[value, value])
        predicted, true = float(self.matrix[:, value].sum()), float(self.matrix[value].sum())
        return Overlap(found, predicted - found, true - found)

    @property
    def foreground(self) -> Overlap:
        """All classes but the background together. A wrong class is both excess and missed."""
        found = float(self.matrix[1:, 1:].trace())
        predicted, true = float(self.matrix[:, 1:].sum()), float(self.matrix[1:].sum())
        return Overlap(found, predicted - found, true - found)

    @property
    def present(self) -> list[int]:
        """The classes that the truth holds, the background among them."""
        return np.flatnonzero(self.matrix.sum(axis=1)).tolist()

    @property
    def accuracy(self) -> float:
        return ratio(self.matrix.trace(), self.matrix.sum())

    @property
    def mean_accuracy(self) -> float:
        """The mean recall of the present classes; on photos, the mean pixel accuracy."""
        return mean(self.of(value).recall for value in self.present)

    @property
    def mean_precision(self) -> float:
        return mean(self.of(value).precision for value in self.present)

    @property
    def mean_iou(self) -> float:
        return mean(self.of(value).iou for value in self.present)

    @property
    def macro_f1(self) -> float:
        return mean(self.of(value).f1 for value in self.present)

    @property
    def wrongly_deleted(self) -> float:
        """The share of the true object that was taken for background."""
        return ratio(self.matrix[1:, BACKGROUND].sum(), self.matrix[1:].sum())

    @property
    def remaining(self) -> float:
        """The share of all items that was kept. It needs no truth, so unscored ones count."""
        predicted = self.matrix.sum(axis=0) + self.unscored
        return ratio(predicted[1:].sum(), predicted.sum())

    @property
    def kappa(self) -> float:
        """Cohen's: how much of the way from chance agreement to full agreement was gone."""
        chance = ratio(self.matrix.sum(axis=0) @ self.matrix.sum(axis=1), self.matrix.sum() ** 2)
        return ratio(self.accuracy - chance, 1 - chance)


def confusion(
    predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> Confusion:
    """Compare class values (or booleans) of one shape, each item counting 1 or its weight.

    A prediction of UNSURE counts as background, so that nothing is gained by abstaining.
    """
    if predicted.shape != truth.shape:
        raise ValueError(f"Labels of shape {predicted.shape} against truth of {truth.shape}.")
    predicted, truth = predicted.ravel(), truth.ravel()
    # Labels come in long runs, and counting runs is ten times as fast as counting items.
    is_start = np.ones(truth.size, bool)
    np.not_equal(truth[1:], truth[:-1], out=is_start[1:])
    is_start[1:] |= predicted[1:] != predicted[:-1]
    starts = np.flatnonzero(is_start)
    if weights is None:
        sizes = np.diff(starts, append=truth.size)
    else:
        sizes = np.add.reduceat(weights.ravel(), starts, dtype=np.float64)
    true, given = truth[starts].astype(np.intp), predicted[starts].astype(np.intp)
    given[given == UNSURE] = BACKGROUND
    size = 1 + max(1, given.max(initial=0), true[true != UNSURE].max(initial=0))
    table = np.bincount(true * size + given, sizes, _VALUES * size).reshape(_VALUES, size)
    return Confusion(table[:size].copy(), table[UNSURE].copy())


def overlap(predicted: np.ndarray, truth: np.ndarray) -> Overlap:
    """Compare arrays of one shape, where 1 is the object and truth may hold UNSURE."""
    return confusion(predicted, truth).of(1)


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan


def mean(values: Iterable[float]) -> float:
    """Of those that are defined."""
    defined = [value for value in values if not math.isnan(value)]
    return ratio(math.fsum(defined), len(defined))
