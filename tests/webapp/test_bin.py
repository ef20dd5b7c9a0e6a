"""The bin, erasing, and freeing files."""

import json
import re
import threading
import time
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F, JSONField

from pipelines.core.progress import Progress
from tests.webapp.cast import work
from tests.webapp.route_tables import rolled_back
from tests.webapp.trained import stub_model
from webapp.audits.models import Member
from webapp.datasets import blobs
from webapp.datasets.models import Blob, Preview
from webapp.keeping import checking, freeing, graph
from webapp.keeping.models import Clearing
from webapp.projects import people
from webapp.projects.models import Project
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Task
from webapp.tasks.signals import tidying_due


def wait(period=2 * blobs.BRIEFLY):
    work("short")
    Blob.objects.update(held_until=F("held_until") - period)
    Task.objects.update(not_before=None, created=F("created") - period)
    work("short")


def erase(person, capture):
    person.api("patch", f"/captures/{capture.pk}", {"in_bin": True})
    return person.api("post", f"/captures/{capture.pk}/erase", {"name": capture.name})


def hashes_in(version):
    return set(version.files.values_list("blob__sha256", flat=True))


def stored(project):
    return {name.rpartition("/")[2] for name in freeing.stored_names(f"{project.pk}/")}


def assert_sound():
    connection.check_constraints()
    found = checking.check(Progress())
    assert (found.faults, found.orphans) == ({}, [])


def test_a_project_in_the_bin_is_closed_until_it_is_restored(owner, viewer, project):
    here = f"/projects/{project.pk}"
    link = owner.api("post", f"{here}/invitations", {"role": "viewer"}).json()["link"]
    assert "in the bin" in owner.api("post", f"{here}/erase", {"name": "Museum"}).json()["detail"]

    assert "Museum" in owner.browser.post(f"{here}/discard", follow=True).text

    assert {viewer.browser.get(path).status_code for path in (here, link)} == {404}
    assert [each.api("get", "/bin").json()["count"] for each in (owner, viewer)] == [1, 0]
    assert owner.api("get", "/projects").json()["count"] == 0
    assert owner.api("post", f"{here}/erase", {"name": "museum?"}).status_code == 422
    owner.api("post", f"{here}/restore")
    assert viewer.browser.get(here).status_code == 200


def test_erasing_takes_every_kind_of_record_and_file_and_nothing_else(site, owner, subtests):
    run = site.run
    project, capture = run.project, run.dataset
    other = people.create_project(owner.user, "Other")
    shared = capture.version.files.first().blob
    with blobs.read(shared) as file:
        content = file.read()
    for each in (project, other):
        owner.deliver(each, {"urn/copy.bin": content})
    owner.api("post", f"/projects/{project.pk}/project-exports")
    wait()

    with subtests.test("no record relies on a hash that does not keep its file"), rolled_back():
        Blob.objects.update(held_until=F("created") - timedelta(days=1))
        loose = {blob.sha256 for blob in freeing.unnamed(project.pk)} - freeing.listed(project.pk)
        for table in set(graph.owned()) - set(freeing.CONSUMERS):
            for field in (f for f in table._meta.concrete_fields if isinstance(f, JSONField)):
                text = json.dumps(list(graph.rows(table, project.pk).values_list(field.name)))
                assert not loose & set(re.findall("[0-9a-f]{64}", text)), field

    with subtests.test("a capture"):
        preview = run.preview
        own = hashes_in(capture.version) | {run.files.get(path="labels.npy").blob.sha256}
        assert "stays on record" in erase(owner, capture).json()["detail"]
        Member.objects.all().delete()
        assert erase(owner, capture).status_code == 204
        wait()
        assert own & stored(project) == {shared.sha256}
        assert not project.runs.filter(dataset=capture.pk).exists()
        assert not Preview.objects.filter(pk=preview.pk).exists()
        assert not Task.objects.filter(pk=run.task_id).exists()
        for page in ("", "/reports", "/models", "/dashboard", "/labelling", "/activity"):
            assert owner.browser.get(f"/projects/{project.pk}{page}").status_code == 200
        assert owner.browser.get(project.reports.last().get_absolute_url()).status_code == 200
        assert_sound()

    with subtests.test("the project"):
        owner.api("post", f"/projects/{project.pk}/discard")
        owner.browser.post(f"/projects/{project.pk}/erase", {"name": " Museum "})
        assert owner.api("post", f"/projects/{project.pk}/restore").status_code == 404
        wait()
        assert list(Project.objects.all()) == [other]
        assert (stored(project), stored(other)) == (set(), {shared.sha256})
        assert not Clearing.objects.exists()
        assert_sound()


@pytest.fixture
def note(owner, project):
    [capture] = owner.deliver(project, {"note/a.txt": b"a", "note/b.txt": b"b"})
    return capture


def test_the_bins_page_restores_and_erases_only_what_is_ticked_and_confirmed(owner, project, note):
    page, ticked = f"/projects/{project.pk}/bin", {"capture": note.pk}
    owner.browser.post(f"{page}/erase", ticked | {"word": "erase"})
    owner.api("patch", f"/captures/{note.pk}", {"in_bin": True})
    assert "Select note" in owner.browser.get(page).text
    owner.browser.post(f"{page}/erase", ticked)
    owner.browser.post(f"{page}/restore", ticked)
    assert not project.datasets.get().in_bin

    owner.api("patch", f"/captures/{note.pk}", {"in_bin": True})
    owner.browser.post(f"{page}/erase", ticked | {"word": "Erase"})
    assert str(project.activity.first()) == "owner erased note"
    assert not project.datasets.exists()


def test_a_file_that_an_upload_counts_on_outlasts_an_erasure(owner, project, note):
    blob = note.version.files.get(path="a.txt").blob
    offer = {"key": "k", "size": blob.size, "sha256": blob.sha256}
    owner.api("post", f"/projects/{project.pk}/uploads/check", {"files": [offer]})
    waiting = owner.begin_upload(project, 1, b"c")["Upload-Sha256"]

    erase(owner, note)
    wait(timedelta(days=1))

    assert stored(project) == {blob.sha256, waiting}
    wait(timedelta(days=14))
    tidying_due.send(None)
    assert stored(project) == set()


def test_what_a_running_task_has_stored_is_kept_until_it_ends(owner, project):
    owner.offer(project, {"note/a.txt": b"a"})
    attempt = Attempt.claim("short")
    output = blobs.store_bytes(project.pk, b"not yet published")
    hour = timedelta(hours=1)
    Task.objects.update(started=F("started") - hour)
    Blob.objects.update(held_until=F("held_until") - hour)

    assert freeing.free(project.pk) == 0
    attempt.fail("It broke.")
    assert freeing.free(project.pk) == 1
    assert output.sha256 not in stored(project)


def test_a_file_that_is_freed_while_it_is_stored_again_is_written_again(project, monkeypatch):
    blobs.store_bytes(project.pk, b"twice")
    wait()
    hold = blobs.hold

    def hold_too_late(*arguments):
        assert freeing.free(project.pk) == 1
        hold(*arguments)

    monkeypatch.setattr(blobs, "hold", hold_too_late)
    blob = blobs.store_bytes(project.pk, b"twice")
    assert freeing.remove_files(project.pk, [blob.sha256]) == 0
    with blobs.read(blob) as file:
        assert file.read() == b"twice"


def test_erasing_stops_a_capture_s_own_tasks_but_waits_for_others(owner, project, note):
    training = project.trainings.create(
        name="Vases", settings={}, author=owner.user, task=Task.objects.create()
    )
    training.truth.create(version=note.version, path="a", blob=project.blobs.first())
    Task.objects.filter(pk=training.task_id).update(state="cancelled")
    assert "unfinished training “Vases”" in erase(owner, note).json()["detail"]
    project.trainings.update(model=stub_model(project, owner.user))
    delivery = Task.objects.filter(pk=project.deliveries.get().task_id)
    delivery.update(state="running")
    assert "is using it" in erase(owner, note).json()["detail"]

    delivery.update(state="succeeded")
    Task.objects.filter(pk=note.version.task_id).update(state="queued")
    attempt = Attempt.claim("short")
    assert erase(owner, note).status_code == 204
    assert attempt.is_superseded()
    assert project.trainings.exists()


@pytest.mark.skipif(connection.vendor == "sqlite", reason="Threads cannot share one in memory.")
@pytest.mark.django_db(transaction=True)
def test_storing_and_freeing_the_same_bytes_at_once_never_loses_them(project):
    def free_all_along():
        while not done.is_set():
            freed.append(freeing.free(project.pk))
        connection.close()

    done, freed = threading.Event(), []
    (thread := threading.Thread(target=free_all_along)).start()
    try:
        for pause in range(80):
            with blobs.read(blobs.store_bytes(project.pk, b"contested")) as file:
                assert file.read() == b"contested"
            Blob.objects.update(held_until=F("created") - blobs.BRIEFLY)
            time.sleep(pause / 1000)
    finally:
        done.set()
        thread.join()
    assert any(freed)
