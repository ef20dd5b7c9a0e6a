"""Runs' scores, worked out once for each state of their truth."""

from collections.abc import Sequence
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
from webapp.reports.truths import Truth
from webapp.runs.models import Run
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue

# Pages ask for scores each time they poll, and a scoring that fails must not be retried as often.
_RETRY_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class Lookup:
    """A run that has truth. With neither `scores` nor `problem`, it is being scored."""

    scores: Scores | None = None
    problem: str = ""


def look_up(runs: Sequence[Run], *, in_full: bool = False) -> dict[Run, Lookup]:
    """For finished runs of one project; those without truth are left out. Any whose scores are
    missing or old are queued. Only `in_full` brings more than each score's values."""
    if not runs:
        return {}
    table = classes.table(runs[0].project_id)
    rows = Score.objects.filter(run__in=runs).select_related("task")
    stored = {row.run_id: row for row in (rows if in_full else rows.defer("rest"))}
    found = {}
    for run, truth in truths.of(runs).items():
        row = stored.get(run.pk)
        if row and row.key == key(run, truth, table):
            found[run] = read(row, in_full=in_full)
        else:
            found[run] = Lookup(problem=_ask_for(run, row))
    return found


def key(run: Run, truth: Truth, class_table: dict[int, str]) -> str:
    return truths.digest(truth.fingerprint, class_table, Scheme.of(run.spec).version)


def read(row: Score, *, in_full: bool = True) -> Lookup:
    if row.problem:
        return Lookup(problem=row.problem)
    return Lookup(Scores(values=row.values, **(row.rest if in_full else {})))


def perform(attempt: Attempt) -> None:
    run = Score.objects.select_related("run__version").get(task=attempt.task_id).run
    with attempt.progress.stage("Scoring"):
        if truth := truths.of([run]).get(run):
            work_out(run, truth, attempt.progress)
    with attempt.publishing():
        pass  # Scores hold for their key whichever attempt stored them.


def work_out(run: Run, truth: Truth, progress: Progress) -> Score:
    fields: dict = {"key": key(run, truth, classes.table(run.project_id))}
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


def _ask_for(run: Run, row: Score | None) -> str:
    """Queue a scoring unless one is under way, or say why the last one failed."""
    if task := row and row.task:
        if task.is_active:
            return ""
        if task.error and task.finished and timezone.now() - task.finished < _RETRY_AFTER:
            return task.error
    with transaction.atomic():
        row, _ = Score.objects.select_for_update().get_or_create(run=run)
        if not (row.task and row.task.is_active):
            row.task = enqueue(f"{__name__}:perform", Lane.SHORT)
            row.save(update_fields=["task"])
    return ""
