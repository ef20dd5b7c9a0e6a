"""`facetry backup`, `restore` and `check`. They work on the installation itself."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import OperationalError, connection

from pipelines.capture.wording import counted
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress, TerminalProgress
from webapp.datasets import cache
from webapp.datasets.models import Blob
from webapp.keeping import backups, checking, restoring
from webapp.keeping.checking import Fault
from webapp.migrating import migrate
from webapp.projects import activity
from webapp.projects.models import Project
from webapp.tasks.troubles import StorageOutageError

FILES_ARE_LOST = 1


def backup(arguments: argparse.Namespace) -> None:
    if arguments.keep is not None and arguments.keep < 1:
        raise InputError("--keep is at least 1.")
    with _working() as progress:
        _check_installed()
        made = backups.back_up(arguments.folder, progress, arguments.keep)
    print(f"Wrote {made.snapshot}, with {counted(made.files, 'file')}; {made.copied:,} were new.")
    _end_with(made.faults, "The backup is whole but for those. See `facetry check`.")


def restore(arguments: argparse.Namespace) -> None:
    snapshot = restoring.find_snapshot(arguments.backup)
    with _working() as progress:
        faults = restoring.restore(snapshot, progress)
    activity.write(None, f"restored the backup {snapshot.stem}")
    projects = counted(Project.objects.count(), "project")
    print(f"Restored {projects} from {snapshot.name} into {settings.DATA}")
    _end_with(faults, "All else is restored. Try `facetry check --mend-from` with another backup.")


def check(arguments: argparse.Namespace) -> None:
    source = arguments.mend_from and restoring.find_snapshot(arguments.mend_from).parents[1]
    with _working() as progress:
        _check_installed()
        migrate()
        found = checking.check(progress, quick=arguments.quick)
        faults = {
            b: f for b, f in found.faults.items() if not source or restoring.put_back(b, source)
        }
    for name in found.orphans:
        print("orphaned", name, sep="\t")
    orphans = counted(len(found.orphans), "orphan")
    print(f"Checked {counted(found.checked, 'file')}: {len(found.faults):,} faulty, {orphans}.")
    if mended := len(found.faults) - len(faults):
        cache.drop_copies()
        print(f"Mended {counted(mended, 'file')} from the backup.")
    if arguments.remove_orphans:
        if len(found.orphans) > max(found.checked, 10):
            raise InputError(
                "Most files are orphans, as if this were another database. None was removed.",
                mend="Check --data and DATABASE_URL.",
            )
        print(f"Removed {counted(checking.remove_orphans(found.orphans), 'orphan')}.")
    _end_with(faults, "`facetry check --mend-from BACKUP` takes sound copies from a backup.")


@contextmanager
def _working() -> Iterator[Progress]:
    try:
        with closing(TerminalProgress()) as progress:
            yield progress
    except OperationalError as error:
        raise InputError(f"The database failed: {' '.join(str(error).split())}") from error
    except StorageOutageError as error:
        raise InputError("The storage does not answer.", mend="Try again once it does.") from error


def _check_installed() -> None:
    """A mistyped folder must not pass for an installation with nothing in it."""
    if Blob._meta.db_table not in connection.introspection.table_names():
        raise InputError("Facetry has never run here.", file=settings.DATA, mend="See --data.")


def _end_with(faults: dict[Blob, Fault], advice: str) -> None:
    for blob, fault in faults.items():
        print(fault, blob.storage_name, checking.describe(blob), sep="\t")
    if faults:
        print(advice)
        sys.exit(FILES_ARE_LOST)
