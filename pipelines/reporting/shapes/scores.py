"""A search's classes and rankings against the true classes of its queries."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import read_result
from pipelines.reporting.scheme import Case, Scores, Value
from pipelines.reporting.truth import hash_truth, lacking, read_stated
from pipelines.scoring.intervals import Estimate, mean_interval, rate_interval
from pipelines.scoring.retrieval import Rankings, mean_retrieval


class Query(BaseModel):
    # Null where it is of no class that the library has. It then has no ranking to score.
    true: str | None
    given: str | None
    unknown: bool
    first_match: str | None
    nearest_neighbour: Value = math.nan
    first_tier: Value = math.nan
    second_tier: Value = math.nan
    average_precision: Value = math.nan

    @property
    def is_right(self) -> bool:
        return self.unknown if self.true is None else self.given == self.true and not self.unknown


class Details(BaseModel):
    queries: dict[str, Query]
    # The mean precision at each of `RECALL_LEVELS`.
    precisions: list[float]


def score(case: Case, progress: Progress) -> Scores:
    record, rankings = read_result(case.result), Rankings.read(case.result)
    truth, answers = _read_truth(case.truth, rankings.classes), record["queries"]
    if not (names := [name for name in truth if name in answers]):
        raise InputError(
            "This truth has none of the result's queries.",
            file=case.truth,
            mend=f"Name them as the result does: {some(list(answers))}.",
        )
    ranked = {name: rankings.score(name, truth[name]) for name in progress.each(names)}
    queries = {
        name: Query(
            true=truth[name] if retrieval else None,
            given=answers[name]["class"],
            unknown=answers[name]["unknown"],
            first_match=next(iter(answers[name]["matches"]), None),
            **(vars(retrieval) if retrieval else {}),
        )
        for name, retrieval in ranked.items()
    }
    known = list(filter(None, ranked.values()))
    precisions = mean_retrieval(known).precisions.tolist() if known else []
    found = estimates(queries.values())
    return Scores(
        values={key: one.value for key, one in found.items()},
        intervals={key: (one.low, one.high) for key, one in found.items() if one.low < one.high},
        details=Details(queries=queries, precisions=precisions).model_dump(),
        truth=hash_truth(case, [case.truth]),
        was_given=any(_found_itself(record, name, one) for name, one in queries.items()),
        gaps=[
            *lacking("answer", "query", [name for name in truth if name not in answers]),
            *_foreign(truth.values(), rankings.classes),
        ],
    )


def estimates(queries: Iterable[Query]) -> dict[str, Estimate]:
    queries = list(queries)
    known = [one for one in queries if one.true is not None]
    return {
        "accuracy": rate_interval([one.given == one.true for one in known]),
        "map": mean_interval(one.average_precision for one in known),
        "nearest_neighbour": rate_interval([one.nearest_neighbour == 1 for one in known]),
        "first_tier": mean_interval(one.first_tier for one in known),
        "second_tier": mean_interval(one.second_tier for one in known),
        "unknown_noticed": rate_interval([one.unknown for one in queries if one.true is None]),
        "wrongly_unknown": rate_interval([one.unknown for one in known]),
    }


def _found_itself(record: Mapping[str, Any], name: str, query: Query) -> bool:
    """Whether the library holds the very same file."""
    inputs, given = record["inputs"], Path(record["settings"]["queries"])
    own = inputs.get((given / name).as_posix()) or inputs.get(given.as_posix())
    return own is not None and own == inputs.get(query.first_match)


def _read_truth(path: Path, classes: list[str]) -> dict[str, str | None]:
    """With each class as the library spells it."""
    if not classes:
        raise InputError("The library has no classes.", mend="Sort its parts into classes.")
    spellings = {name.casefold(): name for name in classes}

    def spelt(name: str) -> str:
        return name if name in classes else spellings.get(name.casefold(), name)

    return {
        query.replace("\\", "/"): None if name is None else spelt(str(name))
        for query, name in read_stated(path, '{"part.stl": "nut", "other.stl": null}').items()
    }


def _foreign(truth: Iterable[str | None], classes: list[str]) -> list[str]:
    """The gap where the truth has classes that the library lacks, which may be misspelt."""
    names = sorted(set(filter(None, truth)) - set(classes))
    words = f"The library has no class {some(names)}, so such queries count as of no known class."
    return [words] if names else []
