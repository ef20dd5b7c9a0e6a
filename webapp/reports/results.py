"""Which runs a report or a dashboard is about."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from pipelines.annotate.spec import SPREAD
from pipelines.parts.spec import PARTS
from pipelines.reporting.methods import method_title
from webapp.projects.models import Project
from webapp.reports.thresholds import SCORED_JOBS
from webapp.runs.models import Run, Verdict
from webapp.tasks.models import State

CURRENT = "Current results"


def scorable(project: Project) -> QuerySet[Run]:
    """The latest first."""
    finished = project.runs.filter(job__in=SCORED_JOBS, task__state=State.SUCCEEDED)
    visible = finished.filter(private_to=None, dataset__in_bin=False)
    return visible.select_related("dataset").prefetch_related("model")


def current(runs: QuerySet[Run]) -> list[Run]:
    """For each capture and job, the accepted result, or else the latest."""
    is_accepted = Q(verdict=Verdict.ACCEPTED)
    standing = runs.filter(Q(version=F("dataset__current")) | is_accepted, undone=False)
    ranked = standing.annotate(is_accepted=is_accepted).order_by("version", "is_accepted", "pk")
    return _by_capture({(run.dataset_id, run.job): run for run in ranked}.values())


def by_method(runs: QuerySet[Run]) -> dict[str, list[Run]]:
    """Each method's latest run on each capture."""
    latest: dict[str, dict[int, Run]] = {}
    for run in runs.filter(undone=False).order_by("pk"):
        latest.setdefault(method_of(run), {})[run.dataset_id] = run
    return {method: _by_capture(latest[method].values()) for method in sorted(latest)}


def method_of(run: Run) -> str:
    return method_title(run.spec, with_model_name(run, run.result))


def with_model_name(run: Run, result: dict) -> dict:
    """A model's file does not know what the project now calls it."""
    return result | {"model": result["model"] | {"name": str(run.model)}} if run.model else result


def is_same_method(run: Run, other: Run) -> bool:
    """Whatever their other settings, since a method makes the same mistakes under most."""
    return _method_key(run) == _method_key(other)


def _method_key(run: Run) -> tuple[str, str | None, bool]:
    if run.job == SPREAD.name:  # It lifts labels to the surface as labelling parts does.
        return PARTS.name, "auto", False
    return run.job, run.settings.get("method"), bool(run.model_id)


def _by_capture(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: run.dataset.name)
