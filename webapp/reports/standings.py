"""How each case's current result stands against the project's thresholds."""

from dataclasses import dataclass

from pipelines.reporting.scheme import Scheme, Shortfall
from webapp.projects.models import Project
from webapp.reports import results, scores, thresholds
from webapp.runs.models import Run


@dataclass(frozen=True)
class Standing:
    run: Run
    is_scored: bool
    shortfalls: list[Shortfall]
    # Why it cannot be scored. Without one, a result that is not scored soon will be.
    problem: str = ""


def of_project(project: Project) -> list[Standing]:
    """Of the results that have truth. Whatever scoring is missing is queued."""
    standards = {name: thresholds.of(project, job) for name, job in thresholds.SCORED_JOBS.items()}
    standings = []
    for run, found in scores.look_up(results.current(results.scorable(project))).items():
        values = found.scores.values if found.scores else {}
        shortfalls = Scheme.of(run.spec).shortfalls(values, standards[run.job])
        standings.append(Standing(run, bool(found.scores), shortfalls or [], found.problem))
    return standings
