"""The ore paper's table: large and small lumps that are found or false, and their covered area."""

from dataclasses import dataclass

import numpy as np

from pipelines.scoring.instances import Matching
from pipelines.scoring.overlap import ratio

# The paper's bands of covered area begin above these shares. It has none for less.
COVER_LIMITS = (0.9, 0.8, 0.7, 0.6)


@dataclass(frozen=True)
class Tally:
    """Of the lumps of one size."""

    true: int
    # Of the true lumps that were found, how many are in each band of `COVER_LIMITS`, and below.
    covered: tuple[int, ...]
    # The result's own lumps, and those of them that match no true one.
    outlined: int
    false: int

    @property
    def found_share(self) -> float:
        return ratio(sum(self.covered), self.true)

    @property
    def false_share(self) -> float:
        return ratio(self.false, self.outlined)


def large_area(matching: Matching) -> float:
    """Where the largest fifth of the true lumps begins."""
    return float(np.quantile(matching.true.areas, 0.8)) if len(matching.true.ids) else 0


def large_and_small(matching: Matching) -> tuple[Tally, Tally]:
    """True and outlined lumps each count by their own area."""
    limit = large_area(matching)
    true, found = matching.true.areas >= limit, matching.found.areas >= limit
    return _tally(matching, true, found), _tally(matching, ~true, ~found)


def _tally(matching: Matching, true: np.ndarray, found: np.ndarray) -> Tally:
    bands = np.digitize(matching.true.covered[true & matching.true.is_matched], COVER_LIMITS, True)
    return Tally(
        true=int(true.sum()),
        covered=tuple(np.bincount(bands, minlength=len(COVER_LIMITS) + 1).tolist()),
        outlined=int(found.sum()),
        false=int((found & ~matching.found.is_matched).sum()),
    )
