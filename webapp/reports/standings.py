"""How results stand against the project's thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.reporting.scheme import Scheme, Shortfall
from webapp.projects.models import Project
from webapp.reports import scores, thresholds
from webapp.runs.models import Run


@dataclass(frozen=True)
class Standing:
    run: Run
    is_scored: bool
    shortfalls: list[Shortfall]
    # Why it cannot be scored. Without one, a result that is not scored soon will be.
    problem: str = ""


def of(project: Project, runs: Sequence[Run]) -> list[Standing]:
    """Of those that have truth. Whatever scoring is missing is queued."""
    standards = {
        name: (Scheme.of(job), thresholds.of(project, job))
        for name, job in thresholds.SCORED_JOBS.items()
    }
    standings = []
    for run, found in scores.look_up(runs).items():
        scheme, standard = standards[run.job]
        shortfalls = scheme.shortfalls(found.values or {}, standard)
        standings.append(Standing(run, found.values is not None, shortfalls or [], found.problem))
    return standings
