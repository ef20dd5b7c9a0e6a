"""How far measured lengths are from the true ones, and whether their intervals say so."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pipelines.scoring.overlap import mean

# The measuring paper's bands, in metres. A length on a limit is in the band below it.
BANDS = tuple(pairwise((0, 5, 10, 20, math.inf)))


@dataclass(frozen=True, eq=False)
class Lengths:
    """Each is (N,) in metres. `low` and `high` are NaN where a length has no interval."""

    true: np.ndarray
    measured: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def __len__(self) -> int:
        return len(self.true)

    def between(self, shortest: float, longest: float) -> "Lengths":
        chosen = (shortest < self.true) & (self.true <= longest)
        return Lengths(*(values[chosen] for values in vars(self).values()))

    @property
    def errors(self) -> np.ndarray:
        """As shares of the true lengths; negative where too short."""
        return self.measured / self.true - 1

    @property
    def median_error(self) -> float:
        return _median(np.abs(self.errors))

    @property
    def mean_error(self) -> float:
        return mean(np.abs(self.errors))

    @property
    def largest_error(self) -> float:
        return float(np.abs(self.errors).max()) if len(self) else math.nan

    @property
    def mean_squared_error(self) -> float:
        """In square metres."""
        return mean((self.measured - self.true) ** 2)

    def within(self, error: float) -> float:
        """The share of the lengths whose error is at most this."""
        return mean(np.abs(self.errors).round(12) <= error)

    @property
    def held(self) -> np.ndarray:
        """1 where the interval holds the truth, 0 where not, and NaN where there is none."""
        holds = (self.low <= self.true) & (self.true <= self.high)
        return np.where(np.isnan(self.low), np.nan, holds)

    @property
    def intervals_hold(self) -> float:
        return mean(self.held)

    @property
    def half_width(self) -> float:
        """The median of the intervals' half-widths, as shares of the true lengths."""
        widths = (self.high - self.low) / (2 * self.true)
        return _median(widths[~np.isnan(widths)])


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else math.nan
