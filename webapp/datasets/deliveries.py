"""Turning uploaded files into datasets."""

from collections.abc import Iterator, Mapping
from os.path import commonpath
from pathlib import PurePosixPath

from django.db import transaction

from pipelines.capture.layout import FEWEST_PHOTOS, is_litter, split_captures
from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.files.kinds import PHOTO_SUFFIXES
from webapp.datasets import archives, blobs, versions
from webapp.datasets.blobs import Files
from webapp.datasets.models import Dataset, Delivery
from webapp.datasets.paths import clean_path
from webapp.datasets.signals import delivered
from webapp.projects.models import Project, User
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue

MOST_NOTES = 20


def deliver(
    project: Project, author: User, hashes: Mapping[str, str], kind: str, target: Dataset | None
) -> Delivery:
    """Queue the sorting of uploaded files, given as path -> SHA-256."""
    files = uploaded(project.pk, hashes)
    with transaction.atomic():
        task = enqueue(f"{__name__}:sort", Lane.SHORT, urgent=True)
        return project.deliveries.create(
            author=author, files=files, kind=kind, target=target, task=task
        )


def uploaded(project_id: int, hashes: Mapping[str, str]) -> dict[str, str]:
    return {path: blob.sha256 for path, blob in stored(project_id, hashes).items()}


def stored(project_id: int, hashes: Mapping[str, str]) -> Files:
    """With clean paths and without litter. Each file has to be in the project's storage."""
    files = {clean_path(path): sha256 for path, sha256 in hashes.items()}
    files = {path: sha256 for path, sha256 in files.items() if not is_litter(path)}
    if not files:
        raise InputError("There are no files to deliver.")
    found = blobs.find(project_id, set(files.values()))
    for path in (path for path, sha256 in files.items() if sha256 not in found):
        raise InputError("This file has not been uploaded to the project.", file=path)
    return {path: found[sha256] for path, sha256 in files.items()}


def sort(attempt: Attempt) -> None:
    delivery = Delivery.objects.get(task=attempt.task_id)
    files = stored(delivery.project_id, delivery.files)
    files = _unpack_archives(files, attempt, in_own_folder=delivery.target_id is None)
    if not files:
        raise InputError(" ".join(_notes(attempt)) or "The archive is empty.")
    with attempt.progress.stage("Sorting the files"):
        if delivery.target_id:
            with attempt.publishing():
                delivery.datasets.add(versions.add_files(delivery.target_id, files))
                _keep_notes(delivery, attempt)
            return
        is_split = delivery.kind == Dataset.Kind.CAPTURE
        folders = list(_folders(files, attempt)) if is_split else [_whole(files)]
        # One transaction each, so that hundreds do not hold the database. Repeating is harmless.
        for name, inside in attempt.progress.each(folders):
            name = name or delivery.get_kind_display().capitalize()
            try:
                capture = versions.receive_folder(
                    delivery.project_id, name, inside, attempt.progress, delivery.kind
                )
                delivery.datasets.add(capture)
            except InputError as error:
                attempt.progress.warn(f"{name} was left out. {error}")
    with attempt.publishing():
        _keep_notes(delivery, attempt)
        delivered.send(Delivery, delivery=delivery)


def _keep_notes(delivery: Delivery, attempt: Attempt) -> None:
    delivery.notes = _notes(attempt)
    delivery.save(update_fields=["notes"])


def _notes(attempt: Attempt) -> list[str]:
    shown, rest = attempt.progress.warnings[:MOST_NOTES], attempt.progress.warnings[MOST_NOTES:]
    return shown + [f"There were {len(rest)} more notes like these."] * bool(rest)


def _unpack_archives(files: Files, attempt: Attempt, *, in_own_folder: bool) -> Files:
    """A ZIP inside a capture that has photos is one of its own files, and stays packed."""
    groups = split_captures(path for path in files if not _is_zip(path))
    with_photos = tuple(
        f"{folder or _common_folder(paths)}/"
        for folder, paths in groups.items()
        if sum(path.lower().endswith(PHOTO_SUFFIXES) for path in paths) >= FEWEST_PHOTOS
    )
    unpacked: Files = {}
    for path, blob in files.items():
        if not _is_zip(path) or path.startswith(with_photos):
            unpacked[path] = blob
            continue
        with attempt.progress.stage(f"Unpacking {path}"), attempt.scratch() as scratch:
            try:
                members = archives.unpack(path, blob, scratch, attempt.progress)
            except InputError as error:
                attempt.progress.warn(str(error))
                continue
        # Beside loose files, an archive such as images.zip is a part of their capture.
        folder = PurePosixPath(path).with_suffix("") if in_own_folder else PurePosixPath()
        is_wrapped = all(member.startswith(f"{folder.name}/") for member in members)
        folder = folder.parent if is_wrapped else folder
        unpacked |= {str(folder / member): content for member, content in members.items()}
    return unpacked


def _common_folder(paths: list[str]) -> str:
    return commonpath([PurePosixPath(path).parent for path in paths])


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def _folders(files: Files, attempt: Attempt) -> Iterator[tuple[str, Files]]:
    """Each capture's name, and its files by their paths inside it."""
    groups = split_captures(files)
    if loose := sorted(files.keys() - {path for paths in groups.values() for path in paths}):
        attempt.progress.warn(
            f"These files belong to no capture, and were left out: {some(loose)}."
        )
    for folder, paths in groups.items():
        folder = folder or _common_folder(paths).partition("/")[0]
        inside = {path.removeprefix(f"{folder}/"): files[path] for path in paths}
        yield PurePosixPath(folder).name, inside


def _whole(files: Files) -> tuple[str, Files]:
    """The files as one dataset, which is named after their folder, or else their only file."""
    first, *others = files
    folder = _common_folder(list(files)).partition("/")[0]
    inside = {path.removeprefix(f"{folder}/"): blob for path, blob in files.items()}
    return folder or ("" if others else PurePosixPath(first).stem), inside
