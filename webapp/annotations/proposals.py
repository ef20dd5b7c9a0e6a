"""Spreading labels to every view, and offering a run's labels where nobody has worked yet."""

from typing import Any

from django.db import transaction

from pipelines.annotate.spec import SPREAD
from pipelines.core.errors import InputError
from webapp.annotations import folders, revisions, truth
from webapp.annotations.listing import Entry, blind_owner, entries
from webapp.annotations.models import LabelRevision, LabelState, Proposing, Sheet
from webapp.annotations.run_labels import RunLabels
from webapp.datasets.models import Dataset
from webapp.projects.models import User
from webapp.runs import running
from webapp.runs.models import Run
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, Task
from webapp.tasks.queue import enqueue


def sources(listed: list[Entry]) -> list[LabelRevision]:
    """The labels that people stand behind."""
    return [
        head
        for entry in listed
        if (head := entry.head) and not entry.is_stale
        if head.state not in (LabelState.PROPOSED, LabelState.SENT_BACK)
        if not head.is_empty_draft
    ]


def spread(dataset: Dataset, author: User) -> Proposing:
    listed = entries(dataset, author)
    if dataset.version.summary.get("photos_alone"):
        raise InputError("Spreading needs the capture's cameras and its model.", mend="Add them.")
    if not (given := sources(listed)):
        raise InputError("There is nothing to spread yet.", mend="Label a photo or the model.")
    inputs = {"labels": folders.as_folder(dataset.version, given)}
    values, owner = {"format": "facetry"}, blind_owner(listed)
    with transaction.atomic():
        run = running.start(dataset, author, SPREAD, values, inputs=inputs, private_to=owner)
        proposing = Proposing.objects.create(project_id=run.project_id, run=run, author=author)
        proposing.upstream.set({run for runs in truth.origins(given).values() for run in runs})
    return proposing


@transaction.atomic
def propose(run: Run, author: User) -> Proposing:
    return Proposing.objects.create(
        project_id=run.project_id, run=run, author=author, task=_enqueue()
    )


def follow(run: Run, **_: Any) -> None:
    """Called when a run has succeeded."""
    for proposing in run.proposings.filter(task=None):
        proposing.task = _enqueue()
        proposing.save()


def perform(attempt: Attempt) -> None:
    proposing = Proposing.objects.get(task=attempt.task_id)
    run, author = proposing.run, proposing.author
    labels, contents = RunLabels(run), []
    # What was spread from blind work must not reach a shared sheet.
    listed = entries(run.dataset, author, only_own=run.private_to is not None)
    with attempt.progress.stage("Proposing the labels"):
        for entry in attempt.progress.each(listed):
            if _is_open(entry.sheet) and (runs := labels.of(entry.item)):
                contents.append((entry, revisions.store(run.dataset.version, entry.item, runs)))
    doubts = run.result.get("doubts") if run.job == SPREAD.name else None
    with attempt.publishing():
        Sheet.objects.filter(pk__in=[entry.sheet.pk for entry in listed if entry.head]).update(
            doubt=0
        )
        for entry, content in contents:
            sheet = revisions.lock(entry.item, entry.sheet.owner)
            if _is_open(sheet):
                sheet.doubt = (doubts or {}).get(entry.name, 0)
                origin = {"parent": sheet.head, "source_run": run}
                revisions.append(sheet, author, content, state=LabelState.PROPOSED, **origin)


def _is_open(sheet: Sheet) -> bool:
    """Erasing a proposal is an edit to keep; drawing and undoing it leaves none."""
    if sheet.head and sheet.head.is_empty_draft:
        return not sheet.revisions.exclude(state=LabelState.DRAFT, source_run=None).exists()
    return revisions.is_untouched(sheet)


def _enqueue() -> Task:
    return enqueue(f"{__name__}:perform", Lane.SHORT, urgent=True)
