"""Removing the blobs that nothing names, while others are being stored.

A blob is named by a foreign key that does not cascade, or by a JSON field called `files`. Between
being stored and being named it is held: see `Blob.held_until`.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.utils import timezone

from webapp.datasets import blobs
from webapp.datasets.models import Blob, Delivery
from webapp.datasets.uploads import ABANDONED_AFTER
from webapp.keeping import graph
from webapp.keeping.graph import Table, batches
from webapp.keeping.models import ProjectExport, ProjectImport
from webapp.tasks.models import ACTIVE, State

# Once its task has ended, one of these has passed its files on to other records.
CONSUMERS: tuple[Table, ...] = (Delivery, ProjectImport)
_ABSENT = -1


def naming_keys() -> list[models.ForeignKey]:
    return [key for key in graph.keys_to(Blob) if key.remote_field.on_delete is not models.CASCADE]


def listing_tables() -> list[Table]:
    return [
        table
        for table in graph.owned()
        if any(field.name == "files" for field in table._meta.concrete_fields)
    ]


def unnamed(project_id: int) -> QuerySet[Blob]:
    """Those that no key names, and that nobody has stored or asked about lately."""
    found = Blob.objects.filter(project=project_id, held_until__lte=_quiet_since(project_id))
    for key in naming_keys():
        found = found.exclude(
            Exists(graph.everything_in(key.model).filter(**{key.name: OuterRef("pk")}))
        )
    return found


def listed(project_id: int) -> set[str]:
    hashes: set[str] = set()
    for table in listing_tables():
        found = graph.rows(table, project_id)
        found = found.filter(task__state__in=ACTIVE) if table in CONSUMERS else found
        for files in found.values_list("files", flat=True).iterator(10):
            hashes.update(files.values())
    return hashes


def free(project_id: int) -> int:
    """Returns how many blobs went. Rows go first, so that none is ever left without its file."""
    if ProjectExport.objects.filter(project=project_id, task__state=State.RUNNING).exists():
        return 0  # It will list what was named when it began.
    candidates, freed = set(unnamed(project_id).values_list("sha256", flat=True)), 0
    for batch in batches(sorted(candidates and candidates - listed(project_id))):
        with transaction.atomic():
            locked = Blob.objects.filter(project=project_id, sha256__in=batch).select_for_update()
            list(locked.order_by("sha256").values_list("pk"))
            # Asked again, now that nobody can hold or name them.
            still = unnamed(project_id).filter(sha256__in=batch)
            hashes = list(still.values_list("sha256", flat=True))
            Blob.objects.filter(project=project_id, sha256__in=hashes).delete()
        freed += remove_files(project_id, hashes)
    return freed


def release_delivered(project_id: int) -> None:
    """Stop holding the uploads that have been taken in, unless they have been offered again."""
    now = timezone.now()
    soon = now + blobs.BRIEFLY  # Someone may be storing the same bytes just now.
    for table in listing_tables():
        taken = graph.rows(table, project_id).filter(
            task__state=State.SUCCEEDED, task__created__gt=now - ABANDONED_AFTER
        )
        for files, asked in taken.values_list("files", "task__created").iterator(10):
            earlier = Blob.objects.filter(
                project=project_id, held_until__lt=asked + ABANDONED_AFTER
            )
            for batch in batches(set(files.values())):
                earlier.filter(sha256__in=batch, held_until__gt=soon).update(held_until=soon)


def remove_files(project_id: int, hashes: Iterable[str]) -> int:
    """Remove the files of those that have no row, and return how many that was.

    A row that is never committed stands in for each meanwhile. Whoever is storing the same bytes
    waits for it, and then finds the file gone and writes it again.
    """
    removed = 0
    with ThreadPoolExecutor(blobs.PARALLEL_FILES) as pool:
        for batch in batches(sorted(hashes), 100):
            with transaction.atomic():
                claims = [Blob(project_id=project_id, sha256=each, size=_ABSENT) for each in batch]
                Blob.objects.bulk_create(claims, ignore_conflicts=True)
                won = Blob.objects.filter(project=project_id, size=_ABSENT)
                removed += len(
                    list(pool.map(default_storage.delete, [b.storage_name for b in won]))
                )
                transaction.set_rollback(True)
    return removed


def stored_names(folder: str = "") -> Iterator[str]:
    """Every file in storage, or below one of its folders."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files)
        for name in folders:
            yield from stored_names(f"{folder}{name}/")


def _quiet_since(project_id: int) -> datetime:
    """A task names what it has stored only when it ends."""
    starts = [
        graph.rows(key.model, project_id)
        .filter(**{f"{key.name}__state": State.RUNNING})
        .aggregate(at=Min(f"{key.name}__started"))["at"]
        for key in graph.task_keys()
    ]
    return min([timezone.now(), *filter(None, starts)])
