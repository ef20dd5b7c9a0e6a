"""Putting files into storage, and laying them out again as a folder for a pipeline."""

import hashlib
import json
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from pipelines.core.result import file_sha256
from webapp.datasets.models import Blob, NamedBlob

# Within every database's limit on a query's parameters.
QUERY_BATCH = 900
CACHE_LIFETIME = timedelta(days=30)

Files = dict[str, Blob]


def store(project_id: int, path: Path) -> Blob:
    """Store a file, which must not be written to afterwards."""
    return store_all(project_id, {"": path})[""]


def store_bytes(project_id: int, content: bytes) -> Blob:
    with tempfile.NamedTemporaryFile(dir=settings.DATA) as file:
        file.write(content)
        file.flush()
        return store(project_id, Path(file.name))


def store_folder(project_id: int, folder: Path) -> Files:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return store_all(project_id, {path.relative_to(folder).as_posix(): path for path in paths})


def store_all(project_id: int, paths: Mapping[str, Path]) -> Files:
    """The bytes are safe on disk before any row names them."""
    with ThreadPoolExecutor(8) as pool:
        blobs = list(pool.map(lambda path: _write(project_id, path), paths.values()))
    Blob.objects.bulk_create(blobs, ignore_conflicts=True)
    saved = find(project_id, [blob.sha256 for blob in blobs])
    return {name: saved[blob.sha256] for name, blob in zip(paths, blobs, strict=True)}


def find(project_id: int, hashes: Collection[str]) -> dict[str, Blob]:
    """SHA-256 -> blob, for those that the project has."""
    wanted, blobs = list(hashes), Blob.objects.filter(project_id=project_id)
    return {
        blob.sha256: blob
        for start in range(0, len(wanted), QUERY_BATCH)
        for blob in blobs.filter(sha256__in=wanted[start : start + QUERY_BATCH])
    }


def by_path(entries: QuerySet) -> Files:
    named: Iterable[NamedBlob] = entries.select_related("blob").order_by("path")
    return {entry.path: entry.blob for entry in named}


def read(blob: Blob) -> IO[bytes]:
    return default_storage.open(blob.storage_name)


def fetch(blob: Blob, target: Path) -> None:
    """Make the blob a local file, which nothing may write to."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(NotImplementedError):  # Raised by storage that is not a disk.
        _link_or_copy(Path(default_storage.path(blob.storage_name)), target)
        return
    with read(blob) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)


def lay_out(files: Files) -> Path:
    """A cached local folder that holds these files. Nothing may write to it."""
    listing = sorted((path, blob.storage_name) for path, blob in files.items())
    folder = cache_path("layouts", json.dumps(listing))
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            staged = Path(scratch, "files")
            staged.mkdir()
            for path, blob in files.items():
                fetch(blob, staged / path)
            try:
                staged.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another process was quicker.
                    raise
    os.utime(folder)
    return folder


def cache_path(kind: str, key: str) -> Path:
    folder = settings.CACHE_FOLDER / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder / hashlib.sha256(key.encode()).hexdigest()[:32]


def tidy_cache() -> None:
    for path in settings.CACHE_FOLDER.glob("*/*"):
        if time.time() - path.stat().st_mtime < CACHE_LIFETIME.total_seconds():
            continue
        if path.is_dir():
            # Renamed first, so that a half-removed layout is never taken for a whole one.
            shutil.rmtree(path.rename(path.with_name(uuid.uuid4().hex)))
        else:
            path.unlink()


class _Movable(File):
    """Tells disk storage to rename this file into place, which is atomic and copies nothing."""

    def temporary_file_path(self) -> str:
        return self.file.name  # type: ignore[union-attr]


def _write(project_id: int, path: Path) -> Blob:
    blob = Blob(project_id=project_id, sha256=file_sha256(path), size=path.stat().st_size)
    if default_storage.exists(blob.storage_name):
        return blob
    # Storage takes a second name for the file, so the caller still has it after a crash.
    twin = path.with_name(uuid.uuid4().hex)
    try:
        _link_or_copy(path, twin)
        with twin.open("rb") as file:
            os.fsync(file.fileno())
            default_storage.save(blob.storage_name, _Movable(file))
    finally:
        twin.unlink(missing_ok=True)
    return blob


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
