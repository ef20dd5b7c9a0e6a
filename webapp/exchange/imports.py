"""Queueing the import of labels."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.http import HttpRequest

from pipelines.core.errors import InputError
from pipelines.exchange.offered import TRUTH_FOLDER
from webapp.datasets import deliveries
from webapp.datasets.models import Dataset, Delivery
from webapp.exchange.models import LabelImport
from webapp.exchange.schemas import ImportOptions
from webapp.projects.access import get_record
from webapp.projects.models import RIGHTS, Right, User
from webapp.tasks.models import Lane, State
from webapp.tasks.queue import enqueue


@transaction.atomic
def start(
    capture: Dataset, author: User, hashes: Mapping[str, str], options: ImportOptions
) -> LabelImport:
    """Import uploaded files, given as path -> SHA-256."""
    files = deliveries.uploaded(capture.project_id, hashes)
    # It needs the capture's photos and model, so it must not overtake their reading.
    is_urgent = not capture.version.task.is_active
    return capture.label_imports.create(
        project_id=capture.project_id,
        author=author,
        files=files,
        options=options.model_dump(),
        task=enqueue("webapp.exchange.importing:perform", Lane.SHORT, urgent=is_urgent),
    )


def get_import(request: HttpRequest, import_id: int) -> LabelImport:
    """In one query with its task, so that a finished task never comes without its summary."""
    return get_record(request, LabelImport.objects.select_related("task").defer("files"), import_id)


def own_labels(capture: Dataset) -> dict[str, str]:
    """The files of the truth folder, or else the masks or COCO file, that came with the capture."""
    masks = capture.version.findings.get("mask_folder")
    if files := _below(capture, TRUTH_FOLDER) or (masks and _below(capture, masks)):
        return files
    coco = capture.version.files.filter(path__regex=r"annotations(\.coco)?\.json$")
    if files := dict(coco.values_list("path", "blob__sha256")):
        return files
    raise InputError("No labels came with this capture.", mend="Upload them.")


def bring_truth(delivery: Delivery, **_: Any) -> None:
    """Import `truth/` where it lies beside `capture/`, if the sender may say what is true."""
    membership = delivery.project.memberships.filter(user=delivery.author).first()
    if not (membership and Right.REVIEW in RIGHTS[membership.role]):
        return
    for capture in delivery.datasets.filter(current__files__path__startswith="capture/").distinct():
        files = _below(capture, TRUTH_FOLDER)
        # Delivering the folder again must not undo better labels that were imported since.
        earlier = capture.label_imports.exclude(task__state=State.FAILED)
        if files and files not in earlier.values_list("files", flat=True):
            start(capture, delivery.author, files, ImportOptions())


def _below(capture: Dataset, folder: str) -> dict[str, str]:
    hashes = capture.version.files.values_list("path", "blob__sha256")
    return {path: sha256 for path, sha256 in hashes if PurePosixPath(path).is_relative_to(folder)}
