"""Telling a fault of the machine or of a service from a bug, and waiting for one to pass."""

import errno
import logging
import re
import shutil
import sqlite3
import time
from collections.abc import Callable, Collection
from enum import StrEnum
from typing import TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

T = TypeVar("T")

# With less free than this, whatever failed is taken to have failed for want of room.
FULL_BELOW_BYTES = 2**20
RETRY_SECONDS = 0.5

# torch, OpenCV and C++ raise classes of their own, and only their words are alike.
_NO_MEMORY = re.compile(r"out of memory|(can't|cannot|failed to) allocate|bad_alloc", re.IGNORECASE)
# PostgreSQL's classes of codes: connection, deadlock, resources, and shutting down or starting.
_PASSING_CODES = ("08", "40", "53", "57")
_DISK_FULL_CODE = "53100"

logger = logging.getLogger(__name__)


class Trouble(StrEnum):
    DISK_FULL = "The server's disk is full. Free some space, then try again."
    NO_MEMORY = "The worker ran out of memory. Use a smaller model, or a worker with more memory."
    NO_DATABASE = "The database did not answer."
    NO_STORAGE = "The file storage did not answer."


# These pass by themselves, so the same thing is worth trying again.
OUTAGES = (Trouble.NO_DATABASE, Trouble.NO_STORAGE)


class StorageOutageError(Exception):
    """The service that holds the files is out of reach."""


def diagnose(error: BaseException) -> Trouble | None:
    """None where it looks like a bug."""
    if isinstance(error, StorageOutageError):
        return Trouble.NO_STORAGE
    if isinstance(error, OperationalError | InterfaceError):
        return _diagnose_database(error.__cause__)
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return Trouble.NO_MEMORY
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or is_disk_full():
        return Trouble.DISK_FULL
    return None


def is_disk_full() -> bool:
    return shutil.disk_usage(settings.DATA).free < FULL_BELOW_BYTES


def patiently(
    query: Callable[[], T], through: Collection[Trouble] = (Trouble.NO_DATABASE, Trouble.DISK_FULL)
) -> T:
    """Repeat `query` until the database takes it. Within a transaction there is only one try."""
    pause = 0.0  # A connection that is left from before a restart fails once.
    while True:
        try:
            return query()
        except (OperationalError, InterfaceError) as error:
            if connection.in_atomic_block or diagnose(error) not in through:
                raise
            if not pause:
                logger.warning("Waiting for the database: %s", error)
        connection.close()
        time.sleep(pause)
        pause = RETRY_SECONDS


def _diagnose_database(cause: BaseException | None) -> Trouble | None:
    if isinstance(cause, sqlite3.Error):
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL or is_disk_full():
            return Trouble.DISK_FULL
        return Trouble.NO_DATABASE if code == sqlite3.SQLITE_BUSY else None
    # There is no code where no server answered.
    state = getattr(cause, "sqlstate", None) or _PASSING_CODES[0]
    if state == _DISK_FULL_CODE:
        return Trouble.DISK_FULL
    return Trouble.NO_DATABASE if state.startswith(_PASSING_CODES) else None
