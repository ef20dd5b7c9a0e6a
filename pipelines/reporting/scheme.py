"""How a job's results are scored. Each job names its `Scheme`, which brings its own measures and
its own sections of a report; verdicts, intervals, timings and provenance are the same for all."""

import math
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, PlainSerializer

from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.core.progress import Progress
from pipelines.reporting.notations import SCORE, Notation

# More would not fit side by side on a page.
MOST_METHODS = 6
# An undefined score is NaN in memory and null in JSON.
Value = Annotated[
    float,
    BeforeValidator(lambda value: math.nan if value is None else value),
    PlainSerializer(lambda value: None if math.isnan(value) else value),
]


class Aim(StrEnum):
    AT_LEAST = "at least"
    AT_MOST = "at most"


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    meaning: str
    notation: Notation = SCORE
    # What a threshold asks of it. Without an aim it only describes, and can have none.
    aim: Aim | None = Aim.AT_LEAST
    # Another measure weighed differently, which overviews leave out.
    is_variant: bool = False

    def merit(self, value: float) -> float:
        """More is better, whichever way the measure runs."""
        return -value if self.aim == Aim.AT_MOST else value

    def misses(self, value: float, threshold: float | None) -> bool:
        return threshold is not None and self.merit(value) < self.merit(threshold)

    def demand(self, threshold: float) -> str:
        """As "at most 5%"."""
        return f"{self.aim} {self.notation.brief(threshold)}"

    @property
    def highest_threshold(self) -> float:
        """Where 5 is given for a share, 0.05 was meant."""
        return 1 if self.notation.is_percent else self.notation.most


@dataclass(frozen=True)
class Case:
    """A result's folder and its truth, with the job's input where that is at hand."""

    result: Path
    truth: Path
    source: Path | None = None


class Scores(BaseModel):
    """Of one case."""

    values: dict[str, Value]
    # For the values that are taken over a case's own photos or queries.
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

    def __str__(self) -> str:
        measure = self.measure
        value, demand = measure.notation.text(self.value), measure.demand(self.threshold)
        verb = "allowed" if measure.aim == Aim.AT_MOST else "needed"
        return f"{value} in {measure.title} where {demand} is {verb}"


@dataclass(frozen=True)
class Scheme:
    measures: tuple[Measure, ...]
    # The keys of those that lead a report. The first that a case has is the one it is ranked by.
    headlines: tuple[str, ...]
    default_thresholds: Mapping[str, float]
    # "module:function" each, so that listing measures imports nothing heavy.
    scorer: str  # (Case, Progress) -> Scores
    sections: str  # (Study, Progress) -> Findings
    # What a case is called, and what its own intervals are taken over.
    noun: str = "capture"
    part: str | None = "photo"
    # What the truth and the job's input are called in a folder that holds both.
    truth_name: str = "truth"
    source_name: str | None = "capture"
    # The settings that make another method, where most only describe the case.
    variations: tuple[str, ...] | None = None
    # Raise it when the scorer changes, and stored scores are worked out again.
    version: int = 1

    @staticmethod
    def of(job: Job) -> "Scheme":
        if job.scoring is None:
            raise InputError(f"Results of `facetry {job.name}` have no scores.")
        return pkgutil.resolve_name(job.scoring)

    @property
    def goals(self) -> list[Measure]:
        return [measure for measure in self.measures if measure.aim]

    def measure(self, key: str) -> Measure:
        return next(measure for measure in self.measures if measure.key == key)

    def checked(self, thresholds: Mapping[str, float]) -> dict[str, float]:
        goals = {measure.key: measure for measure in self.goals}
        for key, threshold in thresholds.items():
            if key not in goals:
                cause = f"There can be no threshold for “{key}”."
                raise InputError(cause, mend=f"Choose from {', '.join(goals)}.")
            if threshold > (highest := goals[key].highest_threshold):
                cause = f"The threshold for “{key}” is more than {highest:g}."
                raise InputError(cause, mend="Give it as a fraction, such as 0.05 for 5%.")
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
        missed = [one for one in judged if one.measure.misses(one.value, one.threshold)]
        return missed if judged else None
