"""Importing an exported project into an empty one, on a worker.

Every record gets a new id, and can point only at others from the same archive. Nobody gets a
role, and no task is queued.
"""

import itertools
from collections.abc import Iterable, Iterator

from django.db import DataError, IntegrityError
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.datasets import archives, deliveries
from webapp.datasets.blobs import Files
from webapp.datasets.models import Blob
from webapp.keeping import archive, erasing, graph, moving, rows, vetting
from webapp.keeping.graph import Table
from webapp.keeping.models import ProjectImport
from webapp.keeping.rows import Row
from webapp.projects import activity, people
from webapp.projects.models import Project, User
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import ACTIVE, State, Task

# Table -> the archive's id -> the id here.
Ids = dict[Table, dict[int, int]]

UNFINISHED = "It had not finished when its project was exported."
LONGEST_NAME = 120


def perform(attempt: Attempt) -> None:
    order = ProjectImport.objects.get(task=attempt.task_id)
    files = _unpacked(deliveries.stored(order.project_id, order.files), attempt)
    with attempt.progress.stage("Checking the records"):
        manifest, records = vetting.read(files)
        ids: Ids = {Blob: _find_files(records.pop(Blob), files)}
    for task in records[Task].values():
        if task["state"] in ACTIVE:
            task |= {"state": State.FAILED, "error": UNFINISHED, "finished": timezone.now()}
    order.members = [f"{member.name} ({member.role})" for member in manifest.members]
    try:
        with (
            attempt.progress.stage("Saving"),
            vetting.reading(archive.RECORDS),
            attempt.publishing(),
        ):
            project = Project.objects.select_for_update(no_key=True).get(pk=order.project_id)
            moving.check_empty(project)
            project.label_classes.all().delete()
            ids[User] = dict(_find_people(records.pop(User), order))
            _insert(records, ids, project)
            project.guidelines = manifest.guidelines
            project.save(update_fields=["guidelines"])
            order.save(update_fields=["members"])
            activity.write(order.author, f"imported “{manifest.name}”, with its activity", project)
            erasing.clear_later(project)  # The ZIP has done its work.
    except (IntegrityError, DataError) as error:
        raise vetting.damaged(archive.RECORDS, "they contradict each other") from error


def _unpacked(files: Files, attempt: Attempt) -> Files:
    (name, first), *others = files.items()
    if others:
        return files
    with attempt.progress.stage("Unpacking"), attempt.scratch() as scratch:
        try:
            return archives.unpack(name, first, scratch, attempt.progress)
        except InputError as error:
            mend = "Give the export's ZIP, or unpack it and import its folder."
            raise InputError(error.cause, file=name, mend=mend) from error


def _find_files(stated: dict[int, Row], files: Files) -> dict[int, int]:
    """By their content, so one that was changed counts as missing."""
    present = {blob.sha256: blob.pk for blob in files.values()}
    if lacking := [row for row in stated.values() if row["sha256"] not in present]:
        raise InputError(
            f"Of this export's files, {len(lacking):,} are missing or changed, such as the one "
            f"with the id {lacking[0]['id']} in {archive.RECORDS}{rows.file_name(Blob)}.",
            mend="Import it as it was exported, or export it again.",
        )
    return {number: present[row["sha256"]] for number, row in stated.items()}


def _find_people(stated: dict[int, Row], order: ProjectImport) -> Iterator[tuple[int, int]]:
    """A name in an archive proves nothing, so only an operator can credit other accounts."""
    accounts = people.accounts() if order.same_people else User.objects.filter(pk=order.author_id)
    known, taken = dict(accounts.values_list("username", "pk")), set()
    for number, row in stated.items():
        if found := known.pop(row["username"], None):
            yield number, found
            continue
        own = row["username"].partition(" ")[0][:LONGEST_NAME]
        # No account's name can hold a space.
        names = (f"{own} (imported{f' {n}' * (n > 1)})" for n in itertools.count(1))
        taken.add(name := next(name for name in names if name not in taken))
        unusable = {"is_stand_in": True, "is_active": False, "password": "!"}
        yield number, User.objects.get_or_create(username=name, defaults=unusable)[0].pk


def _insert(records: vetting.Records, ids: Ids, project: Project) -> None:
    for table, found in records.items():
        ids[table] = dict(zip(sorted(found), rows.new_ids(table, len(found)), strict=True))
    for table, found in records.items():
        rows.insert(table, _renumbered(table, found.values(), ids, project))


def _renumbered(table: Table, found: Iterable[Row], ids: Ids, project: Project) -> Iterator[Row]:
    stated = archive.fields(table)
    keys = {key.name: ids[graph.target(key)] for key in graph.keys_of(table) if key in stated}
    unstated = [field for field in rows.fields_of(table) if field not in stated]
    for row in found:
        own = {
            f.name: project.pk if f.related_model is Project else f.get_default() for f in unstated
        }
        own |= {name: new.get(row[name]) for name, new in keys.items()}
        yield row | own | {"id": ids[table][row["id"]]}
