"""Putting files into storage, and laying them out again as a folder for a pipeline."""

import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import IO, cast

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from pipelines.core.result import file_sha256
from webapp.datasets.cache import cache_folder, cache_path
from webapp.datasets.models import Blob, NamedBlob
from webapp.datasets.storage import DiskStorage

# Within every database's limit on a query's parameters.
QUERY_BATCH = 900
PARALLEL_FILES = 8
# Time enough for a request to name what it has stored, even one that waits for a worker's answer.
BRIEFLY = timedelta(minutes=3)

_storage = cast(DiskStorage, default_storage)  # Or its twin.

Files = dict[str, Blob]


def store(project_id: int, path: Path) -> Blob:
    """Store a file, which must not be written to afterwards."""
    return store_all(project_id, {"": path})[""]


def store_bytes(project_id: int, content: bytes) -> Blob:
    with tempfile.NamedTemporaryFile(dir=cache_folder("incoming")) as file:
        file.write(content)
        file.flush()
        return store(project_id, Path(file.name))


def store_folder(project_id: int, folder: Path) -> Files:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return store_all(project_id, {path.relative_to(folder).as_posix(): path for path in paths})


def store_all(project_id: int, paths: Mapping[str, Path]) -> Files:
    """The bytes are safe on disk before any row names them."""
    with ThreadPoolExecutor(PARALLEL_FILES) as pool:
        blobs = list(pool.map(lambda path: _write(project_id, path), paths.values()))
        hold(project_id, [blob.sha256 for blob in blobs], BRIEFLY)
        for blob in blobs:
            blob.held_until = timezone.now() + BRIEFLY
        # In one order, or two transactions with files in common could each wait for the other.
        Blob.objects.bulk_create(sorted(blobs, key=str), ignore_conflicts=True)
        # Until it had a row that was held, a file could still be freed.
        list(pool.map(_put_if_absent, blobs, paths.values()))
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


def hold(project_id: int, hashes: Collection[str], period: timedelta) -> None:
    """Keep these from being freed for a while, though nothing names them."""
    wanted, until = sorted(hashes), timezone.now() + period
    blobs = Blob.objects.filter(project_id=project_id, held_until__lt=until)
    for start in range(0, len(wanted), QUERY_BATCH):
        blobs.filter(sha256__in=wanted[start : start + QUERY_BATCH]).update(held_until=until)


def by_path(entries: QuerySet) -> Files:
    named: Iterable[NamedBlob] = entries.select_related("blob").order_by("path")
    return {entry.path: entry.blob for entry in named}


def read(blob: Blob) -> IO[bytes]:
    return _storage.open(blob.storage_name)


def stream(blob: Blob) -> IO[bytes]:
    """Unlike what `read` gives, this cannot seek, and so can begin at once."""
    return _storage.stream(blob.storage_name)


def fetch(blob: Blob, target: Path) -> None:
    """Make the blob a local file, which nothing may write to."""
    source = _storage.local_file(blob.storage_name)
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def lay_out(files: Files) -> Path:
    """A cached local folder that holds these files. Nothing may write to it."""
    listing = sorted((path, blob.storage_name) for path, blob in files.items())
    folder = cache_path("layouts", json.dumps(listing))
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            staged = Path(scratch, "files")
            staged.mkdir()
            with ThreadPoolExecutor(PARALLEL_FILES) as pool:
                list(pool.map(fetch, files.values(), (staged / path for path in files)))
            try:
                staged.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another process was quicker.
                    raise
    os.utime(folder)
    return folder


def _write(project_id: int, path: Path) -> Blob:
    blob = Blob(project_id=project_id, sha256=file_sha256(path), size=path.stat().st_size)
    _put_if_absent(blob, path)
    return blob


def _put_if_absent(blob: Blob, path: Path) -> None:
    if not _storage.exists(blob.storage_name):
        _storage.put(blob.storage_name, path)
