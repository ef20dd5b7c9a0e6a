"""How a job's results are scored. Each job names its `Scheme`, which brings its own measures and
its own sections of a report; verdicts, intervals, timings and provenance are the same for all."""

import math
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, PlainSerializer

from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.core.progress import Progress

# More would not fit side by side on a page.
MOST_METHODS = 6
# An undefined score is NaN in memory and null in JSON.
Value = Annotated[
    float,
    BeforeValidator(lambda value: math.nan if value is None else value),
    PlainSerializer(lambda value: None if math.isnan(value) else value),
]


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    meaning: str
    # Whether more is better, so that a project can set a least value for it.
    is_goal: bool = True
    # Another measure weighed differently, which overviews leave out.
    is_variant: bool = False


@dataclass(frozen=True)
class Case:
    """A result's folder and its truth, with the job's input where that is at hand."""

    result: Path
    truth: Path
    source: Path | None = None


class Scores(BaseModel):
    """Of one case."""

    values: dict[str, Value]
    # For the values that are means over a case's own photos.
    intervals: dict[str, tuple[float, float]] = {}
    # What the scheme's own sections are made from.
    details: dict[str, Any] = {}
    # The SHA-256 of each file of the truth.
    truth: dict[str, str] = {}
    # Whether any of the truth was among the result's inputs.
    was_given: bool = False
    # What was left out of the scores, in sentences.
    gaps: list[str] = []


@dataclass(frozen=True)
class Shortfall:
    measure: Measure
    value: float
    threshold: float


@dataclass(frozen=True)
class Scheme:
    measures: tuple[Measure, ...]
    # The keys of those that lead a report. The first that a case has is the one it is ranked by.
    headlines: tuple[str, ...]
    default_thresholds: Mapping[str, float]
    # "module:function" each, so that listing measures imports nothing heavy.
    scorer: str  # (Case, Progress) -> Scores
    sections: str  # (Study, Progress) -> list[Section]
    # Raise it when the scorer changes, and stored scores are worked out again.
    version: int = 1

    @staticmethod
    def of(job: Job) -> "Scheme":
        if job.scoring is None:
            raise InputError(f"Results of `facetry {job.name}` have no scores.")
        return pkgutil.resolve_name(job.scoring)

    @property
    def goals(self) -> list[Measure]:
        return [measure for measure in self.measures if measure.is_goal]

    def measure(self, key: str) -> Measure:
        return next(measure for measure in self.measures if measure.key == key)

    def checked(self, thresholds: Mapping[str, float]) -> dict[str, float]:
        goals = [measure.key for measure in self.goals]
        for key in thresholds.keys() - goals:
            cause = f"There can be no threshold for “{key}”."
            raise InputError(cause, mend=f"Choose from {', '.join(goals)}.")
        return {key: thresholds[key] for key in goals if key in thresholds}

    def score(self, case: Case, progress: Progress) -> Scores:
        return pkgutil.resolve_name(self.scorer)(case, progress)

    def shortfalls(
        self, values: Mapping[str, float], thresholds: Mapping[str, float]
    ) -> list[Shortfall] | None:
        """The thresholds that are missed, or None where no score has a threshold."""
        judged = [
            Shortfall(measure, values[measure.key], thresholds[measure.key])
            for measure in self.goals
            if measure.key in thresholds and not math.isnan(values.get(measure.key, math.nan))
        ]
        return [one for one in judged if one.value < one.threshold] if judged else None
