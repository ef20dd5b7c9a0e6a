"""Backing up an installation while it runs.

A backup's folder holds `files/`, laid out as the storage is, and one ZIP of all records for each
time that it was made. Files never change, so each is copied once.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Max, Min
from django.utils import timezone
from filelock import FileLock, Timeout
from pydantic import BaseModel

from pipelines import __version__
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from webapp.datasets.models import Blob
from webapp.keeping import checking, graph, rows
from webapp.keeping.checking import Fault
from webapp.projects.models import Activity, User

VERSION = 1
MANIFEST, FILES, SNAPSHOTS = "backup.json", "files", "snapshots"
# They mean nothing once the processes that made them have gone.
FLEETING = {"tasks.Worker", "projects.Guess"}
MOST_TRIES = 5


class Manifest(BaseModel):
    format: Literal["facetry-backup"] = "facetry-backup"
    version: int = VERSION
    facetry: str = __version__
    # The latest of each application. They say what the records' tables and fields are.
    migrations: list[tuple[str, str]]
    # Webhooks are signed with it. None where it came from the environment.
    secret_key: str | None
    # These tell one installation from another, and from a stale copy of itself.
    first_account: datetime | None
    latest_activity: datetime | None


@dataclass(frozen=True)
class Outcome:
    snapshot: Path
    files: int
    copied: int
    faults: dict[Blob, Fault]


def back_up(folder: Path, progress: Progress, keep: int | None = None) -> Outcome:
    """A snapshot gets its name only once all its files are safe."""
    with _claimed(folder):
        _check_own(folder)
        unfinished, copied = folder / "unfinished", 0
        for _ in range(MOST_TRIES):
            with progress.stage("Reading the records"):
                _write_records(unfinished)
            known = blobs_in(unfinished)
            new = [blob for blob in known if not _is_there(folder, blob)]
            with progress.stage("Copying the files"):
                found = checking.for_each(new, lambda blob: _copy(blob, folder), progress)
                faults = {blob: fault for blob, fault in found if fault}
            copied += len(new) - len(faults)
            # Otherwise a file was erased after the records were read, and they are out of date.
            if all(map(checking.is_wanted, faults)):
                break
        else:
            raise InputError("Files keep being erased.", mend="Try again in a few minutes.")
        os.sync()
        name = f"{timezone.now():%Y-%m-%dT%H%M%S.%f}"[:-3] + "Z.zip"
        snapshot = unfinished.rename(folder / SNAPSHOTS / name)
        os.sync()
        if keep:
            _prune(folder, keep)
    return Outcome(snapshot, len(known), copied, faults)


def snapshots(folder: Path) -> list[Path]:
    """The oldest first."""
    return sorted(folder.glob(f"{SNAPSHOTS}/*.zip"))


def read_manifest(snapshot: Path) -> Manifest:
    try:
        with ZipFile(snapshot) as opened:
            if damaged := opened.testzip():
                raise BadZipFile(damaged)
            stated = json.loads(opened.read(MANIFEST))
        if stated["version"] > VERSION:
            raise InputError("A newer Facetry made this.", file=snapshot, mend="Upgrade this one.")
        return Manifest.model_validate(stated)
    except (BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise InputError(
            "This is not a backup's snapshot, or it is damaged.",
            file=snapshot,
            mend="Move it away, and the one before it is used.",
        ) from error


def blobs_in(snapshot: Path) -> list[Blob]:
    with ZipFile(snapshot) as opened, opened.open(rows.file_name(Blob)) as lines:
        return [
            Blob(pk=row["id"], project_id=row["project"], sha256=row["sha256"], size=row["size"])
            for row in map(json.loads, lines)
        ]


def models_at(migrations: list[tuple[str, str]]) -> Apps:
    """As they then were, so that a backup need not be of this Facetry's version."""
    return MigrationLoader(None).project_state(migrations).apps


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    if folder.resolve().is_relative_to(settings.DATA):
        raise InputError(
            "This is inside the data folder.", file=folder, mend="Choose another disk."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / SNAPSHOTS).is_dir() and set(os.listdir(folder)) - {"lost+found"}:  # noqa: PTH208
        raise InputError("This holds other things.", file=folder, mend="Give a new folder.")
    for part in (SNAPSHOTS, FILES):
        (folder / part).mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            yield
    except Timeout as error:
        raise InputError("Another backup is writing here.", file=folder) from error


def _check_own(folder: Path) -> None:
    """An empty database that has taken a lost one's place must not push its backups out."""
    first, latest = _history()
    for earlier in map(read_manifest, snapshots(folder)[-1:]):
        is_stale = earlier.latest_activity and (not latest or latest < earlier.latest_activity)
        if earlier.first_account not in (None, first) or is_stale:
            raise InputError(
                "This backup is of another installation, or of a later state of this one.",
                file=folder,
                mend="Check --data and DATABASE_URL, restore it, or give a new folder.",
            )


def _history() -> tuple[datetime | None, datetime | None]:
    """Accounts, and the entries that belong to no project, are never removed."""
    first = User.objects.aggregate(at=Min("date_joined"))["at"]
    return first, Activity.objects.filter(project=None).aggregate(at=Max("created"))["at"]


def _write_records(target: Path) -> None:
    target.touch(mode=0o600)
    with rows.snapshot(), ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as written:
        loader = MigrationLoader(connection)
        if set(loader.applied_migrations) - set(loader.graph.nodes):
            raise InputError("A newer Facetry has changed this database.", mend="Back up with it.")
        migrations = list(dict(sorted(loader.applied_migrations)).items())
        key = None if os.environ.get("FACETRY_SECRET_KEY") else settings.SECRET_KEY
        first, latest = _history()
        manifest = Manifest(
            migrations=migrations, secret_key=key, first_account=first, latest_activity=latest
        )
        written.writestr(MANIFEST, manifest.model_dump_json())
        for table in graph.tables(models_at(migrations)):
            if table._meta.label not in FLEETING:
                with written.open(rows.file_name(table), "w", force_zip64=True) as file:
                    found = rows.read(graph.everything_in(table), rows.fields_of(table))
                    for batch in graph.batches(map(rows.as_line, found)):
                        file.write(b"".join(batch))


def _is_there(folder: Path, blob: Blob) -> bool:
    path = folder / FILES / blob.storage_name
    return path.is_file() and path.stat().st_size == blob.size


def _copy(blob: Blob, folder: Path) -> Fault | None:
    target = folder / FILES / blob.storage_name
    target.parent.mkdir(parents=True, exist_ok=True)
    with (part := target.with_suffix(".part")).open("wb") as file:
        fault = checking.content_fault(blob, file)
    if fault:
        part.unlink()
    else:
        part.replace(target)
    return fault


def _prune(folder: Path, keep: int) -> None:
    for old in snapshots(folder)[:-keep]:
        old.unlink()
    wanted = {blob.storage_name for kept in snapshots(folder) for blob in blobs_in(kept)}
    for path in (folder / FILES).glob("*/*/*"):
        if path.relative_to(folder / FILES).as_posix() not in wanted:
            path.unlink()
