"""A photo's measured lengths against the true ones."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import read_result
from pipelines.core.units import METRES, Unit, parse_length
from pipelines.reporting.scheme import Case, Scores, Value
from pipelines.reporting.truth import hash_truth, lacking, read_stated
from pipelines.scoring.lengths import Lengths


class Length(BaseModel):
    true: float
    value: float
    low: Value = math.nan
    high: Value = math.nan
    # The published method's estimate before its factor k.
    without_k: Value = math.nan


class Details(BaseModel):
    unit: Unit
    lengths: dict[str, Length]


def score(case: Case, progress: Progress) -> Scores:
    record = read_result(case.result)
    truth, measured = _read_truth(case.truth, record["unit"]), record["lengths"]
    lengths = {
        name: Length(true=true, **measured[name])
        for name, true in truth.items()
        if name in measured
    }
    if not lengths:
        raise InputError(
            "This truth has none of the result's lengths.",
            file=case.truth,
            mend=measured and f"Name them as the result does: {some(list(measured))}.",
        )
    details = Details(unit=record["unit"], lengths=lengths)
    return Scores(
        values=values_of([details]),
        details=details.model_dump(),
        truth=hash_truth(case, [case.truth]),
        gaps=lacking("value", "true length", [name for name in truth if name not in measured]),
    )


def in_metres(photos: Iterable[Details]) -> tuple[Lengths, Lengths]:
    """All their lengths together, as measured and without k."""
    rows = [
        np.multiply([one.true, one.value, one.low, one.high, one.without_k], METRES[photo.unit])
        for photo in photos
        for one in photo.lengths.values()
    ]
    *columns, without_k = np.transpose(rows)
    return Lengths(*columns), replace(Lengths(*columns), measured=without_k)


def values_of(photos: Iterable[Details]) -> dict[str, float]:
    lengths, without_k = in_metres(photos)
    return {
        "median_error": lengths.median_error,
        "mean_error": lengths.mean_error,
        "largest_error": lengths.largest_error,
        "within_5_percent": lengths.within(0.05),
        "squared_error": lengths.mean_squared_error,
        "intervals_hold": lengths.intervals_hold,
        "half_width": lengths.half_width,
        "mean_error_without_k": without_k.mean_error,
        "squared_error_without_k": without_k.mean_squared_error,
    }


def _read_truth(path: Path, unit: Unit) -> Mapping[str, float]:
    """A length may be written as people type it, with a unit of its own."""
    stated = read_stated(path, '{"door": 2.14}')
    try:
        return {name: parse_length(str(v), unit) for name, v in stated.items() if v is not None}
    except InputError as error:
        error.file = path
        raise
