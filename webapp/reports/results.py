"""Which runs a report or a dashboard is about."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from pipelines.annotate.spec import SPREAD
from pipelines.parts.spec import PARTS
from pipelines.reporting.methods import method_title
from webapp.projects.models import Project
from webapp.reports import truths
from webapp.reports.thresholds import SCORED_JOBS
from webapp.runs.models import Run
from webapp.runs.standing import standing
from webapp.tasks.models import State

CURRENT = "Current results"


def scorable(project: Project) -> QuerySet[Run]:
    """The latest first."""
    finished = project.runs.filter(job__in=SCORED_JOBS, task__state=State.SUCCEEDED)
    visible = finished.filter(private_to=None, dataset__in_bin=False)
    return visible.select_related("dataset").prefetch_related("model")


def current(runs: QuerySet[Run]) -> list[Run]:
    """For each case and job, the accepted result, or else the latest."""
    return _one_a_case(_confirmed_searches_first(standing(runs)))


def current_in(project: Project) -> list[Run]:
    """Of every job, with no more of each than a dashboard needs."""
    return [run for runs in for_truth(scorable(project)) for run in current(runs)]


def for_truth(runs: QuerySet[Run]) -> tuple[QuerySet[Run], QuerySet[Run]]:
    """Split in two, so that only those whose truth is found by their `result` come with it."""
    jobs = [name for name, job in SCORED_JOBS.items() if truths.is_labelled(job)]
    fields = ("job", "project", "version", "dataset__name", "verdict", "needs_look", "confidence")
    runs = runs.select_related("dataset").prefetch_related(None)
    return runs.filter(job__in=jobs).only(*fields), runs.exclude(job__in=jobs)


def by_method(runs: QuerySet[Run]) -> dict[str, list[Run]]:
    """Each method's latest run on each case."""
    methods = defaultdict(list)
    for run in _confirmed_searches_first(runs.filter(undone=False).order_by("-pk")):
        methods[method_of(run)].append(run)
    return {method: _one_a_case(methods[method]) for method in sorted(methods)}


def case_name(run: Run) -> str:
    """A job that takes one photo has a case for each photo of a set."""
    if run.spec.input_kind == "photo":
        return f"{run.dataset.name}/{run.result['photo']}"
    return run.dataset.name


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


def _confirmed_searches_first(runs: Iterable[Run]) -> list[Run]:
    """Most searches of a library have no truth, and say nothing of how well it is served."""
    runs = list(runs)
    truth = truths.stated([run for run in runs if run.spec.input_kind == "library"])
    return sorted(runs, key=lambda run: run not in truth)


def _one_a_case(best_first: list[Run]) -> list[Run]:
    chosen = {(case_name(run), run.job): run for run in reversed(best_first)}
    return [chosen[key] for key in sorted(chosen)]
