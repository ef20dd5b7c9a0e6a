"""Erasing what is in the bin, for good. Records go at once, and a task frees their files."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any

from django.db import IntegrityError, models, transaction

from pipelines.core.errors import InputError
from webapp.audits.models import Member
from webapp.datasets import blobs, cache
from webapp.datasets.models import Dataset, Preview, Upload
from webapp.exchange.models import LabelExport
from webapp.keeping import freeing, graph, rows
from webapp.keeping.graph import Table, batches, everything_in
from webapp.keeping.models import Clearing, ProjectExport
from webapp.projects import activity
from webapp.projects.models import Project, User
from webapp.shapes.models import Shape
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import ACTIVE, Lane, State, Task
from webapp.tasks.queue import enqueue
from webapp.training.models import Training, TruthFile

# Table -> ids.
Doomed = dict[Table, set[Any]]

# Others point at these, and they go when the last of those does.
DEPENDANTS: tuple[Table, ...] = (Preview, Shape, Task)
NOT_IN_BIN = "Only what is in the bin can be erased."


def erase_datasets(project: Project, datasets: Sequence[Dataset]) -> None:
    ids = {dataset.pk for dataset in datasets}
    try:
        with transaction.atomic():
            if len(project.datasets.select_for_update().filter(pk__in=ids, in_bin=True)) < len(ids):
                raise InputError(NOT_IN_BIN)
            doomed = _with_all_that_needs({Dataset: ids} | _exports_of(project))
            _check_unneeded(doomed)
            _delete(doomed)
            clear_later(project)
    except IntegrityError as error:
        raise InputError("Someone has just used it.", mend="Try again.") from error


@transaction.atomic
def erase_project(project: Project, by: User) -> None:
    """Without members, nobody can reach or restore it while the task works."""
    if not Project.objects.select_for_update(no_key=True).filter(pk=project.pk, in_bin=True):
        raise InputError(NOT_IN_BIN)
    project.memberships.all().delete()
    clear_later(project, whole=True)
    activity.write(by, f"erased the project “{project}”")


def clear_later(project: Project, *, whole: bool = False) -> None:
    Clearing.objects.create(project=project, whole=whole, task=_queue())


def retry_failed() -> None:
    with transaction.atomic():
        for clearing in Clearing.objects.filter(task__state=State.FAILED):
            clearing.task = _queue()
            clearing.save(update_fields=["task"])


def clear(attempt: Attempt) -> None:
    clearing = Clearing.objects.get(task=attempt.task_id)
    project_id = clearing.project_id
    with attempt.progress.stage("Freeing files"):
        if clearing.whole:
            _empty(project_id)
            names = freeing.stored_names(f"{project_id}/")
            freeing.remove_files(project_id, [PurePosixPath(name).name for name in names])
        else:
            freeing.release_delivered(project_id)
            freeing.free(project_id)
        cache.drop_copies()
    with attempt.publishing():
        if not clearing.is_second_pass:
            clearing.task, clearing.is_second_pass = _queue(blobs.BRIEFLY), True
            clearing.save()
        elif clearing.whole:
            Clearing.objects.filter(project=project_id).delete()
            Project.objects.filter(pk=project_id).delete()
        else:
            clearing.delete()


def _queue(delay: timedelta | None = None) -> Task:
    return enqueue(f"{__name__}:clear", Lane.SHORT, delay=delay)


@transaction.atomic
def _empty(project_id: int) -> None:
    """A task whose row is gone is stopped by its worker, and cannot publish."""
    tasks = {
        task
        for key in graph.task_keys()
        if key.model is not Clearing
        for task in graph.rows(key.model, project_id).values_list(key.attname, flat=True)
    }
    for upload in Upload.objects.filter(project=project_id, blob=None):
        upload.part.unlink(missing_ok=True)
    for training in Training.objects.filter(project=project_id).only("pk"):
        shutil.rmtree(training.folder, ignore_errors=True)
    for table in graph.owned():
        if table is not Clearing:
            rows.delete(graph.rows(table, project_id))
    for batch in batches(tasks - {None}):
        rows.delete(Task.objects.filter(pk__in=batch))


def _exports_of(project: Project) -> Doomed:
    """Those of the whole project hold copies of any dataset, and can be made again."""
    labels = LabelExport.objects.filter(project=project, dataset=None)
    return {
        LabelExport: set(labels.values_list("pk", flat=True)),
        ProjectExport: set(project.exports.values_list("pk", flat=True)),
    }


def _with_all_that_needs(seeds: Doomed) -> Doomed:
    doomed: Doomed = defaultdict(set)
    waiting = list(seeds.items())
    while waiting:
        table, ids = waiting.pop()
        if new := ids - doomed[table]:
            doomed[table] |= new
            needing = (key for key in graph.keys_to(table) if not _lets_go(key))
            waiting += [(key.model, _values(key.model, key.name, new, "pk")) for key in needing]
    return doomed


def _check_unneeded(doomed: Doomed) -> None:
    for batch in batches(doomed[Member]):
        for member in Member.objects.filter(pk__in=batch)[:1]:
            raise InputError(
                f"{member} is in the audit “{member.audit}”, which stays on record.",
                mend="It can stay in the bin, or be erased with the whole project.",
            )
    trainings = _values(TruthFile, "pk", doomed[TruthFile], "training")
    for training in Training.objects.filter(pk__in=trainings, model=None)[:1]:
        raise InputError(
            f"The unfinished training “{training}” learns from it.", mend="Finish or discard that."
        )
    # Such as a delivery that is adding to it.
    for task_key in graph.task_keys():
        table, is_active = task_key.model, {f"{task_key.name}__state__in": ACTIVE}
        for key in (key for key in graph.keys_to(table) if doomed[key.model]):
            users = _values(key.model, "pk", doomed[key.model], key.attname) - doomed[table]
            for batch in batches(users - {None}):
                for user in everything_in(table).filter(pk__in=batch, **is_active)[:1]:
                    raise InputError(f"“{user}” is using it.", mend="Wait for that, or stop it.")


def _delete(doomed: Doomed) -> None:
    loosened: Doomed = defaultdict(set)
    for table, ids in doomed.items():
        for key in graph.keys_of(table):
            if graph.target(key) in DEPENDANTS:
                loosened[graph.target(key)] |= _values(table, "pk", ids, key.attname) - {None}
        for batch in batches(ids):
            for key in filter(_lets_go, graph.keys_to(table)):
                pointing = everything_in(key.model).filter(**{f"{key.name}__in": batch})
                pointing.update(**{key.name: None})
            rows.delete(everything_in(table).filter(pk__in=batch))
    for table, ids in loosened.items():
        for key in graph.keys_to(table):
            ids -= _values(key.model, key.name, ids, key.attname)
        for batch in batches(ids):
            rows.delete(everything_in(table).filter(pk__in=batch))


def _lets_go(key: models.ForeignKey) -> bool:
    return key.remote_field.on_delete is models.SET_NULL


def _values(table: Table, where: str, among: Collection[Any], of: str) -> set[Any]:
    found = (everything_in(table).filter(**{f"{where}__in": batch}) for batch in batches(among))
    return {value for some in found for value in some.values_list(of, flat=True)}
