"""Backups and the checker, where the test has to come between their steps."""

import pytest
from django.db.models.functions import Now

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from tests.webapp.route_tables import rolled_back
from webapp.datasets import blobs
from webapp.datasets.models import Blob
from webapp.keeping import backups, checking, freeing, graph, restoring, rows
from webapp.keeping.checking import Fault
from webapp.projects.models import Activity, User


def erase(blob):
    Blob.objects.filter(pk=blob.pk).delete()
    freeing.remove_files(blob.project_id, [blob.sha256])


def contents(folder):
    return {path.read_bytes() for path in folder.glob("files/*/*/*")}


def everything():
    return {t: list(rows.read(graph.everything_in(t), rows.fields_of(t))) for t in graph.tables()}


def test_every_kind_of_record_is_restored_exactly(site, tmp_path, monkeypatch):
    before, made = everything(), backups.back_up(tmp_path, Progress())
    for table in graph.tables():
        rows.delete(graph.everything_in(table))
    checking.remove_orphans(list(freeing.stored_names()))
    monkeypatch.setattr(restoring, "migrate", lambda: None)  # It would close the test's connection.

    assert restoring.restore(made.snapshot, Progress()) == {}

    assert everything() == before
    assert checking.check(Progress()) == checking.Findings(made.files, {}, [])


def test_a_later_backup_copies_only_what_is_new_and_can_drop_the_earlier(project, tmp_path):
    gone, _ = (blobs.store_bytes(project.pk, content) for content in (b"gone", b"kept"))
    backups.back_up(tmp_path, Progress())
    erase(gone)
    blobs.store_bytes(project.pk, b"new")

    assert backups.back_up(tmp_path, Progress()).copied == 1
    assert contents(tmp_path) == {b"gone", b"kept", b"new"}
    latest = backups.back_up(tmp_path, Progress(), keep=1).snapshot
    assert (backups.snapshots(tmp_path), contents(tmp_path)) == ([latest], {b"kept", b"new"})


def test_a_backup_starts_again_when_a_file_is_erased_under_it(project, tmp_path):
    class Erasing(Progress):
        def show(self, stage, fraction):
            if stage == "Copying the files":
                erase(doomed)

    doomed = blobs.store_bytes(project.pk, b"doomed")
    made = backups.back_up(tmp_path, Erasing())
    assert (made.faults, backups.blobs_in(made.snapshot)) == ({}, [])


def test_damage_is_reported_and_never_copied(project, tmp_path, settings):
    _, rotten, cut, lost = (blobs.store_bytes(project.pk, bytes([n]) * 4) for n in range(4))
    for blob, content in ((rotten, b"rust"), (cut, b"\2"), (lost, None)):
        (path := settings.MEDIA_ROOT / blob.storage_name).unlink()
        if content:
            path.write_bytes(content)
    (stray := settings.MEDIA_ROOT / "notes.txt").touch()
    by_size = {cut: Fault.DAMAGED, lost: Fault.MISSING}

    found = checking.check(Progress())

    assert (found.faults, found.orphans) == (by_size | {rotten: Fault.DAMAGED}, [stray.name])
    assert checking.check(Progress(), quick=True).faults == by_size
    assert backups.back_up(tmp_path, Progress()).faults == found.faults
    assert contents(tmp_path) == {bytes(4)}
    assert (checking.remove_orphans(found.orphans), stray.exists()) == (0, True)


def test_a_wrong_folder_or_a_cut_snapshot_is_refused(tmp_path, settings):
    snapshot = backups.back_up(tmp_path / "backup", Progress()).snapshot
    snapshot.write_bytes(snapshot.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        restoring.restore(snapshot, Progress())
    with pytest.raises(InputError, match="holds other things"):
        backups.back_up(tmp_path, Progress())
    with pytest.raises(InputError, match="inside the data folder"):
        backups.back_up(settings.DATA / "backup", Progress())


def test_another_installation_or_a_stale_copy_cannot_push_a_backup_out(operator, tmp_path):
    snapshot = backups.back_up(tmp_path, Progress()).snapshot
    for change in (Activity.objects.all().delete, lambda: User.objects.update(date_joined=Now())):
        with rolled_back():
            change()
            with pytest.raises(InputError, match="another installation"):
                backups.back_up(tmp_path, Progress(), keep=1)
    assert backups.snapshots(tmp_path) == [snapshot]
