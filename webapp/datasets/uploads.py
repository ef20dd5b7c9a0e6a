"""Gathering a file chunk by chunk. The part file's length is the only record of the offset, so
a crash can never leave the two at odds."""

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import IO

from django.conf import settings

from webapp.datasets import blobs
from webapp.datasets.models import Upload

BLOCK_BYTES = 2**18
# Left free so that the database can still be written when uploads fill the disk.
DISK_RESERVE_BYTES = 2**29
ABANDONED_AFTER = timedelta(days=14)


class OffsetError(Exception):
    """The upload is not where this request takes it to be."""


class NoRoomError(Exception):
    """The disk is full. What has arrived is kept."""


def key_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def has_room(size: int) -> bool:
    return shutil.disk_usage(settings.DATA).free - size > DISK_RESERVE_BYTES


def settle(upload: Upload) -> int:
    """How many bytes have arrived. Once that is all of them, the file is stored as a blob."""
    if upload.blob_id:
        return upload.size
    settings.UPLOADS_FOLDER.mkdir(exist_ok=True)
    # Read-only, because storing makes the file so.
    with os.fdopen(os.open(upload.part, os.O_RDONLY | os.O_CREAT, 0o600)) as part, _locked(part):
        upload.refresh_from_db(fields=["blob"])
        if not upload.blob_id:
            if (arrived := os.fstat(part.fileno()).st_size) < upload.size:
                return arrived
            upload.blob = blobs.store(upload.project_id, upload.part)
            blobs.hold(upload.project_id, [upload.blob.sha256], ABANDONED_AFTER)
            upload.save(update_fields=["blob"])
        upload.part.unlink(missing_ok=True)
        return upload.size


def append(upload: Upload, offset: int, read: Callable[[int], bytes]) -> None:
    """Add what `read` gives at `offset`. Where the connection drops, what came before is kept.

    The lock is never held while reading: a connection can hang for hours without closing, and its
    sender has to be able to go on over a new one.
    """
    if offset != settle(upload):
        raise OffsetError
    if offset == upload.size:
        return
    # Unbuffered, so that nothing is left over to be written outside the lock.
    with upload.part.open("ab", buffering=0) as part:
        while offset < upload.size and (block := read(min(BLOCK_BYTES, upload.size - offset))):
            with _locked(part):
                if os.fstat(part.fileno()).st_size != offset:
                    raise OffsetError
                if not has_room(len(block)) or part.write(block) < len(block):
                    raise NoRoomError
                offset += len(block)
        if offset < upload.size:  # Storing does as much for a whole file.
            os.fsync(part.fileno())


def remove_abandoned() -> None:
    """Goes by the part files, which only the hosts that serve uploads have."""
    for part in settings.UPLOADS_FOLDER.glob("[0-9a-f]" * 32):
        with suppress(FileNotFoundError):
            if time.time() - part.stat().st_mtime > ABANDONED_AFTER.total_seconds():
                Upload.objects.filter(pk=part.name, blob=None).delete()
                part.unlink()


@contextmanager
def _locked(file: IO) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)
