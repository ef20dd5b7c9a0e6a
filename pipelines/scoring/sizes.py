"""Size distributions: the passing curve, its D-values and top size, and the Rosin-Rammler fit."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pipelines.scoring.intervals import Estimate

# With fewer lumps there is neither an interval nor a fit.
FEWEST_LUMPS = 10
# From this many photos on, an interval also allows for how photos differ from one another.
FEWEST_PHOTOS = 5
# The chance of missing on either side.
_TAIL = 0.025
# With an exponential tail, one sample in forty falls short of the median largest lump by more than
# this many times the mean excess of its nine largest over its tenth.
_TOP_REACH = 3.3
_FITTED_SHARES = np.linspace(0.05, 0.95, 19)


def equivalent_diameter(area: ArrayLike) -> np.ndarray:
    """Of the circle that has this area."""
    return 2 * np.sqrt(np.asarray(area) / np.pi)


@dataclass(frozen=True)
class RosinRammler:
    """The share that passes a size d is 1 - exp(-(d / size) ** uniformity)."""

    size: float
    uniformity: float
    r_squared: float


@dataclass(frozen=True, eq=False)
class Distribution:
    """Lumps (N,) from the smallest to the largest. Make one with `of`."""

    sizes: np.ndarray
    weights: np.ndarray  # They add up to 1.
    photos: np.ndarray  # The number of the photo that shows each.

    @classmethod
    def of(
        cls, sizes: ArrayLike, weights: ArrayLike | None = None, photos: ArrayLike = 0
    ) -> "Distribution":
        """Without `weights`, each lump counts by its area."""
        sizes = np.asarray(sizes, float)
        weights = sizes**2 if weights is None else np.asarray(weights, float)
        order = np.argsort(sizes, kind="stable")
        numbers = np.broadcast_to(photos, sizes.shape)
        return cls(sizes[order], weights[order] / weights.sum(), numbers[order])

    def __len__(self) -> int:
        return len(self.sizes)

    def passing(self, sieves: ArrayLike) -> np.ndarray:
        """The share of the weight in lumps no larger than each sieve."""
        return np.append(0, self._cumulative)[self.sizes.searchsorted(sieves, "right")]

    def size_at(self, share: float) -> float:
        """The size that `share` passes, between neighbouring lumps: D50 at 0.5. NaN without any."""
        return float(np.interp(share, self._midway, self.sizes)) if len(self) else math.nan

    def estimate(self, share: float) -> Estimate:
        """`size_at` with Woodruff's 95% interval: that of the share, read off the curve."""
        size, count = self.size_at(share), len(self)
        if count < FEWEST_LUMPS:
            return Estimate(size, math.nan, math.nan, count)
        errors = self.weights * ((self.sizes <= size) - share)
        margin = _margin(errors, self.weights)
        _, photos = np.unique(self.photos, return_inverse=True)
        if photos.max() + 1 >= FEWEST_PHOTOS:
            by_photo = _margin(np.bincount(photos, errors), np.bincount(photos, self.weights))
            margin = max(margin, by_photo)
        is_beyond = share + margin > self._midway[-1]
        high = self.top_size().high if is_beyond else self.size_at(share + margin)
        return Estimate(size, self.size_at(share - margin), high, count)

    def top_size(self) -> Estimate:
        """The largest lump, and a 95% interval for the median largest of samples like this one.

        Whatever the distribution, only one sample in thirty has three lumps above that median.
        The upper end takes the tail for exponential.
        """
        count = len(self)
        if count < FEWEST_LUMPS:
            return Estimate(self.size_at(1), math.nan, math.nan, count)
        top, tail = float(self.sizes[-1]), self.sizes[-FEWEST_LUMPS:]
        excess = float(np.mean(tail[1:] - tail[0]))
        return Estimate(top, float(tail[-3]), top + _TOP_REACH * excess, count)

    def rosin_rammler(self) -> RosinRammler | None:
        """By least squares on the curve from 5% to 95%, on the axes where the law is a line."""
        if len(self) < FEWEST_LUMPS:
            return None
        sizes = np.log(np.interp(_FITTED_SHARES, self._midway, self.sizes))
        if np.isclose(sizes[0], sizes[-1]):
            return None
        shares = np.log(-np.log1p(-_FITTED_SHARES))
        slope, intercept = np.polyfit(sizes, shares, 1).tolist()
        fit = float(np.corrcoef(sizes, shares)[0, 1] ** 2)
        return RosinRammler(math.exp(-intercept / slope), slope, fit)

    @cached_property
    def _cumulative(self) -> np.ndarray:
        return np.cumsum(self.weights).clip(max=1)

    @cached_property
    def _midway(self) -> np.ndarray:
        """The middle of each lump's step in the curve, which leans neither up nor down."""
        return self._cumulative - self.weights / 2


def _margin(errors: np.ndarray, weights: np.ndarray) -> float:
    """Of a share, from the errors and weights (G,) of independent lumps or photos.

    A few heavy lumps tell as little as a few lumps, so they are counted as Kish counts them.
    """
    from scipy.special import stdtrit

    freedom = max(1 / float(weights @ weights) - 1, 1)
    return float(stdtrit(freedom, 1 - _TAIL)) * math.sqrt(errors @ errors * (freedom + 1) / freedom)
