"""The sizes of one photo's lumps, or of many photos' together."""

import math
from collections.abc import Sequence

import numpy as np

from pipelines.fragments.lumps import Lumps
from pipelines.fragments.records import GRADE_COLOURS, Fit, Passing, Size, Sizes
from pipelines.fragments.sieves import sieves_spanning
from pipelines.fragments.spec import Sizing
from pipelines.scoring.intervals import Estimate
from pipelines.scoring.sizes import Distribution

# The power of its diameter by which a lump counts.
_POWERS = {"count": 0, "area": 2, "volume": 3}


def summarise(photos: Sequence[Lumps], sizing: Sizing, sieves: Sequence[float] = ()) -> Sizes:
    """Without `sieves`, the passing curve is read at those that `sizing` chooses."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(lumps, name) for lumps in photos])

    diameters, is_whole = joined("diameters"), ~joined("is_cut")
    weights = joined("stands_for") * diameters ** _POWERS[sizing.weighting]
    owners = np.repeat(range(len(photos)), [len(lumps.numbers) for lumps in photos])
    whole = Distribution.of(diameters[is_whole], weights[is_whole], owners[is_whole])
    fit, in_view = whole.rosin_rammler(), sum(lumps.area_in_view for lumps in photos)
    return Sizes(
        unit=sizing.unit,
        weighting=sizing.weighting,
        lumps=len(diameters),
        cut=len(diameters) - len(whole),
        oversize=int(joined("is_oversize").sum()),
        oversize_limit=sizing.oversize_limit,
        grades=np.bincount(joined("grades") - 1, minlength=len(GRADE_COLOURS)).tolist(),
        grade_limits=sizing.grade_limits,
        d10=_size(whole.estimate(0.1)),
        d50=_size(whole.estimate(0.5)),
        d80=_size(whole.estimate(0.8)),
        top_size=_size(Distribution.of(diameters).top_size()),
        longest=joined("lengths").max(initial=0) or None,
        smallest_resolved=whole.sizes[0] if whole else None,
        unresolved_share=max(0, 1 - joined("areas").sum() / in_view),
        rosin_rammler=fit and Fit(**vars(fit)),
        passing=_passing(whole, sizing, sieves) if whole else [],
    )


def _passing(whole: Distribution, sizing: Sizing, sieves: Sequence[float]) -> list[Passing]:
    sieves = sieves or sizing.sieves or sieves_spanning(sizing.series, *whole.sizes[[0, -1]])
    shares = zip(sieves, whole.passing(sieves), strict=True)
    return [Passing(sieve=sieve, share=share) for sieve, share in shares]


def _size(estimate: Estimate) -> Size | None:
    if not estimate.count:
        return None
    low, high = (None if math.isnan(end) else end for end in (estimate.low, estimate.high))
    return Size(value=estimate.value, low=low, high=high)
