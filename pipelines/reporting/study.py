"""What an evaluation report is made from: scored results, of one or more methods."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from pipelines.capture.wording import counted
from pipelines.core.job import Job
from pipelines.reporting.cells import moment, score
from pipelines.reporting.document import Cell
from pipelines.reporting.scheme import Case, Measure, Scheme, Scores, Shortfall
from pipelines.scoring.intervals import Estimate, mean_interval

NO_TRUTH = "There is no ground truth."


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's result on one capture."""

    capture: str
    method: str
    result: Mapping[str, Any]  # its result.json
    scores: Scores
    # Only the cases that are pictured are laid out.
    case: Callable[[], Case]
    # Whether any of the truth began as this method's proposal.
    proposed: bool = False
    # What tells this result from others, and where it can be seen.
    source: str = ""
    link: str = ""

    @property
    def name(self) -> Cell:
        return Cell(text=self.capture, link=self.link)

    def value(self, measure: Measure) -> float:
        return self.scores.values.get(measure.key, math.nan)


@dataclass(frozen=True, eq=False)
class Study:
    scheme: Scheme
    entries: Sequence[Entry]
    thresholds: Mapping[str, float]
    palette: str = "default"
    # Capture -> why it has no entry.
    left_out: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def methods(self) -> dict[str, list[Entry]]:
        methods: dict[str, list[Entry]] = {}
        for entry in self.entries:
            methods.setdefault(entry.method, []).append(entry)
        return methods

    @cached_property
    def captures(self) -> list[str]:
        return list(dict.fromkeys(entry.capture for entry in self.entries))

    @cached_property
    def measures(self) -> list[Measure]:
        """Those that some entry has."""
        return [
            measure
            for measure in self.scheme.measures
            if any(not math.isnan(entry.value(measure)) for entry in self.entries)
        ]

    @cached_property
    def headlines(self) -> list[Measure]:
        wanted = map(self.scheme.measure, self.scheme.headlines)
        return [measure for measure in wanted if measure in self.measures] or self.measures[:1]

    @cached_property
    def gaps(self) -> dict[str, list[str]]:
        """Why something is not scored -> the captures where that is so."""
        gaps = defaultdict(list)
        for capture, reason in self.left_out.items():
            gaps[reason].append(capture)
        for entry in self.entries:
            for reason in entry.scores.gaps:
                gaps[reason].append(self.title_of(entry))
        return gaps

    @property
    def is_comparison(self) -> bool:
        return len(self.methods) > 1

    def byline(self, job: Job, when: datetime) -> str:
        methods = (
            counted(len(self.methods), "method") if self.is_comparison else self.entries[0].method
        )
        captures = counted(len(self.captures), "capture")
        return f"{job.title} · {methods} · {captures} · {moment(when)}"

    def estimate(self, entries: Sequence[Entry], measure: Measure) -> Estimate:
        """The mean over captures. A lone capture has only such intervals as its scorer gave."""
        if len(entries) > 1:
            return mean_interval(entry.value(measure) for entry in entries)
        low, high = entries[0].scores.intervals.get(measure.key, (math.nan, math.nan))
        return Estimate(entries[0].value(measure), low, high, 1)

    def mean(self, entries: Sequence[Entry], measure: Measure) -> Cell:
        """With its interval, and marked where it is below its threshold."""
        estimate = self.estimate(entries, measure)
        is_short = estimate.value < self.thresholds.get(measure.key, -math.inf)
        return score(estimate, "error" if is_short else "")

    def shortfalls(self, entry: Entry) -> list[Shortfall] | None:
        return self.scheme.shortfalls(entry.scores.values, self.thresholds)

    def worst_first(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those that fall short come first, and then the first headline score decides."""

        def rank(entry: Entry) -> tuple[bool, float]:
            defined = (value for value in map(entry.value, self.headlines) if not math.isnan(value))
            return not self.shortfalls(entry), next(defined, math.inf)

        return sorted(entries, key=rank)

    def naming(self, entry: Entry) -> list[Cell | str]:
        """The cells that say whose row it is, under `naming_columns`."""
        return [entry.name, entry.method] if self.is_comparison else [entry.name]

    @property
    def naming_columns(self) -> list[str]:
        return ["Capture", "Method"] if self.is_comparison else ["Capture"]

    def title_of(self, entry: Entry) -> str:
        return f"{entry.capture} · {entry.method}" if self.is_comparison else entry.capture
