"""Making datasets, and new versions of them. Nothing here changes a version that exists."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any

from django.db import connection, transaction
from django.db.models import Count, Sum

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.wording import some
from pipelines.core.progress import Progress
from pipelines.files.limits import MAX_CAPTURE_BYTES, MAX_FILES, check_limit
from webapp.datasets.blobs import Files, by_path
from webapp.datasets.models import Dataset, DatasetVersion, VersionFile
from webapp.datasets.paths import check_fit_together
from webapp.projects.models import Project
from webapp.tasks.models import Lane, State
from webapp.tasks.queue import enqueue

LONGEST_NAME = 200
_INGESTS: dict[str, str] = {
    Dataset.Kind.CAPTURE: "webapp.datasets.ingest:ingest",
    Dataset.Kind.PHOTOS: "webapp.datasets.photo_sets:ingest",
    Dataset.Kind.LIBRARY: "webapp.shapes.ingest:ingest",
}


@transaction.atomic
def receive_folder(
    project_id: int, name: str, files: Files, progress: Progress, kind: str = Dataset.Kind.CAPTURE
) -> Dataset:
    """Update the dataset that this folder became before, or make a new one."""
    project, name = (
        Project.objects.select_for_update(no_key=True).get(pk=project_id),
        name[:LONGEST_NAME],
    )
    for dataset in project.datasets.filter(kind=kind, source=name, in_bin=False).order_by("-pk"):
        present = by_path(dataset.version.files.all())
        if _are_one_capture(files, present):
            later = by_path(dataset.version.files.filter(added_later=True))
            # A folder with most of its files gone was archived or half copied, not edited.
            kept = (present if 2 * len(files) < len(present) else later) | files
            if gone := sorted(present.keys() - kept.keys()):
                progress.warn(f"These have left the folder, and so {dataset}: {some(gone)}.")
            _add_version(dataset, kept, later.keys() - files.keys())
            return dataset
    dataset = project.datasets.create(kind=kind, name=_free_name(project, name), source=name)
    _add_version(dataset, files, ())
    return dataset


@transaction.atomic
def add_files(dataset_id: int, files: Files) -> Dataset:
    """Add files to a capture, replacing those at the same paths."""
    dataset = Dataset.objects.select_for_update(no_key=True).get(pk=dataset_id)
    if dataset.kind == Dataset.Kind.LIBRARY:
        return _add_to_library(dataset, files)
    present = by_path(dataset.version.files.all())
    placed = _unwrapped(files, present, dataset.source)
    # Cameras reuse their file names.
    if dataset.kind == Dataset.Kind.CAPTURE:
        placed = _place(placed, present)
    later = by_path(dataset.version.files.filter(added_later=True))
    _add_version(dataset, present | placed, later.keys() | (placed.keys() - present.keys()))
    return dataset


@transaction.atomic
def choose(dataset_id: int, choice: CaptureChoice) -> Dataset:
    """Read the same files with another solve, geometry or transform."""
    dataset = Dataset.objects.select_for_update(no_key=True).get(pk=dataset_id)
    files = dataset.version.files
    later = by_path(files.filter(added_later=True))
    _add_version(dataset, by_path(files.all()), later, choice.model_dump(exclude_defaults=True))
    return dataset


@transaction.atomic
def amend(dataset_id: int, added: Files | None = None, removed: Any = ()) -> None:
    """Take the `removed` paths away and add files, at little cost in a large dataset.

    The database copies the other rows by itself, for which the ORM has no call.
    """
    dataset = Dataset.objects.select_for_update(no_key=True).get(pk=dataset_id)
    previous, table = dataset.version, VersionFile._meta.db_table
    version = _next_version(dataset, previous.choice)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (version_id, path, blob_id, added_later) "
            f"SELECT %s, path, blob_id, added_later FROM {table} WHERE version_id = %s",
            [version.pk, previous.pk],
        )
    version.files.filter(path__in=removed).delete()
    VersionFile.objects.bulk_create(
        VersionFile(version=version, path=path, blob=blob, added_later=True)
        for path, blob in (added or {}).items()
    )
    _check_limits(
        dataset, **version.files.aggregate(count=Count("pk"), size=Sum("blob__size", default=0))
    )


def _add_to_library(library: Dataset, files: Files) -> Dataset:
    """It may hold 100,000 files, whose records are too many to load for the sake of a few."""
    present = dict(library.version.files.values_list("path", "blob"))
    # A batch that holds some of the library's own folders adds to those.
    folders = {path.partition("/")[0] for path in present}
    outer, _, inner = next(iter(files)).partition("/")
    is_batch = outer not in folders and inner.partition("/")[0] in folders
    placed = _unwrapped(files, present, outer if is_batch else library.source)
    check_fit_together(present.keys() | placed.keys())
    changed = {path: blob for path, blob in placed.items() if present.get(path) != blob.pk}
    if changed or library.version.task.state == State.FAILED:
        amend(library.pk, changed, changed.keys() & present.keys())
        library.refresh_from_db()
    return library


def _add_version(
    dataset: Dataset, files: Files, later: Collection[str], choice: dict[str, Any] | None = None
) -> None:
    check_fit_together(files)
    _check_limits(dataset, len(files), sum(blob.size for blob in files.values()))
    previous = dataset.current
    if choice is None:
        choice = _still_possible(previous.choice, files) if previous else {}
    is_read = previous and previous.task.state != State.FAILED
    if previous and is_read and (choice, files) == (previous.choice, by_path(previous.files.all())):
        return
    version = _next_version(dataset, choice)
    VersionFile.objects.bulk_create(
        VersionFile(version=version, path=path, blob=blob, added_later=path in later)
        for path, blob in files.items()
    )


def _check_limits(dataset: Dataset, count: int, size: int) -> None:
    check_limit(count, MAX_FILES, "files", dataset.name, "Split it.")
    check_limit(size, MAX_CAPTURE_BYTES, "bytes", dataset.name, "Split it.")


def _next_version(dataset: Dataset, choice: dict[str, Any]) -> DatasetVersion:
    previous = dataset.current
    dataset.current = version = DatasetVersion.objects.create(
        project_id=dataset.project_id,
        dataset=dataset,
        number=previous.number + 1 if previous else 1,
        choice=choice,
        # Someone who changes a capture is looking at it; new ones may come in hundreds.
        task=enqueue(_INGESTS[dataset.kind], Lane.SHORT, urgent=previous is not None),
    )
    dataset.save(update_fields=["current"])
    return version


def _are_one_capture(new: Files, old: Files) -> bool:
    """Many folders are called "scan" or "capture", so the name alone proves nothing."""
    unchanged = sum(old.get(path) == blob for path, blob in new.items())
    return 2 * unchanged > min(len(new), len(old))


def _free_name(project: Project, name: str) -> str:
    taken = set(project.datasets.filter(name__startswith=name).values_list("name", flat=True))
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _still_possible(choice: dict[str, Any], files: Files) -> dict[str, Any]:
    """Forget a chosen file or folder that is gone. "cameras.xml#2" names a part of a file."""
    present = {*files, *(str(folder) for path in files for folder in PurePosixPath(path).parents)}
    return {
        name: value
        for name, value in choice.items()
        if not isinstance(value, str) or {value, value.rpartition("#")[0]} & present
    }


def _place(files: Files, present: Files) -> Files:
    """A dropped file knows only the end of its path. It replaces the one file that ends alike."""
    by_name = defaultdict(list)
    for path in present:
        by_name[PurePosixPath(path).name].append(path)
    placed = {}
    for inside, blob in files.items():
        alike = [p for p in by_name[PurePosixPath(inside).name] if f"/{p}".endswith(f"/{inside}")]
        placed[alike[0] if len(alike) == 1 else inside] = blob
    return placed


def _unwrapped(files: Files, present: Mapping[str, object], source: str) -> Files:
    """Without their common folder, where that is the capture's own under any name."""
    folder, *others = {path.partition("/")[0] for path in files}
    inside = {path.partition("/")[2] or path: blob for path, blob in files.items()}
    is_own = folder == source or 2 * len(inside.keys() & present.keys()) > len(inside)
    return inside if is_own and not others else files
