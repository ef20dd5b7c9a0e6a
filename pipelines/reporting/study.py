"""What an evaluation report is made from: scored results, of one or more methods."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import zip_longest
from typing import Any

from pipelines.capture.wording import counted, plural
from pipelines.core.job import Job
from pipelines.reporting.cells import moment, number
from pipelines.reporting.document import Cell, Gallery, Section
from pipelines.reporting.scheme import Case, Measure, Scheme, Scores, Shortfall
from pipelines.scoring.intervals import Estimate, mean_interval

NO_TRUTH = "There is no ground truth."


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's result on one case."""

    name: str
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

    def value(self, measure: Measure) -> float:
        return self.scores.values.get(measure.key, math.nan)


@dataclass(frozen=True)
class Findings:
    """A scheme's own part of a report."""

    sections: list[Section]
    # For the first page of a report on one case. A section that has it gives it up.
    cover: Gallery | None = None


@dataclass(frozen=True, eq=False)
class Study:
    scheme: Scheme
    entries: Sequence[Entry]
    thresholds: Mapping[str, float]
    palette: str = "default"
    # A case's name -> why it has no entry.
    left_out: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def methods(self) -> dict[str, list[Entry]]:
        methods: dict[str, list[Entry]] = {}
        for entry in self.entries:
            methods.setdefault(entry.method, []).append(entry)
        return methods

    @cached_property
    def names(self) -> list[str]:
        """Of the cases."""
        return list(dict.fromkeys(entry.name for entry in self.entries))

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
        """Why something is not scored -> the cases where that is so."""
        gaps = defaultdict(list)
        for name, reason in self.left_out.items():
            gaps[reason].append(name)
        for entry in self.entries:
            for reason in entry.scores.gaps:
                gaps[reason].append(self.title_of(entry))
        return gaps

    @property
    def is_comparison(self) -> bool:
        return len(self.methods) > 1

    @property
    def noun(self) -> str:
        return self.scheme.noun

    @property
    def nouns(self) -> str:
        return plural(self.noun)

    def byline(self, job: Job, when: datetime) -> str:
        methods = (
            counted(len(self.methods), "method") if self.is_comparison else self.entries[0].method
        )
        return f"{job.title} · {methods} · {counted(len(self.names), self.noun)} · {moment(when)}"

    def estimate(self, entries: Sequence[Entry], measure: Measure) -> Estimate:
        """The mean over cases. A lone case has only such intervals as its scorer gave."""
        if len(entries) > 1:
            return mean_interval(
                (one.value(measure) for one in entries), (0, measure.notation.most)
            )
        low, high = entries[0].scores.intervals.get(measure.key, (math.nan, math.nan))
        return Estimate(entries[0].value(measure), low, high, 1)

    def mean(self, entries: Sequence[Entry], measure: Measure) -> Cell:
        """With its interval, and marked where it misses its threshold."""
        estimate = self.estimate(entries, measure)
        is_short = measure.misses(estimate.value, self.thresholds.get(measure.key))
        return number(estimate, measure.notation, "error" if is_short else "")

    def shortfalls(self, entry: Entry) -> list[Shortfall] | None:
        return self.scheme.shortfalls(entry.scores.values, self.thresholds)

    def worst_first(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those that fall short come first, and then the first headline score decides."""

        def rank(entry: Entry) -> tuple[bool, float]:
            merits = (measure.merit(entry.value(measure)) for measure in self.headlines)
            defined = (merit for merit in merits if not math.isnan(merit))
            return not self.shortfalls(entry), next(defined, math.inf)

        return sorted(entries, key=rank)

    def weakest(self, count: int) -> list[Entry]:
        """The methods take turns, so that each is pictured."""
        ranks = zip_longest(*map(self.worst_first, self.methods.values()))
        return self.worst_first([entry for rank in ranks for entry in rank if entry][:count])

    def naming(self, entry: Entry) -> list[Cell | str]:
        """The cells that say whose row it is, under `naming_columns`."""
        name = Cell(text=entry.name, link=entry.link)
        return [name, entry.method] if self.is_comparison else [name]

    @property
    def naming_columns(self) -> list[str]:
        return [self.noun.capitalize(), *["Method"] * self.is_comparison]

    def title_of(self, entry: Entry) -> str:
        return f"{entry.name} · {entry.method}" if self.is_comparison else entry.name
