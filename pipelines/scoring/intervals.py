"""95% intervals: how far a figure from a sample may be from that of all such work."""

import math
import statistics
from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass

# The chance of missing on either side.
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are NaN where `count` is too small for an interval."""

    value: float
    low: float
    high: float
    count: int


def mean_interval(values: Iterable[float], bounds: tuple[float, float] = (0, 1)) -> Estimate:
    """The mean of the defined values, with Student's interval cut to what the measure can be."""
    from scipy.special import stdtrit

    defined = [value for value in values if not math.isnan(value)]
    count = len(defined)
    if count < 2:
        return Estimate(defined[0] if defined else math.nan, math.nan, math.nan, count)
    mean = statistics.fmean(defined)
    margin = float(stdtrit(count - 1, 1 - _TAIL)) * statistics.stdev(defined) / math.sqrt(count)
    return Estimate(mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1]), count)


def rate_interval(trials: Collection[bool]) -> Estimate:
    """The share of independent trials that are true, with Clopper and Pearson's interval."""
    from scipy.special import betaincinv

    hits, count = sum(trials), len(trials)
    if not count:
        return Estimate(math.nan, math.nan, math.nan, 0)
    low = float(betaincinv(hits, count - hits + 1, _TAIL)) if hits else 0
    high = float(betaincinv(hits + 1, count - hits, 1 - _TAIL)) if hits < count else 1
    return Estimate(hits / count, low, high, count)


def share_interval(hits: int, drawn: int, batch: int) -> Estimate:
    """The share of a batch that passes, when `hits` of a random `drawn` did.

    The interval is exact (hypergeometric), so it closes as the sample becomes the whole batch.
    """
    if not drawn:
        return Estimate(math.nan, math.nan, math.nan, 0)
    fewest_hits = _fewest_plausible(hits, drawn, batch)
    fewest_misses = _fewest_plausible(drawn - hits, drawn, batch)
    return Estimate(hits / drawn, fewest_hits / batch, (batch - fewest_misses) / batch, drawn)


def _fewest_plausible(seen: int, drawn: int, batch: int) -> int:
    """The fewest of a kind that the batch can hold for `seen` or more to be no surprise."""

    def is_plausible(held: int) -> bool:
        counts = range(max(seen, drawn - (batch - held)), min(held, drawn) + 1)
        logs = (_log_ways(held, count) + _log_ways(batch - held, drawn - count) for count in counts)
        return sum(math.exp(log - _log_ways(batch, drawn)) for log in logs) > _TAIL

    return bisect_left(range(batch + 1), True, key=is_plausible)


def _log_ways(items: int, chosen: int) -> float:
    return math.lgamma(items + 1) - math.lgamma(chosen + 1) - math.lgamma(items - chosen + 1)
