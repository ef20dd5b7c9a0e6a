"""A result's scores over all the lumps of its labelled photos."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.projection.threads import in_threads
from pipelines.reporting.fragments.pairing import pair
from pipelines.reporting.scheme import Case, Scores, Value
from pipelines.reporting.truth import hash_truth, lacking
from pipelines.scoring.instances import Matching, Side, match_instances, pooled
from pipelines.scoring.lumps import Tally, large_and_small, large_area
from pipelines.scoring.overlap import Overlap, ratio
from pipelines.scoring.resampling import resampled_intervals
from pipelines.scoring.sizes import Distribution, equivalent_diameter


class Details(BaseModel):
    # Of the sizes: "mm" or "px".
    unit: str
    # The size that passes each whole per cent of the area, from 0 to 100. Null without lumps.
    sizes: list[Value]
    true_sizes: list[Value]
    # The size from which a lump is large.
    large_size: float
    large: Tally
    small: Tally
    # By name, in lumps.
    photos: dict[str, Overlap]


def score(case: Case, progress: Progress) -> Scores:
    pairing = pair(case)
    for warning in pairing.truth.warnings:
        progress.warn(warning)
    names = list(pairing.photos)
    if not names:
        raise InputError(
            "This truth has no labels for any of the result's photos.",
            file=case.truth,
            mend="Give the truth of the same photos, under the same names.",
        )
    matched = in_threads(lambda name: match_instances(*pairing.maps(name)), names)
    matchings = dict(zip(progress.each(names), matched, strict=True))
    each = list(matchings.values())
    if not len(pooled(each).true.ids):
        raise InputError("This truth has no lumps.", file=case.truth, mend="Outline some.")
    return Scores(
        values=_values(each),
        intervals=resampled_intervals(each, _values),
        details=_details(matchings, pairing.record.get("mm_per_px")).model_dump(),
        truth=hash_truth(case, pairing.truth.files),
        gaps=lacking("outlines", "labelled photo", pairing.truth.unmatched),
    )


def _values(photos: Sequence[Matching]) -> dict[str, float]:
    matching = pooled(photos)
    counts, (large, small) = matching.counts, large_and_small(matching)
    found, true = _sizes(matching.found), _sizes(matching.true)
    return {
        "f1": counts.f1,
        "precision": counts.precision,
        "recall": counts.recall,
        "large_found": large.found_share,
        "large_false": large.false_share,
        "small_found": small.found_share,
        "small_false": small.false_share,
        "d50_error": abs(ratio(found.size_at(0.5), true.size_at(0.5)) - 1),
        "d80_error": abs(ratio(found.size_at(0.8), true.size_at(0.8)) - 1),
    }


def _details(matchings: dict[str, Matching], mm_per_px: float | None) -> Details:
    matching, scale = pooled(matchings.values()), mm_per_px or 1
    sizes, true_sizes = (
        [scale * sizes.size_at(share) for share in np.linspace(0, 1, 101)]
        for sizes in map(_sizes, (matching.found, matching.true))
    )
    large, small = large_and_small(matching)
    return Details(
        unit="mm" if mm_per_px else "px",
        sizes=sizes,
        true_sizes=true_sizes,
        large_size=scale * float(equivalent_diameter(large_area(matching))),
        large=large,
        small=small,
        photos={name: one.counts for name, one in matchings.items()},
    )


def _sizes(side: Side) -> Distribution:
    return Distribution.of(equivalent_diameter(side.areas))
