"""Runs' scores, worked out once for each state of their truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.reporting.scheme import Case, Scheme, Scores
from webapp.datasets import blobs
from webapp.projects import classes
from webapp.reports import truths
from webapp.reports.models import Score
from webapp.reports.thresholds import SCORED_JOBS
from webapp.reports.truths import Truth
from webapp.runs.models import Run
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, Task
from webapp.tasks.queue import enqueue

# Pages ask for scores each time they poll, and a scoring that fails must not be retried as often.
_RETRY_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class Lookup:
    """A run that has truth. With neither `values` nor `problem`, it is being scored."""

    values: Mapping[str, float] | None = None
    problem: str = ""


def look_up(runs: Sequence[Run]) -> dict[Run, Lookup]:
    """For finished runs of one project; those without truth are left out. Any whose scores are
    missing or old are queued."""
    wanted = keys(runs)
    rows = Score.objects.filter(run__in=[run.pk for run in wanted])
    stored = {
        (pk, key): Lookup(None if problem else _defined(values), problem)
        for pk, key, values, problem in rows.values_list("run", "key", "values", "problem")
    }
    found = {run: stored.get((run.pk, key)) for run, key in wanted.items()}
    awaited = Score.objects.filter(run__in=[run for run in found if not found[run]])
    tasks = {row.run_id: row.task for row in awaited.select_related("task").only("run", "task")}
    return {
        run: found[run] or Lookup(problem=_ask_for(run, key, tasks.get(run.pk)))
        for run, key in wanted.items()
    }


def in_full(run: Run) -> Scores:
    """Of a run whose values `look_up` has found."""
    return read(Score.objects.get(run=run))


def keys(runs: Sequence[Run]) -> dict[Run, str]:
    """What the stored scores must have been made from, for those of one project that have truth."""
    if not runs:
        return {}
    table = classes.table(runs[0].project_id)
    shared = {
        name: truths.digest(table, Scheme.of(job).version) for name, job in SCORED_JOBS.items()
    }
    return {run: f"{shared[run.job]} {one}" for run, one in truths.stamps(runs).items()}


def read(row: Score) -> Scores:
    return Scores(values=row.values, **row.rest)


def perform(attempt: Attempt) -> None:
    run = Score.objects.select_related("run__version").get(task=attempt.task_id).run
    with attempt.progress.stage("Scoring"):
        if (key := keys([run]).get(run)) and (truth := truths.of([run]).get(run)):
            work_out(run, key, truth, attempt.progress)
    with attempt.publishing():
        pass  # Scores hold for their key whichever attempt stored them.


def work_out(run: Run, key: str, truth: Truth, progress: Progress) -> Score:
    fields: dict = {"key": key}
    case = lay_out(run, truth.lay_out(run))
    try:
        rest = Scheme.of(run.spec).score(case, progress).model_dump()
        fields |= {"values": rest.pop("values"), "rest": rest, "problem": ""}
    except InputError as error:
        fields["problem"] = error.cause
    return Score.objects.update_or_create(run=run, defaults=fields)[0]


def lay_out(run: Run, truth: Path) -> Case:
    result = blobs.lay_out(blobs.by_path(run.files.all()))
    if Scheme.of(run.spec).source_name is None:
        return Case(result, truth)
    return Case(result, truth, blobs.lay_out(blobs.by_path(run.version.files.all())))


def _defined(values: Mapping[str, float | None]) -> dict[str, float]:
    return {key: value for key, value in values.items() if value is not None}


def _ask_for(run: Run, key: str, task: Task | None) -> str:
    """Queue a scoring unless one is under way, or say why the last one failed."""
    if task:
        if task.is_active:
            return ""
        if task.error and task.finished and timezone.now() - task.finished < _RETRY_AFTER:
            return task.error
    with transaction.atomic():
        row, _ = Score.objects.select_for_update(no_key=True).get_or_create(run=run)
        if row.key != key and not (row.task and row.task.is_active):
            row.task = enqueue(f"{__name__}:perform", Lane.SHORT)
            row.save(update_fields=["task"])
    return ""
