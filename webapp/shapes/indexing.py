"""Encoding a library's new parts, a batch to a task, so that other work gets its turn between."""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import BinaryField, Exists, OuterRef, QuerySet
from django.db.models.functions import Substr

from pipelines.core.errors import InputError
from pipelines.shapes.layout import FINGERPRINT
from webapp.datasets.blobs import QUERY_BATCH
from webapp.datasets.models import Dataset, VersionFile
from webapp.shapes.describing import ROW_TYPE, shapes_of
from webapp.shapes.models import Index, Part, Query, Shape
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, State
from webapp.tasks.queue import enqueue

BATCH = 100


@transaction.atomic
def start(library: Dataset) -> None:
    Dataset.objects.select_for_update(no_key=True).get(pk=library.pk)
    Index.touch(library.pk)
    if not Index.objects.filter(dataset=library, task__state=State.QUEUED).exists():
        task = enqueue(f"{__name__}:index_batch", Lane.SHORT, gpu=True)
        Index.objects.update_or_create(dataset=library, defaults={"task": task})


def waiting(library: Dataset) -> QuerySet[Part]:
    return library.parts.filter(shape=None, problem="")


def forget_unused(**_: Any) -> None:
    """A shape would otherwise keep the file of an erased library in storage."""
    users = (model.objects.filter(blob=OuterRef("blob")) for model in (VersionFile, Part, Query))
    Shape.objects.filter(*(~Exists(rows) for rows in users)).only("pk").delete()


def index_batch(attempt: Attempt) -> None:
    index = Index.objects.filter(task=attempt.task_id).select_related("dataset").first()
    if index is None:  # A later task has taken over.
        with attempt.publishing():
            return
    library, progress = index.dataset, attempt.progress
    parts = list(waiting(library).select_related("blob").order_by("pk")[:BATCH])
    with progress.stage("Indexing the parts"):
        shapes = shapes_of({part.path: part.blob for part in parts}, progress)
        for part, (_, shape) in zip(parts, shapes, strict=True):
            is_broken = isinstance(shape, InputError)
            found = {"problem": str(shape).replace("\0", "?")} if is_broken else {"shape": shape}
            Part.objects.filter(pk=part.pk, blob=part.blob).update(**found)
    is_done = not waiting(library).exists()
    changed = _changed_duplicates(library) if is_done else []
    with attempt.publishing():
        if is_done:
            _mark_duplicates(library, changed)
        else:
            start(library)
        if parts:
            Index.touch(library.pk)


def _changed_duplicates(library: Dataset) -> list[Part]:
    from pipelines.shapes.duplicates import near_duplicates

    head = Substr("shape__row", 1, FINGERPRINT.stop * ROW_TYPE.itemsize, output_field=BinaryField())
    indexed = library.parts.exclude(shape=None).order_by("pk")
    if not (found := list(indexed.values_list("pk", "duplicate_of", head))):
        return []
    ids, before, heads = zip(*found, strict=True)
    fingerprints = np.frombuffer(b"".join(heads), ROW_TYPE).reshape(len(ids), -1)[:, FINGERPRINT]
    now = {ids[at]: ids[first] for first, *rest in near_duplicates(fingerprints) for at in rest}
    pairs = zip(ids, before, strict=True)
    return [Part(pk=pk, duplicate_of_id=now.get(pk)) for pk, old in pairs if old != now.get(pk)]


def _mark_duplicates(library: Dataset, changed: list[Part]) -> None:
    """Unless the library has changed meanwhile, in which case another task is on its way."""
    if Dataset.objects.select_for_update(no_key=True).filter(current=library.current_id).first():
        Part.objects.bulk_update(changed, ["duplicate_of"], QUERY_BATCH // 3)
