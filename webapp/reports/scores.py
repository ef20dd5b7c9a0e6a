"""Runs' scores, worked out once for each state of their truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.reporting.scheme import Case, Scheme, Scores
from webapp.annotations.folders import as_folder
from webapp.annotations.models import LabelRevision
from webapp.datasets import blobs
from webapp.projects import classes
from webapp.reports import fingerprints
from webapp.reports.models import Score
from webapp.runs.models import CLASS_LIST, Run, read_class_names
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
    truth = fingerprints.present({run.version_id for run in runs})
    table = classes.table(runs[0].project_id)
    rows = Score.objects.filter(run__in=runs).select_related("task")
    stored = {row.run_id: row for row in (rows if in_full else rows.defer("rest"))}
    found = {}
    for run in (run for run in runs if truth[run.version_id]):
        row = stored.get(run.pk)
        if row and row.key == key(run, truth[run.version_id], table):
            found[run] = read(row, in_full=in_full)
        else:
            found[run] = Lookup(problem=_ask_for(run, row))
    return found


def key(run: Run, truth_fingerprint: str, class_table: dict[int, str]) -> str:
    return fingerprints.digest(truth_fingerprint, class_table, Scheme.of(run.spec).version)


def read(row: Score, *, in_full: bool = True) -> Lookup:
    if row.problem:
        return Lookup(problem=row.problem)
    return Lookup(Scores(values=row.values, **(row.rest if in_full else {})))


def perform(attempt: Attempt) -> None:
    run = Score.objects.select_related("run__version").get(task=attempt.task_id).run
    with attempt.progress.stage("Scoring"):
        if truth := list(fingerprints.truth_for([run.version_id]).select_related("item", "blob")):
            work_out(run, truth, attempt.progress)
    with attempt.publishing():
        pass  # Scores hold for their key whichever attempt stored them.


def work_out(run: Run, truth: Sequence[LabelRevision], progress: Progress) -> Score:
    table = classes.table(run.project_id)
    fields: dict = {"key": key(run, fingerprints.fingerprint(one.pk for one in truth), table)}
    case = lay_out(run, truth)
    try:
        rest = Scheme.of(run.spec).score(case, progress).model_dump()
        fields |= {"values": rest.pop("values"), "rest": rest, "problem": ""}
    except InputError as error:
        fields["problem"] = error.cause
    return Score.objects.update_or_create(run=run, defaults=fields)[0]


def lay_out(run: Run, truth: Sequence[LabelRevision]) -> Case:
    files = as_folder(run.version, truth)
    # Classes are matched by name, so those renamed since the run go by the names that it knew.
    if known := run.known_classes():
        names = [*known, *read_class_names(files[CLASS_LIST])[len(known) :]]
        listing = "".join(f"{name}\n" for name in names)
        files[CLASS_LIST] = blobs.store_bytes(run.project_id, listing.encode())
    result, source = blobs.by_path(run.files.all()), blobs.by_path(run.version.files.all())
    return Case(*map(blobs.lay_out, (result, files, source)))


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
