"""Bringing the database up to date when a server, a worker or a command starts."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from pipelines.core.errors import InputError

COPIES_FOLDER = "before-migration"
KEPT_COPIES = 3
_LOCK_NUMBER = int.from_bytes(b"facetry")


def migrate() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(
            f"The database does not answer: {' '.join(str(error).split())}",
            mend="Start it, or correct DATABASE_URL.",
        ) from error
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        graph, applied = executor.loader.graph, executor.loader.applied_migrations
        if unknown := sorted(applied.keys() - graph.nodes.keys()):
            raise InputError(
                f"A newer Facetry has changed this database ({'.'.join(unknown[0])}).",
                mend="Upgrade this one, or restore a copy from before the upgrade.",
            )
        if not (plan := executor.migration_plan(graph.leaf_nodes())):
            return
        if applied and connection.vendor == "sqlite":
            _copy_sqlite(settings.DATA / COPIES_FOLDER / f"{plan[0][0]}.sqlite3")
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA / "migrate.lock"):
            yield
        return
    # Hosts may share nothing but the database. Closing the connection releases its lock.
    with closing(connection):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK_NUMBER])
        yield


def _copy_sqlite(copy: Path) -> None:
    """It is named after the next migration, so one that keeps failing pushes out no older copy."""
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = copy.with_name("unfinished")
    unfinished.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(unfinished)) as target:
            connection.connection.backup(target)
    except sqlite3.Error as error:
        unfinished.unlink(missing_ok=True)
        raise InputError(
            f"The database has to be upgraded, and cannot first be copied here: {error}.",
            file=copy.parent,
            mend="Free some space, then start again.",
        ) from error
    unfinished.replace(copy)
    print(f"Upgrading the database. A copy from before is in {copy}", flush=True)
    copies = sorted(copy.parent.glob("*.sqlite3"), key=lambda path: path.stat().st_mtime)
    for old in copies[:-KEPT_COPIES]:
        old.unlink()
