"""Gathering a file chunk by chunk. The part file's length is the only record of the offset, so
a crash can never leave the two at odds."""

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from webapp.datasets import blobs
from webapp.datasets.models import Upload

BLOCK_BYTES = 2**20
# Left free so that the database can still be written when uploads fill the disk.
DISK_RESERVE_BYTES = 2**29
ABANDONED_AFTER = timedelta(days=14)


class BusyError(Exception):
    """Another request is writing to this upload."""


def key_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def has_room(size: int) -> bool:
    return shutil.disk_usage(settings.DATA).free - size > DISK_RESERVE_BYTES


@contextmanager
def holding(upload: Upload) -> Iterator[None]:
    """Keep other requests off the upload, and store it as a blob once it is whole."""
    settings.UPLOADS_FOLDER.mkdir(exist_ok=True)
    descriptor = os.open(upload.part, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyError from None
        upload.refresh_from_db(fields=["blob"])
        yield
        if upload.blob_id is None and offset(upload) == upload.size:
            upload.blob = blobs.store(upload.project_id, upload.part)
            upload.save(update_fields=["blob"])
    finally:
        if upload.blob_id is not None:
            upload.part.unlink(missing_ok=True)
        os.close(descriptor)


def offset(upload: Upload) -> int:
    """How many bytes have arrived. Call this while `holding` the upload, or once it is stored."""
    return upload.size if upload.blob_id else upload.part.stat().st_size


def append(upload: Upload, read: Callable[[int], bytes]) -> None:
    """Add what `read` gives. Where the connection drops, what came before it is kept."""
    if not (missing := upload.size - offset(upload)):
        return
    with upload.part.open("ab") as part:
        while missing and (block := read(min(BLOCK_BYTES, missing))):
            missing -= part.write(block)


def remove_abandoned() -> None:
    for upload in Upload.objects.filter(blob=None, created__lt=timezone.now() - ABANDONED_AFTER):
        idle = time.time() - upload.part.stat().st_mtime if upload.part.exists() else float("inf")
        if idle > ABANDONED_AFTER.total_seconds():
            upload.part.unlink(missing_ok=True)
            upload.delete()
