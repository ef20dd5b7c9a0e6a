"""Bringing a backup back: all of it into an empty installation, or single files into any."""

import os
import tempfile
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from webapp.datasets.cache import cache_folder
from webapp.datasets.models import Blob
from webapp.keeping import backups, checking, graph, rows
from webapp.keeping.checking import Fault
from webapp.migrating import migrate
from webapp.projects.models import User


def find_snapshot(backup: Path) -> Path:
    if backup.is_file():
        return backup.resolve()
    if found := backups.snapshots(backup):
        return found[-1]
    raise InputError("This holds no finished backup.", file=backup)


def restore(snapshot: Path, progress: Progress) -> dict[Blob, Fault]:
    """Returns the files that the backup could not give.

    The records come last and all at once, so a restore that was cut short can be run again.
    """
    manifest = backups.read_manifest(snapshot)
    executor = MigrationExecutor(connection)
    if set(manifest.migrations) - set(executor.loader.graph.nodes):
        raise InputError("A newer Facetry made this.", file=snapshot, mend="Upgrade this one.")
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise InputError(
            "This installation has accounts already, and a restore replaces nothing.",
            file=settings.DATA,
            mend="Give an empty folder to --data and, with PostgreSQL, an empty database.",
        )
    with progress.stage("Copying the files"):
        folder, known = snapshot.parents[1], backups.blobs_in(snapshot)
        found = checking.for_each(known, lambda blob: put_back(blob, folder), progress)
        faults = {blob: fault for blob, fault in found if fault}
    if manifest.secret_key and not os.environ.get("FACETRY_SECRET_KEY"):
        (settings.DATA / "secret-key").write_text(manifest.secret_key)
    with progress.stage("Writing the records"):
        executor.migrate(manifest.migrations)
        _load(snapshot, graph.tables(backups.models_at(manifest.migrations)))
        migrate()
    return faults


def put_back(blob: Blob, backup: Path) -> Fault | None:
    """Returns what is wrong with the backup's copy, where the storage lacks a sound one too."""
    if not (present := checking.content_fault(blob)):
        return None
    source = backup / backups.FILES / blob.storage_name
    # A copy, since storage on a disk would link to the backup's own file.
    with tempfile.NamedTemporaryFile(dir=cache_folder("incoming")) as copy:
        if fault := checking.fault_in(lambda: source.open("rb"), blob, copy):
            return fault
        copy.flush()
        if present is Fault.DAMAGED:
            default_storage.delete(blob.storage_name)
        default_storage.put(blob.storage_name, Path(copy.name))  # type: ignore[attr-defined]
    return None


@transaction.atomic
def _load(snapshot: Path, tables: list[graph.Table]) -> None:
    # A server that was started once has left a welcome link.
    for table in tables:
        rows.delete(graph.everything_in(table))
    with ZipFile(snapshot) as opened:
        for table in (table for table in tables if table._meta.label not in backups.FLEETING):
            with opened.open(rows.file_name(table)) as lines:
                rows.insert(table, rows.parse(table, lines))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
